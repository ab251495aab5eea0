"""What stands in front of every route, a plugin's too.

A handler's `opt` changes its treatment: `public` needs no key, `sign_in_page` is where browsers
without a key are sent (and is public), and `probe` is exempt from the key and from overload.
Any other route is for admins, and for the `roles` that it lists.
"""

from dataclasses import dataclass
from urllib.parse import quote, unquote, urlencode, urlsplit

import anyio.to_thread
from litestar import Litestar
from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie, MutableScopeHeaders
from litestar.enums import ScopeType
from litestar.exceptions import HTTPException
from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp, HTTPRequestEvent, Message, Receive, ReceiveMessage, Scope, Send

from ..services.caller import Caller, called_by
from ..services.errors import StorageError
from .access import Access, Connection, client_address
from .intake import Intake
from .responses import refusal
from .sites import Sites, is_same_site
from .throttle import Throttle

READ, INGEST = {"roles": ["read"]}, {"roles": ["ingest"]}

_DEFAULT_HEADERS = {
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
}


@dataclass
class SiteGuard:
    """Checks Host and Origin before routing, and adds the headers that every answer has."""

    app: Litestar
    sites: Sites

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            await self.app(scope, receive, send)
            return
        headers = MutableScopeHeaders(scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        is_foreign = origin is not None and not is_same_site(origin, host)
        answer: ASGIApp = self.app
        if not self.sites.is_own_host(host):
            answer = _foreign("Host", "security.allowedHosts or IRIS_ALLOWED_HOSTS")
        elif is_foreign and not self.sites.is_allowed_origin(origin or ""):
            answer = _foreign("Origin", "security.allowedOrigins or IRIS_ALLOWED_ORIGINS")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                outgoing = MutableScopeHeaders.from_message(message)
                for name, value in _DEFAULT_HEADERS.items():
                    outgoing.setdefault(name, value)
            await send(message)

        await answer(scope, receive, send_with_headers)


@dataclass
class RouteGuard:
    """Once the route is known: checks the rate and the key, and then takes in the body."""

    access: Access
    throttle: Throttle
    intake: Intake

    def __call__(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["route_handler"].opt.get("probe"):
                await app(scope, receive, send)
                return
            try:
                caller = await self._admit(ASGIConnection(scope))
                if isinstance(caller, ASGIResponse):
                    await caller(scope, receive, send)
                    return
                async with self.intake.body(scope, receive) as body:
                    _keep_slashes(scope)
                    with called_by(caller):
                        await app(scope, replaying(body, receive), send)
            except HTTPException as error:
                await refusal(error.status_code, error.detail, error.headers)(scope, receive, send)
            except StorageError:
                # Its message names the database, and this caller may have no key.
                message = "the database does not answer, so sessions cannot be checked"
                await refusal(503, message, {"Retry-After": "5"})(scope, receive, send)

        return guarded

    async def _admit(self, connection: Connection) -> Caller | ASGIResponse:
        """Return who is calling, or where a browser must go first."""
        client = client_address(connection)
        self.throttle.check(client)
        self.throttle.count(client)
        opt = connection.route_handler.opt
        is_get = connection.scope.get("method") == "GET"
        if self.access.needs_key and is_get and (key := connection.query_params.get("key")):
            cookie = await anyio.to_thread.run_sync(self.access.sign_in, connection, key)
            return _redirect(_address_without_key(connection), cookie)
        if opt.get("public") or opt.get("sign_in_page"):
            return Caller()
        if caller := await self.access.caller(connection):
            if not caller.may(opt.get("roles", ())):
                raise HTTPException(caller.refusal(), status_code=403)
            return caller
        is_browser = "text/html" in connection.headers.get("accept", "")
        if is_browser and (page := _sign_in_page(connection.app)):
            # A form cannot be sent again, so its reader goes back to the page that it was on.
            came_from = urlsplit(connection.headers.get("referer", "/"))._replace(
                scheme="", netloc=""
            )
            back = _address_without_key(connection) if is_get else came_from.geturl()
            return _redirect(f"{page}?{urlencode({'next': back})}")
        message = "an API key is needed: send the header Authorization: Bearer <key>"
        raise HTTPException(message, status_code=401, headers={"WWW-Authenticate": "Bearer"})


def _keep_slashes(scope: Scope) -> None:
    """Run ids and case keys may hold any slashes, which Litestar would normalise."""
    before, brace, name = scope["path_template"].removesuffix("}").partition("{")
    if brace and scope["path_params"].get(name, "")[:1] == "/" and before.startswith("/api/v1/"):
        path = unquote(scope["raw_path"].partition(b"?")[0])
        scope["path_params"] = {name: path.partition(before)[2]}


def _foreign(header: str, setting: str) -> ASGIResponse:
    return refusal(403, f"this {header} is not allowed. To allow it, add it to {setting}.")


def _redirect(location: str, *cookies: Cookie) -> ASGIResponse:
    return ASGIResponse(status_code=303, headers={"location": location}, cookies=cookies)


def _address_without_key(connection: Connection) -> str:
    query = urlencode([item for item in connection.query_params.multi_items() if item[0] != "key"])
    # Two leading slashes would name another site.
    path = "/" + quote(connection.scope["path"].lstrip("/"))
    return f"{path}?{query}" if query else path


def _sign_in_page(app: Litestar) -> str | None:
    for path, handlers in app.route_handler_method_map.items():
        if any(handler.opt.get("sign_in_page") for handler in handlers.values()):
            return path
    return None


def replaying(body: bytes, receive: Receive) -> Receive:
    """Return a `receive` that gives the whole body first."""
    waiting = [HTTPRequestEvent(type="http.request", body=body, more_body=False)]

    async def replay() -> ReceiveMessage:
        return waiting.pop() if waiting else await receive()

    return replay
