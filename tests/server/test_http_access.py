import hashlib
from types import SimpleNamespace
from typing import Any

import pytest
from litestar import Request, get, post
from litestar.di import NamedDependency
from litestar.exceptions import HTTPException
from litestar.response import Redirect

from iris_core import hookimpl
from iris_core.errors import SettingsError
from iris_core.plugins.loader import Pack, Plugins
from iris_server.http.access import COOKIE, Access
from iris_server.http.openapi import openapi_document
from iris_server.http.sites import Sites
from iris_server.http.throttle import Throttle
from iris_server.services.caller import current_caller
from iris_server.services.iris import Iris
from iris_server.services.runtime import Runtime
from iris_server.settings.settings import SecuritySettings
from support.serving import runtime_with

KEY = "correct-horse"
KEY_HASH = hashlib.sha256(KEY.encode()).hexdigest()
KEYED = {"apiKey": KEY}
BROWSER = {"accept": "text/html"}


def bearer(key):
    return {"authorization": f"Bearer {key}"}


def pages():
    @get("/page", sync_to_thread=True)
    def page(iris: NamedDependency[Iris]) -> str:
        return iris.server.server.name

    @post("/page", sync_to_thread=True)
    def change() -> str:
        return "changed"

    @get("/style.css", opt={"public": True})
    async def style() -> str:
        return "style"

    @get("/sign-in", opt={"sign_in_page": True})
    async def form() -> str:
        return "form"

    @post("/sign-in", opt={"public": True})
    async def sign_in(request: Request[Any, Any, Any], access: NamedDependency[Access]) -> Redirect:
        cookie = access.sign_in(request, (await request.form())["key"])
        return Redirect("/page", status_code=303, cookies=[cookie])

    module = SimpleNamespace(register_routes=hookimpl(lambda: [page, change, style, form, sign_in]))
    return Plugins([Pack("pages", module=module)])


@pytest.mark.parametrize("mcp", [False, True])
def test_foreign_hosts_and_origins_are_refused_on_every_route(serve, mcp):
    client = serve(mcp=mcp)
    for path in ["/mcp", "/health", "/api/v1/health", "/api/v1/traces", "/nowhere"]:
        for header in [{"host": "evil.example"}, {"origin": "https://evil.example"}]:
            answer = client.post(path, headers=header, json={"agent_name": "a"})
            assert answer.status_code == 403
            assert "security.allowed" in answer.json()["error"]


@pytest.mark.parametrize(
    ("bound_to", "host", "accepted"),
    [
        ("127.0.0.1", "localhost:6920", True),
        ("127.0.0.1", "LOCALHOST.", True),
        ("127.0.0.1", "[::1]:80", True),
        ("127.0.0.1", "iris.example.com:443", True),
        ("127.0.0.1", "a.internal", True),
        ("127.0.0.1", "192.0.2.7", False),
        ("0.0.0.0", "192.0.2.7:6920", True),
        ("0.0.0.0", "evil.example", False),
        ("127.0.0.1", "127.0.0.1.evil.example", False),
        ("127.0.0.1", "localhost@evil.example", False),
        ("127.0.0.1", "a.internal.evil.example", False),
        ("127.0.0.1", "", False),
    ],
)
def test_hosts(bound_to, host, accepted):
    security = SecuritySettings(allowed_hosts="iris.example.com, *.internal")
    assert Sites(bound_to, security).is_own_host(host) is accepted


@pytest.mark.parametrize(
    "origin", ["null", "http://localhost.evil.example", "http://localhost:1.evil.example"]
)
def test_origins_that_only_look_local(origin):
    security = SecuritySettings(allowed_origins="http://localhost:*")
    assert not Sites("127.0.0.1", security).is_allowed_origin(origin)


def test_a_page_of_another_local_server_can_neither_read_nor_write(api):
    origin = {"origin": "http://localhost:5173"}
    assert api.get("/api/v1/traces", headers=origin).status_code == 403
    assert api.post("/api/v1/traces", headers=origin, json={"agent_name": "a"}).status_code == 403


def test_an_allowed_origin_gets_its_preflight_without_a_key(serve):
    client = serve(security={**KEYED, "allowedOrigins": ["https://app.example"]})
    asked = {"origin": "https://app.example", "access-control-request-method": "POST"}
    answer = client.options("/api/v1/traces", headers=asked)
    assert answer.status_code == 204
    assert answer.headers["access-control-allow-origin"] == "https://app.example"
    assert "access-control-allow-credentials" not in answer.headers


def test_every_route_but_health_needs_the_key(serve):
    client = serve(security=KEYED)
    paths = openapi_document()["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if "health" not in path]
    for method, path in [*routes, ("GET", "/openapi.json"), ("GET", "/api/v1/docs")]:
        assert client.request(method, path).status_code == 401, path
        assert client.request(method, path, headers=bearer("wrong")).status_code == 403, path
        assert client.request(method, path, headers=bearer(KEY)).status_code not in (401, 403)
    assert client.get("/api/v1/health").status_code == 200


def test_the_mcp_port_needs_the_key(serve):
    client = serve(mcp=True, security=KEYED)
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert client.post("/mcp", json=ping).status_code == 401
    assert client.post("/mcp", json=ping, headers=bearer(KEY)).json()["result"] == {}
    assert client.get("/health").json()["status"] == "ok"


def test_keys_from_files_and_hashes_and_their_expiry(serve, tmp_path):
    (tmp_path / "key").write_text("from-file\r\n", encoding="utf-8-sig")
    hashed = [
        {"id": key, "keyHash": hashlib.sha256(key.encode()).hexdigest(), "expiresAt": expiry}
        for key, expiry in [("current", "2999-01-01T00:00Z"), ("expired", "2001-01-01T00:00Z")]
    ]
    client = serve(security={"apiKeyFile": tmp_path / "key", "apiKeys": hashed})
    statuses = [
        client.get("/api/v1/runs", headers=bearer(key)).status_code
        for key in ["from-file", "current", "expired", hashed[0]["keyHash"]]
    ]
    assert statuses == [200, 200, 403, 403]


@pytest.mark.parametrize("content", [b"", b"\n", "k\u00e9y".encode(), None])
def test_an_unusable_key_file_never_opens_the_server(tmp_path, content):
    if content is not None:
        (tmp_path / "key").write_bytes(content)
    with pytest.raises(SettingsError, match="API key"):
        Access(runtime_with(security={"apiKeyFile": tmp_path / "key"}).iris)


def test_guessing_stops_at_the_limit_whatever_address_is_claimed(serve):
    client = serve(security={**KEYED, "rateLimit": {"failedSignIns": 3}})
    for guess in range(3):
        headers = bearer(guess) | {"x-forwarded-for": f"192.0.2.{guess}"}
        assert client.get("/api/v1/runs", headers=headers).status_code == 403
    answer = client.get("/api/v1/runs", headers=bearer(KEY))
    assert answer.status_code == 429
    assert "failedSignIns" in answer.json()["error"]
    assert 0 < int(answer.headers["retry-after"]) <= 60


def test_clients_behind_a_trusted_proxy_are_counted_apart(serve):
    client = serve(security={"trustedProxies": ["127.0.0.1"], "rateLimit": {"api": 1}})
    statuses = [
        client.get("/api/v1/runs", headers={"x-forwarded-for": f"192.0.2.{n}"}).status_code
        for n in (1, 2, 1)
    ]
    assert statuses == [200, 200, 429]


def test_a_throttle_starts_afresh_each_minute():
    clock = SimpleNamespace(now=0)
    throttle = Throttle(1, "requests", "x", lambda: clock.now)
    throttle.check("a")
    throttle.count("a")
    clock.now = 45
    with pytest.raises(HTTPException) as caught:
        throttle.check("a")
    assert caught.value.headers == {"Retry-After": "15"}
    clock.now = 60
    throttle.check("a")


def test_a_browser_is_sent_to_a_plugins_sign_in_page_and_gets_a_session(serve):
    client = serve(security={**KEYED, "allowedOrigins": "http://localhost:1"}, plugins=pages())
    sent_to = client.get("/page?a=1", headers=BROWSER).headers["location"]
    assert sent_to == "/sign-in?next=%2Fpage%3Fa%3D1"
    assert client.get("/page").status_code == 401
    assert [client.get(path).text for path in (sent_to, "/style.css")] == ["form", "style"]
    assert client.post("/sign-in", data={"key": "wrong"}).status_code == 403

    cookie = client.post("/sign-in", data={"key": KEY}).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert KEY not in cookie
    assert client.get("/page").text == "iris-eval"
    assert client.post("/page", headers={"origin": str(client.base_url)}).status_code == 201
    assert client.post("/page", headers={"origin": "http://localhost:1"}).status_code == 401


def test_a_plugin_cannot_take_over_a_route_or_stop_the_server(serve, caplog):
    @get("/api/v1/traces", opt={"public": True})
    async def usurper() -> str:
        return "mine"

    module = SimpleNamespace(register_routes=hookimpl(lambda: [usurper, "no route"]))
    client = serve(security=KEYED, plugins=Plugins([Pack("bad", module=module), *pages().packs]))
    assert client.get("/api/v1/traces").status_code == 401
    assert client.get("/style.css").text == "style"
    assert caplog.text.count("is left out") == 2


def test_a_key_in_the_address_is_traded_for_a_session_that_other_servers_honour(serve):
    first, second = serve(security=KEYED), serve(security=KEYED)
    answer = first.get(f"/api/v1/runs?key={KEY}&limit=1")
    assert answer.headers["location"] == "/api/v1/runs?limit=1"
    session = answer.cookies[COOKIE]

    def status(client, value):
        return client.get("/api/v1/runs", headers={"cookie": f"{COOKIE}={value}"}).status_code

    assert status(second, session) == 200
    assert status(second, f"9{session}") == 401
    assert status(serve(security={"apiKey": "changed"}), session) == 401


@pytest.mark.parametrize("key", [KEYED, {"apiKeys": [{"id": "ana", "keyHash": KEY_HASH}]}])
def test_signing_out_ends_that_session_on_every_server(serve, key):
    first, second = serve(security=key), serve(security=key)
    mine, theirs = (c.post("/sign-in", data={"key": KEY}).cookies[COOKIE] for c in (first, second))

    def status(client, value):
        return client.get("/api/v1/runs", headers={"cookie": f"{COOKIE}={value}"}).status_code

    assert status(second, mine) == 200
    first.post("/sign-out")
    restarted = serve(security=key)
    assert [status(client, mine) for client in (first, second, restarted)] == [401] * 3
    assert status(restarted, theirs) == 200


def test_a_service_knows_the_name_of_the_key_behind_a_request(serve):
    @get("/who")
    async def who(runtime: NamedDependency[Runtime]) -> str:
        return (await runtime.work(current_caller)).key_name

    module = SimpleNamespace(register_routes=hookimpl(lambda: [who]))
    security = {"apiKey": "other", "apiKeys": [{"id": "ana", "keyHash": KEY_HASH}]}
    client = serve(security=security, plugins=Plugins([Pack("who", module=module)]))
    assert client.get("/who", headers=bearer("other")).text == "apiKey"
    assert client.get(f"/who?key={KEY}", follow_redirects=True).text == "ana"
