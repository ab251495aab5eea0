"""An evaluation as a model should read it: the verdict, what to fix, and then what fits."""

from collections.abc import Iterator
from typing import Any, Literal

from iris_core.model.evaluation import Evaluation

from .fitting import REPLY_BYTES, first_fitting
from .tool import Reply

_MOST_FIXES = 6
_MOST_PLACES = 10
_LONGEST_MESSAGE = 300

_Standing = Literal["quiet", "advisory", "deciding"]
_BOOKKEEPING = "weight origin criticalSource ruleVersion saw classes question"
# The keys that rule results give up for room, in this order. A number cuts their lists.
_CUTS: tuple[dict[_Standing, str | int], ...] = (
    {"quiet": "severity weight uncertainty origin", "deciding": "fix"},
    {"quiet": "evidence criticalSource ruleVersion saw classes", "advisory": "fix findings"},
    {"quiet": "question lacked", "advisory": f"{_BOOKKEEPING} severity uncertainty"},
    {"quiet": "state", "advisory": 2, "deciding": 3},
    {"quiet": "category"},
    {"quiet": "critical value"},
    {"quiet": "skipClass role"},
    {"quiet": "kind skipReason", "deciding": f"{_BOOKKEEPING} uncertainty"},
    {"advisory": "evidence warnings", "deciding": 1},
    {"deciding": "findings warnings"},
)


def evaluation_reply(evaluation: Evaluation, room: int = REPLY_BYTES) -> Reply:
    """Return the evaluation with a `fix` list, less the details that do not fit in `room`."""
    wire = evaluation.to_wire()
    lead = {"verdict": wire["verdict"]}
    if fixes := _fixes(evaluation):
        lead["fix"] = fixes
    return first_fitting(_slimmer(lead | wire), room)


def _fixes(evaluation: Evaluation) -> list[dict[str, Any]]:
    # A model would set to work on a low word count as readily as on a leak.
    faults = [r for r in evaluation.failures if not r.is_routine]
    return [
        {
            "rule": result.rule_name,
            "problem": result.message[:_LONGEST_MESSAGE],
            **({"how": result.fix} if result.fix else {}),
            **({"advisory": True} if result.role == "advisory" else {}),
        }
        for result in faults[:_MOST_FIXES]
    ]


def _slimmer(reply: Reply) -> Iterator[Reply]:
    """Yield `reply` after each cut, which is made in place."""
    results = [(_standing(result), result) for result in reply["rule_results"]]
    for _, result in results:
        result["message"] = result["message"][:_LONGEST_MESSAGE]
        _cut(result, _MOST_PLACES)
    for cuts in _CUTS:
        for standing, result in results:
            if standing in cuts:
                _cut(result, cuts[standing])
        yield reply
    reply.pop("interpretations", None)
    yield reply


def _standing(result: dict[str, Any]) -> _Standing:
    if result["passed"]:
        return "advisory" if "warnings" in result else "quiet"
    if result.get("skipClass") == "not_applicable":
        return "quiet"
    return "advisory" if result["role"] == "advisory" else "deciding"


def _cut(result: dict[str, Any], cut: str | int) -> None:
    if isinstance(cut, str):
        for key in cut.split():
            result.pop(key, None)
        return
    for key in result.keys() & {"evidence", "findings", "warnings"}:
        del result[key][cut:]
    for remark in (*result.get("findings", ()), *result.get("warnings", ())):
        del remark["evidence"][cut:]
