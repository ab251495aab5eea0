"""The report for people: what went wrong in a trace, where, and what to do next."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from click import style

from ...model.evaluation import Finding, Notice, RuleResult
from ...model.evidence import Span
from ..terminal import printable
from .case import Case
from .excerpt import excerpt, position

_MAX_REMARKS = 3
_MAX_PLACES = 3
_OUTCOMES = {"pass": "passed", "fail": "failed", "unknown": "has no verdict"}
_SPOKEN_BY_FINDINGS = ("policy_gate", "detector_veto", "clean")


def render(case: Case, *, verbose: bool = False) -> str:
    """Return a trace's report, styled. A trace that passed gets only its warnings, in brief."""
    fired = [r for r in case.evaluation.failures if not r.is_routine]
    fired = [result for result in fired if result.rule_name not in case.accepted]
    faults = [] if case.verdict.passed else [r for r in fired if r.role != "advisory"]
    warnings: list[tuple[RuleResult, Sequence[Finding | Notice]]] = [
        *((result, result.findings or ()) for result in fired if result not in faults),
        *((result, result.warnings) for result in case.evaluation.rule_results if result.warnings),
    ]
    blocks = [
        _block(
            case, r, case.new_findings.get(r.rule_name) or r.findings or (), r.severity.value, "red"
        )
        for r in faults
    ]
    if verbose:
        blocks += [_block(case, r, remarks, "warning", "yellow") for r, remarks in warnings]
    elif brief := [_brief(case, r, remarks) for r, remarks in warnings]:
        blocks.append("\n".join(brief))
    if verbose or not case.verdict.passed:
        blocks.append("\n".join(_closing(case, verbose)))
    return "\n\n".join(blocks)


def _block(
    case: Case, result: RuleResult, remarks: Sequence[Finding | Notice], level: str, colour: str
) -> str:
    lines = []
    for remark in remarks[:_MAX_REMARKS]:
        lines.append(_heading(level, colour, result, remark.message))
        lines += _evidence(case, remark, colour)
    if len(remarks) > _MAX_REMARKS:
        lines.append(f"{style('note', bold=True)}: there are more; --report json lists them")
    if result.fix:
        lines.append(f"{style('help', bold=True)}: {printable(result.fix)}")
    lines.append(f"{style('docs', bold=True)}: iris rules {printable(result.rule_name)}")
    return "\n".join(lines)


def _brief(case: Case, result: RuleResult, remarks: Sequence[Finding | Notice]) -> str:
    more = f" (and {len(remarks) - 1} more)" if len(remarks) > 1 else ""
    heading = _heading("warning", "yellow", result, remarks[0].message + more)
    return f"{heading}\n{_arrow(case.place)}"


def _evidence(case: Case, remark: Finding | Notice, colour: str) -> Iterator[str]:
    places = _places(remark)
    if not places:
        yield _arrow(case.place)
    for index, (span, relation) in enumerate(places):
        text = case.text_at(span)
        lead = relation if index else f"{case.place}, "
        yield _arrow(lead + position(case, span, text))
        if text:
            yield from excerpt(case, span, text, colour)[bool(index) :]


def _places(remark: Finding | Notice) -> list[tuple[Span, str]]:
    link = remark.link
    if link is None:
        return [(span, "and ") for span in remark.evidence[:_MAX_PLACES]]
    linked = {(end.trace_id, end.pointer, end.start) for end in (link.use, link.origin)}
    others = [s for s in remark.evidence if (s.trace_id, s.pointer, s.start) not in linked]
    places = [(link.use, ""), (link.origin, "from "), *((span, "and ") for span in others)]
    return places[:_MAX_PLACES]


def _closing(case: Case, verbose: bool) -> Iterator[str]:
    results, verdict = case.evaluation.rule_results, case.verdict
    undecided_by = {name for layer in [verdict, *(verdict.also or ())] for name in layer.by}
    none_ran = verdict.basis == "no_rules"
    reasons: dict[str, list[str]] = defaultdict(list)
    for result in results:
        if result.skipped and (verbose or result.rule_name in undecided_by or none_ran):
            reasons[result.skip_reason or ""].append(result.rule_name)
    fired = [result for result in results if result.fired and not result.is_routine]
    failed = 0 if verdict.passed else sum(result.role != "advisory" for result in fired)
    warned = f"{len(fired) - failed} warned, " if len(fired) > failed else ""
    skipped = sum(result.skipped for result in results)
    passed = len(results) - len(fired) - skipped
    outcome = style(f"Trace {case.name} {_OUTCOMES[verdict.state]}.", bold=True)
    yield f"{outcome} Rules: {failed} failed, {warned}{passed} passed, {skipped} skipped."
    if verdict.state == "unknown":
        yield _arrow(case.place)
    if verdict.basis not in _SPOKEN_BY_FINDINGS:
        yield f"{style('why', bold=True)}: {printable(verdict.reason)}"
    if case.accepted:
        yield printable(f"accepted[{', '.join(sorted(case.accepted))}]: in the baseline")
    for reason, names in reasons.items():
        yield style(printable(f"skipped[{', '.join(names)}]: {reason}"), dim=True)


def _heading(level: str, colour: str, result: RuleResult, message: str) -> str:
    tag = style(f"{level}[{printable(result.rule_name)}]", fg=colour, bold=True)
    return f"{tag}: {style(printable(message), bold=True)}"


def _arrow(place: str) -> str:
    return f" {style('-->', fg='blue')} {place}"
