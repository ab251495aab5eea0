"""An evaluation as a model should read it: the verdict, what to fix, and then what fits."""

from collections.abc import Iterator
from typing import Any

from iris_core.model.base import Wire
from iris_core.model.evaluation import Coverage, Evaluation, Provenance, RuleResult

from .fitting import REPLY_BYTES, first_fitting
from .tool import Reply

QUIET_BYTES = 2_950
"""What an evaluation with nothing to report may take. Most calls end so."""

_MOST_FIXES = 6
_LONGEST_MESSAGE = 300
_BOOKKEEPING = "weight origin criticalSource ruleVersion saw classes question uncertainty fix"
# What the results that report something give up for room. A number cuts their lists.
_CUTS: tuple[str | int, ...] = (10, _BOOKKEEPING, 3, 1, "findings warnings")
_EXTRAS = ("categories", "provenance", "coverage", "interpretations", "note")


class Fix(Wire):
    """A fault, and what to do about it."""

    rule: str
    problem: str
    how: str | None = None
    advisory: bool | None = None


class EvaluationReply(Evaluation):
    """An evaluation, of which the parts that describe Iris's own work may be left out."""

    fix: list[Fix] | None = None
    coverage: Coverage | None = None  # type: ignore[assignment]
    provenance: Provenance | None = None  # type: ignore[assignment]


def evaluation_reply(evaluation: Evaluation, room: int = REPLY_BYTES) -> Reply:
    """Return the evaluation with a `fix` list. A rule with nothing to say has a short entry."""
    # Writing out a result takes longer than most rules do, so it is done only for those shown.
    results = [(result, _is_quiet(result)) for result in evaluation.rule_results]
    shown = [result for result, is_quiet in results if not is_quiet]
    wire = evaluation.model_copy(update={"rule_results": shown}).to_wire()
    fixes, loud = fixes_of(evaluation), wire["rule_results"]
    reply = {"verdict": wire["verdict"], **({"fix": fixes} if fixes else {}), **wire}
    entries = iter(loud)
    reply["rule_results"] = [_short(r) if is_quiet else next(entries) for r, is_quiet in results]
    if not loud and evaluation.passed:
        room = min(room, QUIET_BYTES)
        reply["verdict"]["risk"] = (risk := evaluation.verdict.risk) and {"pBad": risk.p_bad}
    return first_fitting(_slimmer(reply, loud), room)


def fixes_of(evaluation: Evaluation) -> list[Reply]:
    """Return the worst faults."""
    # A model would set to work on a low word count as readily as on a leak.
    faults = [result for result in evaluation.failures if not result.is_routine]
    return [
        Fix(
            rule=result.rule_name,
            problem=result.message[:_LONGEST_MESSAGE],
            how=result.fix,
            advisory=result.role == "advisory" or None,
        ).to_wire()
        for result in faults[:_MOST_FIXES]
    ]


def _is_quiet(result: RuleResult) -> bool:
    if result.fired:
        return result.is_routine
    return not result.warnings and result.outcome in ("pass", "not_applicable")


def _short(result: RuleResult) -> Reply:
    message = "OK" if result.passed else "Skipped" if result.skipped else result.message[:60]
    score = int(result.score) if result.score.is_integer() else result.score
    entry = {"ruleName": result.rule_name, "passed": result.passed, "score": score}
    return entry | {"message": message} | ({"skipped": True} if result.skipped else {})


def _slimmer(reply: Reply, loud: list[Reply]) -> Iterator[Reply]:
    """Yield `reply` after each cut, which is made in place."""
    for index, cut in enumerate(_CUTS):
        for result in loud:
            result["message"] = result["message"][:_LONGEST_MESSAGE]
            _cut(result, cut)
        yield reply
        for key in _EXTRAS if index == 1 else ():
            reply.pop(key, None)
            yield reply
    for entry in reply["rule_results"]:  # Only very many rules come to this.
        if entry["message"] in ("OK", "Skipped"):
            _cut(entry, "message score")
    yield reply


def _cut(result: dict[str, Any], cut: str | int) -> None:
    if isinstance(cut, str):
        for key in cut.split():
            result.pop(key, None)
        return
    for key in result.keys() & {"evidence", "findings", "warnings"}:
        del result[key][cut:]
    for remark in (*result.get("findings", ()), *result.get("warnings", ())):
        del remark["evidence"][cut:]
