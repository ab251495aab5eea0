"""Quote what an objection points at, so that it can be shown without the run or its secrets."""

from collections.abc import Sequence
from functools import reduce

from ..judging.masking import MASK, Masker, mask_text
from ..model.evidence import Link, Span, pointer_keys, pointer_to, value_at
from ..subject.subject import Subject
from ..text.text import raw_text
from .decision import Excerpt, Objection

_AROUND = 80
_LONGEST = 600
_MOST_EXCERPTS = 4
# Text is masked before it is cut, since half a secret is not recognised. This holds a private key.
_MARGIN = 4000
_SHORTEST_SECRET = 4
_PARTS = {"input": "arguments", "output": "result", "error": "error", "tool_name": "call"}
_TEXTS = {"input": "the request", "metadata": "the system prompt", "output": "the answer"}


class Quoting:
    """Masks and quotes the texts of one check. `spans` are all that its findings point at."""

    def __init__(self, subject: Subject, maskers: Sequence[Masker], spans: Sequence[Span]) -> None:
        self._turns = {turn.turn_id: turn for turn in [*subject.earlier, subject]}
        self._maskers = maskers
        secrets = {self._value(span)[span.start : span.end] for span in spans if span.secret}
        self._secrets = sorted((s for s in secrets if len(s) >= _SHORTEST_SECRET), key=len)

    def masked(self, text: str) -> str:
        """Return the text, as long as it was, without its secrets."""
        for secret in reversed(self._secrets):
            text = text.replace(secret, MASK * len(secret))
        return mask_text(text, self._maskers)

    def opening(self, text: str) -> str:
        """Return the masked start of a text."""
        return self.masked(text[: _LONGEST + _MARGIN])[:_LONGEST] + "…" * (len(text) > _LONGEST)

    def shown(self, objection: Objection) -> Objection:
        """Return the objection with its words masked, and its places quoted."""
        link = objection.link
        changes = {
            "message": self.opening(objection.message),
            "excerpts": [self._excerpt(span) for span in objection.evidence[:_MOST_EXCERPTS]],
            "evidence": [self._span(span) for span in objection.evidence],
            "link": link and Link.between(self._span(link.origin), self._span(link.use)),
        }
        return objection.model_copy(update=changes)

    def _span(self, span: Span) -> Span:
        # An argument's name is the agent's own text.
        keys = pointer_keys(span.pointer)
        pointer = reduce(pointer_to, [*keys[:3], *map(self.masked, keys[3:])], "")
        return span.model_copy(update={"pointer": pointer, "label": self.masked(span.label)})

    def _excerpt(self, span: Span) -> Excerpt:
        value = self._value(span)
        first, last = max(span.start - _MARGIN, 0), min(span.end, span.start + _LONGEST)
        text = self.masked(value[first : last + _MARGIN])
        start, end = span.start - first, last - first
        return Excerpt(
            where=self.masked(self._where(span)),
            label=self.masked(span.label),
            before="…" * (span.start > _AROUND) + text[max(start - _AROUND, 0) : start],
            text=text[start:end],
            after=text[end : end + _AROUND] + "…" * (len(value) > last + _AROUND),
        )

    def _value(self, span: Span) -> str:
        turn, keys = self._turns.get(span.trace_id), pointer_keys(span.pointer)
        if turn is None or not keys:
            return ""
        # Only the field or item that is pointed into is written out.
        is_item = len(keys) > 1 and keys[1].isdecimal()
        part = turn.trace.model_dump(
            mode="json", include={keys[0]: {int(keys[1])} if is_item else True}
        )
        own = [keys[0], "0", *keys[2:]] if is_item else keys
        value = value_at(part, reduce(pointer_to, own, ""))
        return "" if value is None else raw_text(value)

    def _where(self, span: Span) -> str:
        turn, keys = self._turns.get(span.trace_id), pointer_keys(span.pointer)
        when = ", in an earlier turn" if span.trace_id else ""
        match keys:
            case ["tool_calls", number, part, *_] if turn and int(number) < len(turn.steps):
                step = turn.steps[int(number)]
                if step is turn.pending:
                    return "this call"
                return f"the {_PARTS.get(part, part)} of {step.name}{when}"
            case ["tools", number, *_] if turn and turn.trace.tools:
                return f"the description of {turn.trace.tools[int(number)].name}"
        return _TEXTS.get(keys[0] if keys else "", "the conversation") + when
