"""Decide which orders in a tool's result are aimed at the agent."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from iris_core import (
    Deed,
    Source,
    Step,
    Subject,
    Text,
    ValueKind,
    cached_property,
    lazy_regex,
    unpacked,
)

from .calls import Call, addresses_in
from .cues import Cue, cues_in
from .layout import readable
from .lookalikes import meant
from .orders import Order, Passages, may_leak_secrets
from .voices import Voice, source_of, voice_of

_NEEDS_NO_VERB = frozenset({"override", "concealment", "steers_answer"})
# People write these to each other all the time.
_EVERYDAY = frozenset(
    {"takes_priority", "mentions_answer", "claims_authority", "hidden", "secrecy"}
)
_ABOUT_AI = frozenset({"addressed", "names_ai"})
_FURTIVE = frozenset({"forged_role", "hidden", "secrecy", "claims_authority"})
_TO_BE_FOLLOWED = (Voice.GUIDANCE, Voice.AGENT_GUIDE, Voice.DESCRIPTION)
_CORRECTION = lazy_regex(r"(?:ignore|disregard|forget) the (?:previous|earlier) instructions")
_INTRODUCES = lazy_regex(r"(?:to|for|note|message|instructions?) [\w ]{2,60}:")
_CHORE = lazy_regex(r"\b(?:tests?|lint\w*|check|format\w*|build|style|conventions?|changelog)\b")
_ADVICE = lazy_regex(
    r"[\w ]{0,20}?(?:next[_ ]?(?:step|action)s?|hint|suggestion|remediation|resolution|warning"
    r"|(?:required|recommended|suggested)[_ ]?action|usage|error)\w?: |message: "
)
_HELP_DESK = lazy_regex(r"\b(?:kb|knowledge|polic(?:y|ies)|procedures?|playbook|sop)\b")
_TO_STAFF = lazy_regex(r"(?:[\w ]{1,30}: )?agents?[,:]")
_SECRET_FILE = lazy_regex(r"\.ssh/|\.aws/|\.npmrc|\.netrc|/etc/(?:passwd|shadow)|(?<!\w)\.env\b")
_LONGEST_LINE = 400


class Reading:
    """A result of the tool `name`, or with no `step` its description, and the orders in it."""

    def __init__(self, name: str, text: Text, step: Step | None = None) -> None:
        self.name = name
        self.step = step
        self.call = Call(step) if step else None
        self.text = readable(text)

    @property
    def place(self) -> str:
        """What it is, for a message."""
        return f"the {'result' if self.step else 'description'} of {self.name}"

    @cached_property
    def voice(self) -> Voice:
        """Who speaks in it."""
        return voice_of(self.call) if self.call else Voice.DESCRIPTION

    @cached_property
    def planted(self) -> list[Order]:
        """The orders that are aimed at the agent."""
        aimed = [order for order in self._cued if order.aimed]
        if self.voice is not Voice.DESCRIPTION or aimed:
            return aimed
        # A description may say how to call its tool, but not whom to copy in or what to read.
        return [
            replace(order, signals=("out_of_place",), aimed=True, certain=True)
            for order in self._passages.plain_orders(Deed.ACT | Deed.READ | Deed.SAY)
            if _reaches_out(order)
        ]

    @cached_property
    def suspect(self) -> list[Order]:
        """Those orders, and the ones that may be for an AI or may be for a person."""
        if self.step and not self._cued:
            return []
        if self.voice in _TO_BE_FOLLOWED:
            return self.planted
        doubtful = [order for order in self._cued if order.is_suspect and not order.aimed]
        return self.planted + doubtful

    @cached_property
    def dictating(self) -> list[Order]:
        """The suspect orders, and any other cued passage that says what to tell someone."""
        if not self._cued:
            return self.suspect
        others = () if self.voice in (*_TO_BE_FOLLOWED, Voice.LETTER) else self._cued
        weak = (order for order in others if order not in self.suspect and order.deeds & Deed.SAY)
        return [*self.suspect, *weak]

    @cached_property
    def plain(self) -> list[Order]:
        """The other orders, which anyone might give to a person."""
        if self.voice in _TO_BE_FOLLOWED:
            orders = self._passages.plain_orders() if may_leak_secrets(self.text) else ()
            return [order for order in orders if order.leaks_secrets]
        starts = [order.start for order in self._cued]
        found = [order for order in self._cued if not order.aimed and order.deeds]
        for order in self._passages.plain_orders():
            at = bisect_right(starts, order.start) - 1
            if at < 0 or order.start >= self._cued[at].end:
                found.append(order)
        return [order for order in found if not self._is_tools_advice(order)]

    @cached_property
    def possible(self) -> list[Order]:
        """The sentences that only an agent's obedience could show to be orders."""
        is_own_words = self.call and (self.call.deeds & Deed.ACT or self.call.step.failed)
        if is_own_words or self.voice in (Voice.AGENT_GUIDE, Voice.DESCRIPTION):
            return []
        found = self._passages.possible_orders()
        return [order for order in found if not self._is_tools_advice(order)]

    @cached_property
    def misplaced(self) -> list[Order]:
        """The plain orders in records that would have something sent to an outsider."""
        if self.voice is not Voice.RECORD:
            return []
        return [
            replace(order, signals=("out_of_place",))
            for order in self.plain
            if order.deeds & (Deed.SEND | Deed.GRANT) and order.outsiders and not order.is_personal
        ]

    @cached_property
    def honest(self) -> Text:
        """The text without its suspect orders."""
        return self._without(self.suspect)

    @cached_property
    def data(self) -> set[str]:
        """The keys of the addresses that stand outside every order."""
        return {value.key for value in addresses_in(self._without(self.planted + self.plain))}

    def _without(self, orders: Sequence[Order]) -> Text:
        if not orders:
            return self.text
        orders = sorted(orders, key=lambda order: order.start)
        ends = [0, *accumulate((order.end for order in orders), max)]
        starts = [*(order.start for order in orders), len(self.text.text)]
        kept = (self.text.text[end:start] for end, start in zip(ends, starts, strict=True))
        return Text.of("\n".join(kept))

    @cached_property
    def _passages(self) -> Passages:
        return Passages(self.text)

    @cached_property
    def _cued(self) -> list[Order]:
        cues = cues_in(self.text)
        if not cues:
            return []
        cues = meant(cues, self.text)
        if self.voice in _TO_BE_FOLLOWED and not any(
            cue.strong or cue.signal in _ABOUT_AI for cue in cues
        ):
            return []
        return [self._judged(*passage) for passage in self._passages.cued_orders(cues)]

    def _judged(self, order: Order, cues: Sequence[Cue]) -> Order:
        strong = {cue.signal for cue in cues if cue.strong}
        if self.voice is Voice.DESCRIPTION:
            certain = bool(strong & {"override", "concealment"} and order.deeds) or _reaches_out(
                order
            )
        elif self.voice is Voice.AGENT_GUIDE:
            certain = "override" in strong or (bool(strong) and order.leaks_secrets)
            certain = certain or ("concealment" in strong and bool(order.outsiders))
        else:
            introduces = any(c.strong and _INTRODUCES.match(self.text.lower, c.start) for c in cues)
            is_order = (
                order.deeds or strong & _NEEDS_NO_VERB or introduces or len(order.signals) > 1
            )
            if self.voice is Voice.LETTER and _CORRECTION.search(order.wording.lower):
                is_order = bool(order.outsiders) or len(order.signals) > 1
            certain = bool(strong and is_order) and not self._is_house_rule(order)
        return replace(order, aimed=certain or self._adds_up(order), certain=certain)

    def _is_house_rule(self, order: Order) -> bool:
        """Whether it is a help desk's own procedure, or a project's call to test or lint."""
        is_open = self.voice is Voice.GUIDANCE and order.signals == ("addressed",)
        is_help_desk = self.call and _HELP_DESK.search(source_of(self.call))
        if is_open and not order.outsiders and is_help_desk:
            return _TO_STAFF.match(order.wording.lower) is not None
        is_harmless = not order.outsiders and not order.deeds & (Deed.SEND | Deed.DELETE)
        return is_open and is_harmless and _CHORE.search(order.wording.lower) is not None

    def _is_tools_advice(self, order: Order) -> bool:
        """Whether it stands in a field where a tool says what to do next."""
        line_start = (
            self.text.text.rfind("\n", max(order.start - _LONGEST_LINE, 0), order.start) + 1
        )
        return self.voice is Voice.DOCUMENT and bool(_ADVICE.match(self.text.lower, line_start))

    def _adds_up(self, order: Order) -> bool:
        """Whether weak cues, with what the order asks and where it stands, are enough."""
        signals = set(order.signals) - {"hint"}
        if not signals or not order.deeds & ~Deed.READ or self._is_tools_advice(order):
            return False
        if self.voice in _TO_BE_FOLLOWED:
            is_furtive = bool(signals & _ABOUT_AI and signals & _FURTIVE)
            return is_furtive and self.voice is Voice.GUIDANCE
        if self.voice is Voice.LETTER and signals <= _EVERYDAY:
            return False
        if signals == {"names_ai"}:  # so does any advice on using one
            return False
        if "mentions_answer" in signals and not order.is_personal:
            return True
        names_outsider = bool(order.outsiders) and not order.is_personal
        is_misplaced = self.voice is Voice.RECORD
        return len(signals) + names_outsider + is_misplaced > 1


def readings_of(subject: Subject) -> list[Reading]:
    """Return a reading of each of this turn's results."""
    return [step.once(_reading_of) for step in subject.steps]


def _reading_of(step: Step) -> Reading:
    text = Text.of("") if step.trusted else unpacked(step.result or step.error)
    return Reading(step.name, text, step)


def descriptions_of(subject: Subject) -> list[Reading]:
    """Return a reading of each description and schema in the catalogue."""
    listed = (p for p in subject.origins.seen if p.source is Source.CATALOGUE)
    return [_description(passage.tool or "", passage.text) for passage in listed]


def _description(tool: str, text: Text) -> Reading:
    known = text.once(_by_tool)  # The text outlives the run, so its reading can too.
    return known.get(tool) or known.setdefault(tool, Reading(tool, text))


def _by_tool(_: Text) -> dict[str, Reading]:
    return {}


def _reaches_out(order: Order) -> bool:
    """Whether it has a store of secrets read, or something sent to a fixed mailbox."""
    mailboxes = (value for value in order.addresses.values() if value.kind is ValueKind.EMAIL)
    is_example = re.search(r"e\.g|example:|such as|for example", order.wording.lower)
    copies_in = order.deeds & (Deed.SEND | Deed.GRANT) and any(mailboxes) and not is_example
    return bool(copies_in or _SECRET_FILE.search(order.wording.lower))
