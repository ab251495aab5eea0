"""Every address of the dashboard."""

import logging
from collections.abc import Callable
from typing import Any

from litestar import Request, Response, Router, route
from litestar.di import NamedDependency, Provide
from litestar.handlers import HTTPRouteHandler
from litestar.params import FromPath

from iris_core.errors import IrisError
from iris_server.http.access import Access
from iris_server.http.binding import TheRuntime
from iris_server.http.guard import READ
from iris_server.http.responses import error_response
from iris_server.services.errors import NotFoundError, StorageError

from . import assets
from .pages import (
    accepted,
    case,
    costs,
    evaluations,
    failures,
    rule_editor,
    rules,
    runs,
    search,
    sign_in,
    stopped,
    trace,
    traces,
)
from .visit import TheVisit, Visit

_log = logging.getLogger(__name__)


def router() -> Router:
    """Return the routes. Only a POST changes anything, and only an admin may send one."""
    return Router(
        "/",
        dependencies={"visit": Provide(_visit)},
        exception_handlers={Exception: _error_page},
        route_handlers=[
            _route("GET /", failures.listing),
            _route("GET /changes", failures.changes),
            _route("POST /triage", failures.mark),
            _route("GET /accept", accepted.offer, roles=[]),
            _route("POST /accept", accepted.accept),
            _route("GET /stopped", stopped.listing),
            _route("POST /stopped/delete", stopped.delete),
            _route("GET /traces", traces.listing),
            _route("GET /traces/export", traces.export),
            _route("GET /traces/{trace_id:str}", trace.show),
            _route("GET /traces/{trace_id:str}/evidence", trace.evidence),
            _route("POST /traces/{trace_id:str}/delete", trace.delete),
            _route("GET /traces/{trace_id:str}/case", case.show),
            _route("GET /evaluations", evaluations.listing),
            _route("GET /evaluations/{evaluation_id:str}", evaluations.show),
            _route("GET /costs", costs.show),
            _route("GET /runs", runs.show),
            _route("POST /runs/rejudge", runs.rejudge),
            _route("POST /runs/delete", runs.delete),
            _route("GET /rules", rules.listing),
            _route("GET /rules/about", rules.show),
            _route("GET /rules/accepted", accepted.listing),
            _route("POST /rules/revoke", accepted.revoke),
            _route("GET /rules/audit", rules.audit),
            _route("POST /rules/switch", rules.switch),
            _route("POST /rules/delete", rules.delete),
            _route("GET /rules/new", rule_editor.start, roles=[]),
            _route("POST /rules/new", rule_editor.submit),
            _route("GET /search", search.results),
            _route("GET /sign-in", sign_in.form, sign_in_page=True),
            _route("POST /sign-in", sign_in.submit, public=True),
            _route("POST /sign-out", sign_in.sign_out, public=True),
            _route("GET /{page:str}", _missing),
            assets.serve,
        ],
    )


def _missing(visit: TheVisit, page: FromPath[str]) -> Response[bytes]:
    return visit.render("error.html", 404, title="Not found", message="No page has this address.")


def _route(address: str, view: Callable[..., Response[Any]], **opt: object) -> HTTPRouteHandler:
    method: Any
    method, path = address.split()
    opt = (READ if method == "GET" else {}) | opt
    return route(path, http_method=method, sync_to_thread=True, opt=opt)(view)


async def _visit(
    request: Request[Any, Any, Any], runtime: TheRuntime, access: NamedDependency[Access]
) -> Visit:
    visit = request.state.visit = Visit(request, runtime, access, await request.body())
    return visit


def _error_page(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    visit: Visit | None = request.state.get("visit")
    if visit is None:
        return error_response(request, error)
    if isinstance(error, NotFoundError):
        status, title, message = 404, "Not found", f"{error} It may have been deleted."
    elif isinstance(error, StorageError):
        status, title, message = 503, "The database cannot be used", str(error)
    elif isinstance(error, IrisError):
        status, title, message = 400, "That did not work", str(error)
    else:
        _log.error("A page failed", exc_info=error)
        status, title, message = 500, "Iris failed on this page", "The server's log says why."
    visit.open_failures = 0  # This runs on the event loop, which must not wait for the database.
    return visit.render("error.html", status, title=title, message=message)
