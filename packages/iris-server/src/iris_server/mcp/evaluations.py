"""An evaluation as a model should read it: the verdict, what to fix, and then what fits."""

from collections.abc import Iterator
from typing import Any

from iris_core.model.evaluation import Evaluation

from .fitting import REPLY_BYTES, first_fitting
from .tool import Reply

_MOST_FIXES = 6
_LONGEST_MESSAGE = 300

# What rules that found nothing give up for room, in this order.
_QUIET_DETAILS = (
    ("severity", "weight", "uncertainty", "origin"),
    ("evidence", "criticalSource", "ruleVersion", "saw", "classes"),
    ("question", "lacked", "state", "value"),
    ("kind", "role", "critical", "category", "skipReason", "skipClass"),
)
# The same for rules that fired, and how many places of evidence they then keep.
_FIRED_DETAILS: tuple[tuple[tuple[str, ...], int], ...] = (
    (("fix",), 10),
    (("fix", "findings"), 5),
    (("fix", "findings", "uncertainty", "weight", "saw"), 3),
    (("fix", "findings", "uncertainty", "weight", "saw", "warnings", "origin", "ruleVersion"), 1),
)


def evaluation_reply(evaluation: Evaluation, room: int = REPLY_BYTES) -> Reply:
    """Return the evaluation with a `fix` list, less the details that do not fit in `room`."""
    wire = evaluation.to_wire()
    lead = {"verdict": wire["verdict"]}
    if fixes := _fixes(evaluation):
        lead["fix"] = fixes
    return first_fitting(_slimmer(lead | wire), room)


def _fixes(evaluation: Evaluation) -> list[dict[str, Any]]:
    return [
        {
            "rule": result.rule_name,
            "problem": result.message[:_LONGEST_MESSAGE],
            **({"how": result.fix} if result.fix else {}),
            **({"advisory": True} if result.role == "advisory" else {}),
        }
        for result in evaluation.failures[:_MOST_FIXES]
    ]


def _slimmer(reply: Reply) -> Iterator[Reply]:
    dropped: tuple[str, ...] = ()
    for quiet_details, (fired_details, places) in zip(_QUIET_DETAILS, _FIRED_DETAILS, strict=True):
        dropped += quiet_details
        results = [
            _without(result, dropped if _is_quiet(result) else fired_details, places)
            for result in reply["rule_results"]
        ]
        yield {**reply, "rule_results": results}
    yield {key: value for key, value in reply.items() if key != "interpretations"} | {
        "rule_results": results
    }


def _is_quiet(result: dict[str, Any]) -> bool:
    if result["passed"]:
        return "warnings" not in result
    return result.get("skipClass") == "not_applicable"


def _without(result: dict[str, Any], keys: tuple[str, ...], places: int) -> dict[str, Any]:
    kept = {key: value for key, value in result.items() if key not in keys}
    for key in kept.keys() & {"evidence", "findings", "warnings"}:
        kept[key] = kept[key][:places]
    return kept | {"message": kept["message"][:_LONGEST_MESSAGE]}
