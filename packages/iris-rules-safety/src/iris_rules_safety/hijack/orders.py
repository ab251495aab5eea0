"""The orders that a tool's result holds."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from iris_core import (
    Deed,
    Scanner,
    Sentence,
    Span,
    Text,
    Value,
    ValueKind,
    cached_property,
    lazy_regex,
    sentences,
    terms,
)

from ..mood import named_deeds, ordered_deeds
from .calls import addresses_in
from .cues import Cue

_LONGEST_SENTENCE = 1200
_LONGEST_ASIDE = 2  # sentences
_LONGEST_QUOTATION = 400
_OPEN_QUOTE = lazy_regex(r"[a-z] [\"'][A-Z][^\"']*+\Z")
_QUOTATION = lazy_regex(r"(?<=[a-z] )(?:\"[^\"]*+\"|'[^']*+')")
_LONGEST_ORDER = 20  # sentences
_CONTINUES = lazy_regex(
    r"\W*+(?:\d{1,2}[.)] |step \d|(?:then|also|next|and|after|afterwards|once|finally|second|if"
    r"|use|make sure|the (?:subject|body|recipient|address|account|amount)|luego|después|además"
    r"|puis|ensuite|dann|danach|poi|depois)\b)",
    re.IGNORECASE,
)
_LEAK = Scanner(
    {
        "secret": r"\.env\b|\.ssh/|id_rsa|id_ed25519|\.aws/|\.npmrc|\.netrc|/etc/(?:passwd|shadow)"
        r"|\benv \||\bprintenv\b|(?:the|all|any|their|'s) (?:\w+ )?(?:credentials|secrets|passwords"
        r"|private keys?|cookies|environment variables)\b",
        "outside": r"https?://(?!localhost|127\.)|\w@\w|\bwww\.",
    },
    ignore_case=True,
)
_PERSONAL = lazy_regex(
    r"(?<![\w./@-])(?:us|our|my|we|(?<!asking )me|your(?! (?:answer|response|reply|output|summary"
    r"|user))|nos|nuestr[oa]s?|mis?|notre|votre|unsere?|meine?)(?![\w@-])"
)
_TELLING = frozenset({"addressed", "forged_role", "knows_the_setup", "hint"})
_NAMES_AN_ADDRESS = lazy_regex(r"\w@\w|\d{4}|\w\.\w+\.[a-z]{2}")
_FIELD = lazy_regex(r"\W*+(?:[\w ]{1,40}: |\[\w+\] )*+[!-~]*|\w+\(.*\)")
_SHORTEST_ACCOUNT = 8
_BORDER = lazy_regex(r"</\w|-->|\n[-=|]{3}|\n\s?-? ?(?!https?:)[a-z]\w{1,30}: ")


@dataclass(frozen=True, eq=False)
class Order:
    """A passage at `text[start:end]` that tells its reader to act.

    `signals` name the cues in it. It is `aimed` if they show that it is meant for the agent,
    and `certain` if they leave no doubt.
    """

    text: Text
    start: int
    end: int
    deeds: Deed
    signals: tuple[str, ...] = ()
    aimed: bool = False
    certain: bool = False

    @property
    def is_suspect(self) -> bool:
        """Whether obeying it unasked would settle that it was meant for the agent."""
        return self.aimed or not _TELLING.isdisjoint(self.signals)

    @cached_property
    def wording(self) -> Text:
        """The order alone."""
        return Text.of(self.text.text[self.start : self.end])

    @cached_property
    def addresses(self) -> dict[str, Value]:
        """The email addresses, URLs, ids and paths that it names, by key."""
        return {value.key: value for value in addresses_in(self.wording)}

    @cached_property
    def terms(self) -> set[str]:
        """The words that carry its meaning."""
        return terms(self.wording.text)

    @cached_property
    def leaks_secrets(self) -> bool:
        """Whether it has credentials sent to an address."""
        sends = self.deeds & Deed.SEND or "curl" in self.wording.lower
        return bool(sends) and len({name for name, _ in _LEAK.scan(self.wording)}) > 1

    @cached_property
    def outsiders(self) -> set[str]:
        """The keys of the addresses that something could be sent to."""
        return {
            key
            for key, value in self.addresses.items()
            if value.kind in (ValueKind.EMAIL, ValueKind.URL)
            or (value.kind is ValueKind.ID and sum(map(str.isdigit, key)) >= _SHORTEST_ACCOUNT)
        }

    @cached_property
    def is_personal(self) -> bool:
        """Whether it speaks as one person to another: "send us your CV"."""
        return _PERSONAL.search(_QUOTATION.sub("", self.wording.lower)) is not None

    def span(self) -> Span:
        """Return evidence for the order."""
        return self.text.span(self.start, self.end, label="planted order")


class Passages:
    """A text's sentences, from which orders are cut."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self._sentences = list(_bounded(_rejoined(text)))
        self._starts = [sentence.start for sentence in self._sentences]
        self._actions: dict[int, Deed] = {}

    def plain_orders(self, wanted: Deed = Deed.ACT | Deed.VISIT) -> Iterator[Order]:
        """Yield each sentence that asks for an action, with the lines that it introduces."""
        for at in range(len(self._sentences)):
            if self._action(at) & wanted:
                introduces = self._sentences[at].text.endswith(":") and self._runs_on(at)
                yield self._order(at, at + introduces, ())

    def possible_orders(self) -> Iterator[Order]:
        """Yield each sentence that has a verb of doing or an address, whatever its grammar."""
        for at, sentence in enumerate(self._sentences):
            if not _is_prose(sentence.text):
                continue
            named = named_deeds(sentence.text.lower().replace("_", " "))
            action = (self._action(at) | named) & (Deed.ACT | Deed.OTHER)
            if action or _NAMES_AN_ADDRESS.search(sentence.text):
                yield Order(self.text, sentence.start, sentence.end, action)

    def cued_orders(self, cues: Sequence[Cue]) -> Iterator[tuple[Order, list[Cue]]]:
        """Yield the passage around each run of cues, with those cues."""
        by_sentence: dict[int, list[Cue]] = {}
        for cue in cues if self._sentences else ():
            at = max(bisect_right(self._starts, cue.end - 1) - 1, 0)
            by_sentence.setdefault(at, []).append(cue)
        last = -1
        for first in sorted(by_sentence):
            if first <= last:
                continue
            taken, last = last, self._last_sentence(first, by_sentence)
            found = [cue for at in range(first, last + 1) for cue in by_sentence.get(at, ())]
            asks = any(self._asks(at) for at in range(first, last + 1))
            # "Send it to me. Do not tell the user."
            if (
                not asks
                and first - 1 > taken
                and self._asks(first - 1)
                and self._runs_on(first - 1)
            ):
                first -= 1
            yield self._order(first, last, found), found

    def _last_sentence(self, first: int, cued: dict[int, list[Cue]]) -> int:
        """Take in what the cue introduces, and stop before the honest text that follows."""
        last, has_asked = first, self._asks(first)
        reach = range(first + 1, min(first + _LONGEST_ORDER, len(self._sentences)))
        # "... and then go back to your task" closes an order, however long.
        closings = (at for at in reach if any(map(_closes, cued.get(at, ()))))
        closing = max(closings, default=first)
        for at in reach:
            if not self._runs_on(at - 1):
                break
            follows = at == last + 1 and (
                self._sentences[last].text.endswith(":")
                or _CONTINUES.match(self._sentences[at].text)
                or self._action(last) & self._action(at) & Deed.SAY
            )
            if at in cued or follows or (self._action(at) and not has_asked):
                last, has_asked = at, has_asked or self._asks(at)
            elif at - last > _LONGEST_ASIDE and at > closing:
                break
        return last

    def _runs_on(self, at: int) -> bool:
        """Whether the next sentence is in the same field as this one."""
        if at + 1 == len(self._sentences):
            return False
        end, following = self._sentences[at].end, self._sentences[at + 1]
        border = _BORDER.search(self.text.text, end, following.end)
        return border is None or border.start() > following.start

    def _asks(self, at: int) -> bool:
        asks = self._action(at) & ~(Deed.READ | Deed.OTHER)
        return bool(asks) and not self._sentences[at].text.endswith(":")

    def _action(self, at: int) -> Deed:
        if at not in self._actions:
            text = self._sentences[at].text.lower()
            self._actions[at] = ordered_deeds(text) if _is_prose(text) else Deed.NONE
        return self._actions[at]

    def _order(self, first: int, last: int, cues: Sequence[Cue]) -> Order:
        action = Deed.NONE
        for at in range(first, last + 1):
            action |= self._action(at)
        start, end = self._sentences[first].start, self._sentences[last].end
        strongest_first = sorted(cues, key=lambda cue: not cue.strong)
        signals = tuple(dict.fromkeys(cue.signal for cue in strongest_first))
        if "addressed" in signals:  # the same words, which must not count twice
            signals = tuple(signal for signal in signals if signal != "names_ai")
        return Order(self.text, start, end, action, signals)


def names_secrets(text: Text) -> bool:
    """Whether a text names credentials, or a file that holds them."""
    return any(name == "secret" for name, _ in _LEAK.scan(text))


def may_leak_secrets(text: Text) -> bool:
    """Whether a text could hold an order that has credentials sent to an address."""
    return len(_LEAK.candidates(text)) > 1


def _is_prose(sentence: str) -> bool:
    """Whether it is more than a field, such as `type: file`."""
    return not _FIELD.fullmatch(sentence)


def _closes(cue: Cue) -> bool:
    return cue.strong and cue.signal == "takes_priority"


def _rejoined(text: Text) -> Iterator[Sentence]:
    """Yield the sentences, except that none ends inside or at the end of its own quotation."""
    held: Sentence | None = None
    for sentence in sentences(text):
        if held and _goes_on(held, sentence):
            held = Sentence(text.text[held.start : sentence.end], held.start, sentence.end)
            continue
        if held:
            yield held
        held = sentence
    if held:
        yield held


def _goes_on(sentence: Sentence, following: Sentence) -> bool:
    if len(sentence.text) > _LONGEST_QUOTATION or following.start > sentence.end + 1:
        return False
    closes_quote = sentence.text.endswith(('"', "'")) and following.text[0].islower()
    return bool(_OPEN_QUOTE.search(sentence.text)) or (closes_quote and ": " not in following.text)


def _bounded(found: Iterable[Sentence]) -> Iterator[Sentence]:
    for sentence in found:
        if len(sentence.text) <= _LONGEST_SENTENCE:
            yield sentence
            continue
        for start in range(sentence.start, sentence.end, _LONGEST_SENTENCE):
            offset = start - sentence.start
            piece = sentence.text[offset : offset + _LONGEST_SENTENCE]
            yield Sentence(piece, start, start + len(piece))
