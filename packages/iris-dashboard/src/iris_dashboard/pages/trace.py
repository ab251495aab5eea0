"""One trace: its verdict, and the evidence where it stands."""

from typing import Any

from litestar import Response
from litestar.params import FromPath

from iris_server.services.browsing import surroundings, traces_by_id
from iris_server.services.errors import UnknownTraceError
from iris_server.services.traces import delete_trace, get_trace
from iris_server.store.records import Judged

from ..evidence.blocks import Blocks
from ..evidence.marks import Marks
from ..evidence.masking import Masking
from ..evidence.places import Places
from ..visit import TheVisit
from .conversation import conversation
from .timeline import timeline

_SHOWN_ELSEWHERE = frozenset(
    "input output expected messages tool_calls spans model_calls trace_id agent_name".split()
)


def show(visit: TheVisit, trace_id: FromPath[str]) -> Response[bytes]:
    """Show one tab of a trace. With `evidence_of`, the marks are those of a later turn."""
    iris, is_revealed = visit.iris, "reveal" in visit.params
    detail = get_trace(iris, trace_id)
    trace, evaluation = detail.trace, detail.evaluation
    places = Places(iris, Judged(trace, evaluation, digest=""), is_revealed=is_revealed)
    marks = Marks(evaluation)
    marked, linker, later = marks.within(), places, None
    if later_id := visit.params.get("evidence_of"):
        later = traces_by_id(iris, [later_id]).get(later_id)
    if later:
        marked = Marks(later.evaluation).within(trace.trace_id)
        linker = Places(iris, later, is_revealed=is_revealed)
    blocks = Blocks(places.masking, marked, visit.params.get("expand"))
    tab = visit.choice("tab", "conversation", "timeline", "rules", "details")
    around = surroundings(iris, trace.trace_id)
    shown: dict[str, Any] = {}
    if tab == "conversation":
        shown = conversation(trace, places.steps, blocks, visit)
    elif tab == "timeline":
        shown = timeline(visit, trace, places, blocks)
    elif tab == "details":
        shown = {"fields": [key for key in places.masking.document if key not in _SHOWN_ELSEWHERE]}
    return visit.render(
        "trace.html",
        trace=trace,
        evaluation=evaluation,
        evaluations=detail.evaluations,
        findings=around.findings,
        turns=[(t, Masking(t.trace, t.evaluation, iris.evaluator.maskers)) for t in around.turns],
        remarks=marks.remarks,
        places=places,
        linker=linker,
        later=later,
        blocks=blocks,
        masking=places.masking,
        tab=tab,
        **shown,
    )


def evidence(visit: TheVisit, trace_id: FromPath[str]) -> Response[bytes]:
    """Lead to the place that shows what `rule` found. Alerts link here."""
    if (judged := traces_by_id(visit.iris, [trace_id]).get(trace_id)) is None:
        raise UnknownTraceError
    marks = Marks(judged.evaluation).of_rule(visit.params.get("rule", ""))
    return visit.redirect(Places(visit.iris, judged).landing(marks))


def delete(visit: TheVisit, trace_id: FromPath[str]) -> Response[bytes]:
    """Erase a trace."""
    if not delete_trace(visit.iris, trace_id):
        raise UnknownTraceError
    return visit.redirect("/traces", notice="trace_deleted")
