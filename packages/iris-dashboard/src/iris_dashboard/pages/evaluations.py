"""Evaluations: every result, with or without a trace."""

from litestar import Response
from litestar.params import FromPath

from iris_core.model.trace import StoredTrace
from iris_server.services.evaluations import get_evaluation, list_evaluations
from iris_server.services.trends import KindQuery, quality
from iris_server.store.periods import Axis
from iris_server.store.records import Judged, StoredEvaluation

from .. import charts, formats
from ..evidence.blocks import Blocks
from ..evidence.marks import Marks
from ..evidence.masking import Masking
from ..evidence.places import Places
from ..visit import TheVisit, Visit
from .conversation import conversation

_PAGE = 25
_KINDS = ("rules", "judge", "citations")


def listing(visit: TheVisit) -> Response[bytes]:
    """Show the pass rate, the rules that fire most, and a page of results."""
    kind, result = (
        visit.choice("kind", "all", *_KINDS),
        visit.choice("result", "all", "pass", "not"),
    )
    query = visit.query(
        KindQuery,
        _PAGE,
        kind=None if kind == "all" else kind,
        passed=None if result == "all" else result == "pass",
    )
    page, figures = list_evaluations(visit.iris, query), quality(visit.iris, query)
    return visit.render(
        "evaluations.html",
        query=query,
        total=page.total,
        rows=[(stored, masking_of(visit, stored)) for stored in page.results],
        figures=figures,
        chart=_pass_rates(figures.axis, figures.trend),
    )


def show(visit: TheVisit, evaluation_id: FromPath[str]) -> Response[bytes]:
    """Show one evaluation, with as much as it kept of what it judged."""
    stored, is_revealed = get_evaluation(visit.iris, evaluation_id), "reveal" in visit.params
    marks = Marks(stored.evaluation)
    trace = StoredTrace.model_construct(
        **dict(stored.judged()), trace_id=evaluation_id, created_at=stored.created_at
    )
    judged = Judged(trace, stored.evaluation, digest="")
    places = Places(visit.iris, judged, is_revealed=is_revealed, page=visit.path)
    blocks = Blocks(places.masking, marks.within(), visit.params.get("expand"))
    return visit.render(
        "evaluation.html",
        stored=stored,
        evaluation=stored.evaluation,
        remarks=marks.remarks,
        masking=places.masking,
        places=places,
        linker=places,
        evaluations=[],
        turns=[],
        **conversation(trace, places.steps, blocks, visit),
    )


def masking_of(visit: Visit, stored: StoredEvaluation) -> Masking:
    """Return what the texts of an evaluation are read through."""
    return Masking(stored.judged(), stored.evaluation, visit.iris.evaluator.maskers)


def _pass_rates(axis: Axis, trend: dict[str, list[float]]) -> charts.Chart:
    passed = trend["pass"]
    totals = map(sum, zip(*trend.values(), strict=True))
    rates = [part / total if total else None for part, total in zip(passed, totals, strict=True)]
    return charts.stacked(axis, [charts.Series("Pass rate", "pass", rates)], formats.percent, top=1)
