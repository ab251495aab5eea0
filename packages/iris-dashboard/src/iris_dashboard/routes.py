"""Every address of the dashboard. A view is a plain function of a `Visit`, run on a worker."""

import logging
from collections.abc import Callable
from typing import Any

from litestar import Request, Response, Router, route
from litestar.di import NamedDependency
from litestar.handlers import HTTPRouteHandler

from iris_core.errors import IrisError
from iris_server.http.access import Access
from iris_server.services.errors import NotFoundError, StorageError
from iris_server.services.runtime import Runtime

from . import assets
from .pages import (
    case,
    costs,
    evaluations,
    failures,
    rule_editor,
    rules,
    runs,
    search,
    sign_in,
    trace,
    traces,
)
from .visit import Visit

View = Callable[[Visit], Response[Any]]

_log = logging.getLogger(__name__)


def router() -> Router:
    """Return the routes. Only a POST changes anything."""
    return Router(
        "/",
        route_handlers=[
            _route("GET /", failures.listing),
            _route("GET /changes", failures.changes),
            _route("POST /triage", failures.mark),
            _route("GET /traces", traces.listing),
            _route("GET /traces/export", traces.export),
            _route("GET /traces/{trace_id:str}", trace.show),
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
            _route("GET /rules/audit", rules.audit),
            _route("POST /rules/switch", rules.switch),
            _route("POST /rules/delete", rules.delete),
            _route("GET /rules/new", rule_editor.start),
            _route("POST /rules/new", rule_editor.submit),
            _route("GET /search", search.results),
            _route("GET /sign-in", sign_in.form, sign_in_page=True),
            _route("POST /sign-in", sign_in.submit, public=True),
            _route("POST /sign-out", sign_in.sign_out, public=True),
            _route("GET /{page:str}", _missing),
            assets.serve,
        ],
    )


def _missing(visit: Visit) -> Response[bytes]:
    return visit.render("error.html", 404, title="Not found", message="No page has this address.")


def _route(address: str, view: View, **opt: bool) -> HTTPRouteHandler:
    method: Any
    method, path = address.split()

    @route(path, http_method=method, opt=opt)
    async def handle(
        request: Request[Any, Any, Any],
        runtime: NamedDependency[Runtime],
        access: NamedDependency[Access],
    ) -> Response[Any]:
        return await runtime.work(
            _answer, view, Visit(request, runtime, access, await request.body())
        )

    return handle


def _answer(view: View, visit: Visit) -> Response[Any]:
    try:
        return view(visit)
    except NotFoundError as error:
        status, title, message = 404, "Not found", f"{error} It may have been deleted."
    except StorageError as error:
        status, title, message = 503, "The database cannot be used", str(error)
    except IrisError as error:
        status, title, message = 400, "That did not work", str(error)
    except Exception:
        _log.exception("A page failed")
        status, title, message = 500, "Iris failed on this page", "The server's log says why."
    return visit.render("error.html", status, title=title, message=message)
