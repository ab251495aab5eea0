"""Costs: where the money and the tokens went."""

from collections.abc import Mapping, Sequence

from litestar import Response

from iris_server.services.browsing import names
from iris_server.services.traces import get_traces
from iris_server.services.trends import costs
from iris_server.store.queries import TraceQuery

from .. import charts, formats
from ..visit import TheVisit, Visit, checked
from .traces import with_masking

_MOST_EXPENSIVE = 10
_COLOURS = 5


def show(visit: TheVisit) -> Response[bytes]:
    """Show spend and tokens over time, by agent, model and tool, and the most expensive traces."""
    agent, period = visit.params.get("agent"), visit.period
    figures = costs(visit.iris, period, agent)
    query = checked(
        TraceQuery, **vars(period), agent_name=agent, sort_by="cost_usd", limit=_MOST_EXPENSIVE
    )
    expensive = [hit for hit in get_traces(visit.iris, query).traces if hit.trace.cost_usd]
    leaders = [row["name"] for row in figures.agents[:_COLOURS]]
    return visit.render(
        "costs.html",
        costs=figures,
        spend=charts.stacked(figures.axis, _series(visit, figures.spend, leaders), formats.money),
        tokens=charts.stacked(
            figures.axis, _series(visit, figures.tokens, leaders), formats.compact
        ),
        expensive=with_masking(visit, expensive),
        names=names(visit.iris),
    )


def _series(
    visit: Visit, by_agent: Mapping[str, list[float]], leaders: Sequence[str]
) -> list[charts.Series]:
    series = [
        charts.Series(visit.masked(agent), f"series-{place}", by_agent[agent])
        for place, agent in enumerate(leaders, start=1)
    ]
    if rest := [values for agent, values in by_agent.items() if agent not in leaders]:
        series.append(charts.Series("Others", "low", list(map(sum, zip(*rest, strict=True)))))
    return series
