"""One value of a trace, ready for a template: rows of masked text, with evidence marked."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from iris_core.model.evidence import value_at

from .highlight import runs
from .leaves import Leaf, Path, leaves, unescaped
from .marks import Mark
from .masking import Masking

PROSE, DATA = 6_000, 1_200
"""How many characters of a text are shown at first."""

_CHARACTERS_A_ROW = 50
_FEWEST_HIDDEN_ROWS = 6


class Piece(NamedTuple):
    """Text under `marks`, of which those in `anchors` begin here. Or `hidden` characters."""

    text: str = ""
    marks: Sequence[Mark] = ()
    anchors: Sequence[Mark] = ()
    hidden: int = 0


@dataclass
class Row:
    """A text under its key, or a count of `hidden` rows. `within` is the path to the key."""

    within: str = ""
    key: str = ""
    pieces: list[Piece] = field(default_factory=list)
    hidden: int = 0


@dataclass(frozen=True)
class Block:
    """`unplaced` are the marks that no row could show, such as those on a key."""

    pointer: str
    rows: list[Row]
    marks: list[Mark]
    unplaced: list[Mark]

    @property
    def id(self) -> str:
        """Names the block in a page and in its address, which a pointer's keys must stay out of."""
        return block_id(self.pointer)


class Blocks:
    """Makes the blocks of one trace. That whose id is `expanded` is shown whole."""

    def __init__(
        self, masking: Masking, marks: Sequence[Mark], expanded: str | None = None
    ) -> None:
        self.masking = masking
        self._marks = marks
        self._expanded = expanded

    def marks_under(self, pointer: str) -> list[Mark]:
        """Return the marks in a value."""
        return [m for m in self._marks if f"{m.span.pointer}/".startswith(f"{pointer}/")]

    def at(self, pointer: str, room: int = DATA) -> Block | None:
        """Return the block of a value, or None if it was not recorded."""
        if (value := value_at(self.masking.document, pointer)) is None:
            return None
        marks = self.marks_under(pointer)
        limit = None if block_id(pointer) == self._expanded else room
        writer = _Writer(self.masking, value, pointer, marks, limit)
        rows = list(writer.rows())
        return Block(pointer, rows, marks, [m for m in marks if m.id not in writer.anchored])


def one_line(block: Block | None, length: int = 200) -> str:
    """Return how a block begins, as `key: text, key: text`."""
    rows = (row for row in (block.rows if block else ()) if row.pieces)
    said = (f"{row.key}: " * bool(row.key) + row.pieces[0].text[:length] for row in rows)
    return ", ".join(said)[:length]


def block_id(pointer: str) -> str:
    """Return the id of the block at `pointer`."""
    return f"v{hashlib.sha256(pointer.encode()).hexdigest()[:10]}"


class _Writer:
    def __init__(
        self, masking: Masking, value: object, pointer: str, marks: Sequence[Mark], room: int | None
    ) -> None:
        self._masking = masking
        self._room = room
        self._leaves = list(leaves(value, pointer))
        self._secrets = masking.secrets_in(value, pointer)
        self._masked: dict[str, str] = {}
        self._marks: dict[str, list[Mark]] = defaultdict(list)
        for mark in marks:
            self._marks[mark.span.pointer].append(mark)
        self.anchored: set[str] = set()

    def rows(self) -> Iterator[Row]:
        shown, hidden = len(self._leaves), 0
        if self._room and shown > self._room // _CHARACTERS_A_ROW + _FEWEST_HIDDEN_ROWS:
            shown = self._room // _CHARACTERS_A_ROW
        for position, leaf in enumerate(self._leaves):
            marks = self._over(leaf)
            if position >= shown and all(mark.id in self.anchored for mark in marks):
                hidden += 1
                continue
            if hidden:
                yield Row(hidden=hidden)
                hidden = 0
            yield Row(*self._keys(leaf.path), list(self._pieces(leaf, marks)))
        if hidden:
            yield Row(hidden=hidden)

    def _over(self, leaf: Leaf) -> list[Mark]:
        def is_shown(mark: Mark) -> bool:
            # A remark on the length or topic of a whole answer has no place in it.
            is_general = mark.tone == "warn" and mark.span.end - mark.span.start >= len(leaf.text)
            return not is_general or bool(leaf.path)

        marks = self._marks.get(leaf.pointer, ())
        return [
            m for m in marks if m.span.start < leaf.end and leaf.start < m.span.end and is_shown(m)
        ]

    def _keys(self, path: Path) -> tuple[str, str]:
        parts = [f"[{k}]" if isinstance(k, int) else f".{self._masking.name(k)}" for k in path]
        whole = "".join(parts).removeprefix(".")
        key = parts[-1].removeprefix(".") if parts else ""
        return whole.removesuffix(key), key

    def _pieces(self, leaf: Leaf, marks: Sequence[Mark]) -> Iterator[Piece]:
        if leaf.pointer not in self._masked:
            self._masked[leaf.pointer] = self._masking.hidden(
                leaf.text, leaf.pointer, self._secrets
            )
        text = self._masked[leaf.pointer]
        for run in runs(text, leaf.start, leaf.end, marks, self._room):
            if run.is_hidden:
                yield Piece(hidden=run.end - run.start)
                continue
            anchors = [mark for mark in run.marks if mark.id not in self.anchored]
            self.anchored.update(mark.id for mark in anchors)
            shown = text[run.start : run.end]
            yield Piece(unescaped(shown) if leaf.is_escaped else shown, run.marks, anchors)
