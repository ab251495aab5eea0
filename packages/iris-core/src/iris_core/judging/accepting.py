"""Keep accepted findings in an evaluation, and out of its verdict."""

from collections.abc import Sequence
from typing import NamedTuple

from ..model.acceptance import Acceptance
from ..model.evaluation import MAX_EVIDENCE, Finding, Notice, RuleResult
from ..subject.steps import parts_of
from ..subject.subject import Subject
from .fingerprints import Fingerprints
from .masking import Masker

_ACCEPTED = "Accepted: "


class Traits(NamedTuple):
    """What a finding can be accepted by: its fingerprint, and the tools that it points into."""

    fingerprint: str
    tools: frozenset[str]
    sources: frozenset[str]

    def is_covered_by(self, acceptance: Acceptance) -> bool:
        """Whether an acceptance for its rule and agent applies."""
        return (
            self.fingerprint in (acceptance.fingerprints or ())
            or self.tools == {acceptance.tool}
            or self.sources == {acceptance.source}
        )


def traits_of(finding: Finding, fingerprint: str, subject: Subject) -> Traits:
    """Find the tools whose calls a finding points at, and those whose results it does."""
    turns = {turn.turn_id: turn for turn in [subject, *subject.earlier]}
    tools: set[str] = set()
    sources: set[str] = set()
    ends = [finding.link.origin, finding.link.use] if finding.link else []
    for span in [*finding.evidence, *ends]:
        turn, pointer = turns.get(span.trace_id), f"{span.pointer}/"
        for step in (s for s in turn.steps if pointer.startswith(f"{s.pointer}/")) if turn else ():
            parts = parts_of(step)
            is_result = pointer.startswith((f"{parts['output']}/", f"{parts['error']}/"))
            (sources if is_result else tools).add(step.name)
    return Traits(fingerprint, frozenset(tools), frozenset(sources))


def apply_acceptances(
    results: Sequence[RuleResult],
    subject: Subject,
    acceptances: Sequence[Acceptance],
    maskers: Sequence[Masker],
) -> None:
    """Change results in place. One whose findings are all accepted only advises."""
    agent = subject.trace.agent_name
    for result in results:
        own = [a for a in acceptances if a.rule == result.rule_name and a.agent in (None, agent)]
        findings = result.findings or []
        # Past the cap, nothing is known of the findings that are not listed.
        if not own or not findings or result.role == "advisory" or len(findings) > MAX_EVIDENCE:
            continue
        prints = Fingerprints(results, subject, maskers)
        traits = [traits_of(finding, prints.of(result, finding), subject) for finding in findings]
        covered = [any(map(one.is_covered_by, own)) for one in traits]
        if all(covered):
            result.accepted, result.role, result.critical = True, "advisory", False
            result.message = _ACCEPTED + result.message
        elif any(covered):
            _set_aside(result, list(zip(findings, covered, strict=True)))


def _set_aside(result: RuleResult, findings: list[tuple[Finding, bool]]) -> None:
    result.findings = rest = [finding for finding, is_accepted in findings if not is_accepted]
    result.message = rest[0].message + f" (and {len(rest) - 1:,} more)" * (len(rest) > 1)
    result.warnings = (result.warnings or []) + [
        Notice(message=_ACCEPTED + finding.message, evidence=finding.evidence, link=finding.link)
        for finding, is_accepted in findings
        if is_accepted
    ]
