"""Helpers for testing a rule, with no pack installed and no settings read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from .judging.masking import mask_results, mask_text
from .judging.results import run_rule
from .model.evaluation import Finding, Notice, RuleResult
from .model.evidence import Span, value_at
from .model.parse import parse_trace
from .model.trace import Trace
from .plugins.loader import Pack, PackRule
from .rules.docs import docs_of
from .rules.rule import Rule
from .rules.ruleset import pack_rule
from .settings.settings import EvalSettings
from .subject.subject import Subject
from .text.json_reading import parsed_container
from .text.text import raw_text


@dataclass(frozen=True)
class RuleRun:
    """What one rule said about one case."""

    result: RuleResult
    subject: Subject

    @property
    def status(self) -> Literal["passed", "failed", "skipped"]:
        """The outcome in one word."""
        return "skipped" if self.result.skipped else "passed" if self.result.passed else "failed"

    @property
    def findings(self) -> list[Finding]:
        """The faults that the rule found."""
        return self.result.findings or []

    @property
    def warnings(self) -> list[Notice]:
        """The warnings that it gave."""
        return self.result.warnings or []

    @property
    def spans(self) -> list[tuple[str, int, int]]:
        """The source, start and end of each finding's evidence."""
        return [(s.source, s.start, s.end) for finding in self.findings for s in finding.evidence]

    @property
    def quotes(self) -> list[str]:
        """The raw text under each finding's evidence, secrets included."""
        spans = [span for finding in self.findings for span in finding.evidence]
        return [self._text_at(span)[span.start : span.end] for span in spans]

    def render(self) -> str:
        """Return the messages and their evidence, with secrets masked."""
        secrets = [span for span in self.result.spans if span.secret]
        lines = [f"{self.status}[{self.result.rule_name}]: {self.result.message}"]
        for span in self.result.spans:
            known = [s for s in secrets if (s.pointer, s.trace_id) == (span.pointer, span.trace_id)]
            quote = mask_text(self._text_at(span), (), known)[span.start : span.end]
            lines.append(
                f"  {span.source}[{span.start}:{span.end}] {quote!r} {span.label}".rstrip()
            )
        return "\n".join(lines)

    def _text_at(self, span: Span) -> str:
        turns = (turn for turn in self.subject.earlier if turn.turn_id == span.trace_id)
        return raw_text(value_at(next(turns, self.subject).trace.to_wire(), span.pointer))


def run(rule: Rule, *, history: Sequence[Mapping[str, Any]] = (), **fields: Any) -> RuleRun:
    """Run a rule on the trace that `fields` describe. If it crashes, so does the test.

    `history` is the session's earlier turns, each as a dictionary of trace fields.
    """
    subject = Subject(_trace(fields), [_trace(turn) for turn in history])
    found = PackRule(rule.meta.name, type(rule), Pack("test"), None)
    result = run_rule(pack_rule(found, rule, EvalSettings()), subject)
    if result.skip_class == "error":
        list(rule.check(subject))  # again, for the traceback
        raise AssertionError(result.skip_reason)
    mask_results([result], subject, ())
    return RuleRun(result, subject)


def assert_examples(rule_class: type[Rule]) -> None:
    """Check the `Fails:` and `Passes:` examples of a rule's docstring. It needs one of each.

    An example is an answer, or a JSON object of trace fields and, optionally, `settings`.
    """
    docs = docs_of(rule_class)
    if not docs.fails or not docs.passes:
        raise AssertionError(f"{rule_class.__name__} needs a 'Fails:' and a 'Passes:' example")
    for wanted, examples in (("failed", docs.fails), ("passed", docs.passes)):
        for example in examples:
            parsed = parsed_container(example)
            fields = parsed if isinstance(parsed, dict) else {"output": example}
            outcome = run(rule_class.model_validate(fields.pop("settings", {})), **fields)
            if outcome.status != wanted:
                raise AssertionError(f"should have {wanted}: {example}\n{outcome.render()}")


def _trace(fields: Mapping[str, Any]) -> Trace:
    return parse_trace({"agent_name": "test", **fields})
