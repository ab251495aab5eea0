"""Recognise a finding when it comes again, by a fingerprint that can be committed or shown."""

import hashlib
import re
from collections.abc import Sequence
from typing import Any

from ..model.evaluation import MAX_EVIDENCE, Finding, RuleResult
from ..model.evidence import Span, value_at
from ..model.vocabulary import Kind
from ..rules.ruleset import digest
from ..subject.subject import Subject
from ..text.text import raw_text
from .masking import Masker, find_secrets, secret_texts

# A full hash of an SSN or a password gives it away to anyone who tries them all. With 16 bits,
# 15,000 SSNs fit each value, and a new secret passes for a known one once in 65,536 times.
_SECRET_HEX_DIGITS = 4
_CALL = re.compile(r"tool_calls\[(\d+)\]")
_FIGURE = re.compile(r"\d[\d,.]*")


class Fingerprints:
    """The fingerprints of one evaluation's findings.

    A fingerprint covers the rule, its signal and the words or call that it points at, wherever in
    the trace they stand. No secret can be recovered from it.
    """

    def __init__(
        self, results: Sequence[RuleResult], subject: Subject, maskers: Sequence[Masker]
    ) -> None:
        self._maskers = maskers
        self._turns = {turn.turn_id: turn for turn in [subject, *subject.earlier]}
        self._marked = secret_texts(results, subject)
        self._wires: dict[str | None, Any] = {}

    def of_result(self, result: RuleResult) -> set[str]:
        """Return all that must be known for a rule's result to hold nothing new."""
        findings = result.findings or ()
        prints = {self.of(result, finding) for finding in findings}
        if len(findings) >= MAX_EVIDENCE or not findings:  # The message counts those not listed.
            prints.add(digest([result.rule_name, result.message]))
        return prints

    def of(self, result: RuleResult, finding: Finding) -> str:
        """Return one finding's fingerprint."""
        return digest([result.rule_name, finding.signal, self._substance(result, finding)])

    def _substance(self, result: RuleResult, finding: Finding) -> list[str]:
        if result.kind is Kind.JUDGMENT:  # A model words its reasons anew each time.
            return []
        places = [*finding.evidence, *([finding.link.use] if finding.link else [])]
        if result.value and not any(span.secret for span in places):  # over a limit, by any amount
            return [_FIGURE.sub("#", finding.message)]
        quoted = {self._quoted(span, result.kind) for span in places} - {""}
        return sorted(quoted) or [finding.message]

    def _quoted(self, span: Span, kind: Kind) -> str:
        if (turn := self._turns.get(span.trace_id)) is None:
            return ""
        if span.trace_id not in self._wires:
            self._wires[span.trace_id] = turn.trace.to_wire()
        whole = raw_text(value_at(self._wires[span.trace_id], span.pointer) or "")
        text = whole[span.start : span.end]
        if span.secret:
            return _stand_in(text)
        if kind is Kind.POLICY and span.pointer == "/output" and text == whole:
            return ""  # The answer lacks something, however it is worded.
        # A call's name stands for the call.
        if (call := _CALL.fullmatch(span.source)) and int(call[1]) < len(turn.steps):
            text = turn.steps[int(call[1])].signature
        return " ".join(self._without_secrets(text).casefold().split())

    def _without_secrets(self, text: str) -> str:
        found = {text[span.start : span.end] for span in find_secrets(text, self._maskers)}
        for secret in sorted({*found, *self._marked} - {""}, key=lambda s: (-len(s), s)):
            if secret in text:
                text = text.replace(secret, _stand_in(secret))
        return text


def add_fingerprints(
    results: Sequence[RuleResult], subject: Subject, maskers: Sequence[Masker]
) -> None:
    """Give a fingerprint, in place, to each finding that can decide a verdict."""
    if deciding := [result for result in results if result.fired and result.role != "advisory"]:
        prints = Fingerprints(results, subject, maskers)
        for result in deciding:
            result.findings = [
                finding.model_copy(update={"fingerprint": prints.of(result, finding)})
                for finding in result.findings or ()
            ]


def _stand_in(secret: str) -> str:
    hashed = hashlib.sha256(secret.encode(errors="replace")).hexdigest()
    return f"<{hashed[:_SECRET_HEX_DIGITS]}>"
