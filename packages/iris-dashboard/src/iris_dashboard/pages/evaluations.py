"""Evaluations: every result, with or without a trace."""

from litestar import Response
from litestar.params import FromPath

from iris_core.model.trace import Trace
from iris_server.services.evaluations import get_evaluation, list_evaluations
from iris_server.services.trends import KindQuery, quality
from iris_server.store.periods import Axis
from iris_server.store.records import StoredEvaluation

from .. import charts, formats
from ..evidence.blocks import PROSE, Blocks
from ..evidence.marks import Marks
from ..evidence.masking import Masking
from ..visit import TheVisit, Visit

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
    """Show one evaluation, with the answer that it judged."""
    stored = get_evaluation(visit.iris, evaluation_id)
    marks = Marks(stored.evaluation)
    masking = masking_of(visit, stored, is_revealed="reveal" in visit.params)
    blocks = Blocks(masking, marks.within(), visit.params.get("expand"))
    return visit.render(
        "evaluation.html",
        stored=stored,
        evaluation=stored.evaluation,
        remarks=marks.remarks,
        masking=masking,
        answer=blocks.at("/output", PROSE),
        expected=blocks.at("/expected", PROSE),
    )


def masking_of(visit: Visit, stored: StoredEvaluation, *, is_revealed: bool = False) -> Masking:
    """Return the masking over the texts that an evaluation judged."""
    texts = Trace(agent_name="evaluation", output=stored.output_text, expected=stored.expected_text)
    return Masking(texts, stored.evaluation, visit.iris.evaluator.maskers, is_revealed=is_revealed)


def _pass_rates(axis: Axis, trend: dict[str, list[float]]) -> charts.Chart:
    passed = trend["pass"]
    totals = map(sum, zip(*trend.values(), strict=True))
    rates = [part / total if total else None for part, total in zip(passed, totals, strict=True)]
    return charts.stacked(axis, [charts.Series("Pass rate", "pass", rates)], formats.percent, top=1)
