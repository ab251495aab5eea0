"""Runs: pick two, and see whether the second is better or worse."""

from typing import Any, NamedTuple

from litestar import Response

from iris_core.model.stats import wilson
from iris_server.services.browsing import traces_by_id
from iris_server.services.comparing import compare_runs
from iris_server.services.reevaluating import compare_rejudged
from iris_server.services.runs import delete_run, list_runs
from iris_server.store.records import Judged, Run

from ..evidence.marks import Marks
from ..evidence.masking import Excerpt
from ..evidence.places import Places
from ..visit import TheVisit, Visit

_RUNS = 200
_FLIPS = 6
# Larger runs are compared only when asked, since that reads each of their results.
_QUICK = 1_000


class _Attempt(NamedTuple):
    request: str
    answer: Excerpt
    address: str
    finding: str | None


def show(visit: TheVisit) -> Response[bytes]:
    """List the runs, and compare those in `before` and `after`, by default the latest."""
    runs = list_runs(visit.iris, _RUNS).runs
    before, after, suggested = (
        visit.params.get("before"),
        visit.params.get("after"),
        _suggested(runs),
    )
    if not (before or after) and all(r.evaluated <= _QUICK for r in runs if r.run_id in suggested):
        before, after = suggested
    compared = _compared(visit, before, after) if before and after else {"comparison": None}
    return visit.render("runs.html", runs=runs, wilson=wilson, suggested=suggested, **compared)


def rejudge(visit: TheVisit) -> Response[bytes]:
    """Judge two runs by today's rules, and show their comparison."""
    compared = compare_rejudged(visit.iris, *(visit.form.get(k, "") for k in ("before", "after")))
    return visit.redirect("/runs", before=compared.before.run_id, after=compared.after.run_id)


def delete(visit: TheVisit) -> Response[bytes]:
    """Delete a run."""
    delete_run(visit.iris, visit.form.get("run", ""))
    return visit.redirect("/runs", notice="run_deleted")


def _suggested(runs: list[Run]) -> tuple[str | None, str | None]:
    """Return the latest run, after the latest before it of the same agents."""
    runs = [run for run in runs if not run.reevaluation_of] if len(runs) > 2 else runs
    if len(runs) < 2:
        return None, None
    alike = (run for run in runs[1:] if run.agent_names == runs[0].agent_names)
    return next(alike, runs[1]).run_id, runs[0].run_id


def _compared(visit: Visit, before: str, after: str) -> dict[str, Any]:
    comparison = compare_runs(visit.iris, before, after, force="force" in visit.params)
    page = visit.number("page")
    flips = comparison.discordant[(page - 1) * _FLIPS : page * _FLIPS]
    trace_ids = [i for flip in flips for i in (flip.before_trace_id, flip.after_trace_id)]
    added_page = visit.number("added")
    added = comparison.new_failures[(added_page - 1) * _FLIPS : added_page * _FLIPS]
    trace_ids += [failure.trace_id for failure in added]
    attempts = {i: _attempt(visit, j) for i, j in traces_by_id(visit.iris, trace_ids).items()}
    return {
        "comparison": comparison,
        "flips": flips,
        "added": added,
        "attempts": attempts,
        "size": _FLIPS,
    }


def _attempt(visit: Visit, judged: Judged) -> _Attempt:
    places = Places(visit.iris, judged)
    remark = next((r for r in Marks(judged.evaluation).remarks if r.tone == "fail"), None)
    marks = remark.marks if remark else []
    in_answer = (m for m in marks if m.span.pointer == "/output" and not m.span.trace_id)
    excerpt = next(map(places.excerpt, in_answer), None)
    return _Attempt(
        request=places.masking.opening("input"),
        answer=excerpt or Excerpt(places.masking.opening("output", 280), "", ""),
        address=places.landing(marks),
        finding=remark.message if remark else None,
    )
