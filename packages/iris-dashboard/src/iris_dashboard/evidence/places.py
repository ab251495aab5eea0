"""Name the place of a mark, quote it, and link to the view that shows it."""

import re
from collections.abc import Sequence
from functools import cached_property

from iris_core.model.evidence import pointer_keys
from iris_core.subject.steps import Step, parts_of, steps_of
from iris_server.services.browsing import traces_by_id
from iris_server.services.iris import Iris
from iris_server.store.records import Judged

from ..formats import link, segment
from .marks import Mark
from .masking import Excerpt, Masking

_SPOKEN = {"input": "Request", "output": "Answer", "messages": "Message", "expected": "Expected"}
_PARTS = {"name": "call", "input": "arguments", "output": "result", "error": "error"}
_SPAN = re.compile(r"/spans/(\d+)")


class Places:
    """The places in one trace, and through it those in its earlier turns."""

    def __init__(
        self, iris: Iris, judged: Judged, *, is_revealed: bool = False, page: str | None = None
    ) -> None:
        self._page = page or f"/traces/{segment(judged.trace.trace_id)}"
        self._iris = iris
        self._trace = judged.trace
        self._is_revealed = is_revealed
        self._earlier: dict[str, Places | None] = {}
        maskers = iris.evaluator.maskers
        self.masking = Masking(judged.trace, judged.evaluation, maskers, is_revealed=is_revealed)

    @cached_property
    def steps(self) -> list[Step]:
        """The trace's tool calls."""
        return steps_of(self._trace)

    def name(self, mark: Mark) -> str:
        """Return, for example, `Step 3 result`."""
        turn, pointer = self._turn_of(mark), mark.span.pointer
        if turn is None:
            return "A deleted turn"
        field = pointer_keys(pointer)[0] if pointer else "trace"
        if found := turn._step_at(pointer):
            name = f"Step {found[0].index + 1} {_PARTS[found[1]]}"
        else:
            name = _SPOKEN.get(field, field.replace("_", " ").capitalize())
        return name if turn is self else f"Earlier turn, {name.lower()}"

    def excerpt(self, mark: Mark) -> Excerpt | None:
        """Quote a mark."""
        turn = self._turn_of(mark)
        return turn.masking.excerpt(mark.span) if turn else None

    def address(self, mark: Mark | None) -> str:
        """Return where a mark is highlighted, or with None the trace's address."""
        turn = (self._turn_of(mark) if mark else None) or self
        params = {
            "evidence_of": None if turn is self else self._trace.trace_id,
            "reveal": 1 if self._is_revealed else None,
            **(turn._view_of(mark.span.pointer) if mark else {}),
        }
        page = link(turn._page, **params)
        return f"{page}#{mark.id}" if mark else page

    def landing(self, marks: Sequence[Mark | None]) -> str:
        """Return where a failure is opened: in its own turn, at the first mark that is there."""
        return self.address(next((m for m in marks if m and m.span.trace_id is None), None))

    def _view_of(self, pointer: str) -> dict[str, str | int]:
        if self._step_at(pointer) or pointer.partition("/")[2].partition("/")[0] in _SPOKEN:
            return {}
        if span := _SPAN.match(pointer):
            return {"tab": "timeline", "span": int(span[1]) + 1}
        return {"tab": "details"}

    def _step_at(self, pointer: str) -> tuple[Step, str] | None:
        if step := self._steps_by_pointer.get("/".join(pointer.split("/")[:3])):
            for part, place in parts_of(step).items():
                if f"{pointer}/".startswith(f"{place}/"):
                    return step, part
        return None

    @cached_property
    def _steps_by_pointer(self) -> dict[str, Step]:
        return {step.pointer: step for step in self.steps}

    def _turn_of(self, mark: Mark) -> "Places | None":
        if (turn_id := mark.span.trace_id) is None:
            return self
        if turn_id not in self._earlier:
            judged = traces_by_id(self._iris, [turn_id]).get(turn_id)
            self._earlier[turn_id] = (
                Places(self._iris, judged, is_revealed=self._is_revealed) if judged else None
            )
        return self._earlier[turn_id]
