"""Stopped: the calls that the guard kept from running, or would have."""

from typing import get_args

from litestar import Response

from iris_server.services.stops import delete_stop, list_stops
from iris_server.store.queries import StopOutcome, StopQuery

from ..visit import TheVisit

_PAGE = 20


def listing(visit: TheVisit) -> Response[bytes]:
    """Show a page of stops, each with its evidence."""
    outcome = visit.choice("outcome", "all", *get_args(StopOutcome))
    query = visit.query(
        StopQuery,
        _PAGE,
        outcome=None if outcome == "all" else outcome,
        agent_name=visit.params.get("agent"),
        stop_id=visit.params.get("id"),
    )
    return visit.render("stopped.html", query=query, found=list_stops(visit.iris, query))


def delete(visit: TheVisit) -> Response[bytes]:
    """Delete one stop."""
    delete_stop(visit.iris, visit.form.get("id", ""))
    return visit.redirect("/stopped", notice="stop_deleted")
