"""API keys, and the cookie that a browser trades one for."""

import hashlib
import hmac
import secrets
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import anyio.to_thread
from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie
from litestar.exceptions import HTTPException

from iris_core.errors import SettingsError
from iris_core.settings.settings import read_typed_file

from ..services.caller import Caller
from ..services.iris import Iris
from ..settings.settings import SecuritySettings
from .sites import is_same_site
from .throttle import Throttle

COOKIE = "iris_session"
SESSION_SECONDS = 7 * 24 * 3600

Connection = ASGIConnection[Any, Any, Any, Any]


class _Key(NamedTuple):
    digest: bytes
    caller: Caller
    expires: float = float("inf")

    def session(self, token: str) -> str:
        """What is stored of a session. It depends on the key, so it ends with the key."""
        return hmac.new(self.digest, _digest(token), "sha256").hexdigest()


class Access:
    """Decides who may use the server. One is shared by both ports."""

    def __init__(self, iris: Iris) -> None:
        security = iris.server.security
        self._iris = iris
        self._keys = _configured_keys(security)
        self._failures = Throttle(
            security.rate_limit.failed_sign_ins, "wrong keys", "security.rateLimit.failedSignIns"
        )

    @property
    def needs_key(self) -> bool:
        """Whether any key is set."""
        return bool(self._keys)

    async def caller(self, connection: Connection) -> Caller | None:
        """Return whose key or session the request carries. A wrong key raises 403, or 429."""
        if not self._keys:
            return Caller()
        scheme, _, key = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and key.strip():
            return self._key_for(connection, key).caller
        # Browsers send the cookie from other ports of the same host too.
        origin = connection.headers.get("origin")
        if origin and not is_same_site(origin, connection.headers.get("host", "")):
            return None
        sessions = self._sessions(connection)
        return await anyio.to_thread.run_sync(self._signed_in, sessions) if sessions else None

    def sign_in(self, connection: Connection, key: str) -> Cookie:
        """Trade a key for a session cookie. A wrong key raises 403, or 429."""
        token = secrets.token_urlsafe()
        found = self._key_for(connection, key)
        if not found.caller.may(["read"]):
            raise HTTPException(found.caller.refusal(), status_code=403)
        session = found.session(token)
        until = datetime.now(UTC) + timedelta(seconds=SESSION_SECONDS)
        with self._iris.store.writing() as db:
            db.sessions.end(self._sessions(connection))  # The browser is about to lose its cookie.
            db.sessions.begin(session, until)
        return _cookie(connection, token, SESSION_SECONDS)

    def sign_out(self, connection: Connection) -> Cookie:
        """End the session on every server, and return the cookie that makes a browser drop it."""
        if sessions := self._sessions(connection):
            self._iris.store.write(lambda db: db.sessions.end(sessions))
        return _cookie(connection, "", 0)

    def _live_keys(self) -> list[_Key]:
        return [key for key in self._keys if time.time() < key.expires]

    def _key_for(self, connection: Connection, offered: str) -> _Key:
        client = client_address(connection)
        self._failures.check(client)
        digest = _digest(offered.strip())
        matches = [key for key in self._live_keys() if hmac.compare_digest(key.digest, digest)]
        if not matches:
            self._failures.count(client)
            raise HTTPException("the API key is wrong or has expired", status_code=403)
        return matches[0]

    def _sessions(self, connection: Connection) -> dict[str, Caller]:
        """Return what the request's cookie would be stored as, under each key."""
        token = connection.cookies.get(COOKIE)
        keys = reversed(self._live_keys()) if token else ()
        return {key.session(token or ""): key.caller for key in keys}

    def _signed_in(self, sessions: dict[str, Caller]) -> Caller | None:
        with self._iris.store.reading() as db:
            return sessions.get(db.sessions.live(sessions) or "")


def client_address(connection: Connection) -> str:
    """Return the address that limits are counted by."""
    return connection.client.host if connection.client else ""


def _cookie(connection: Connection, value: str, seconds: int) -> Cookie:
    is_https = connection.scope["scheme"] == "https"
    return Cookie(COOKIE, value=value, max_age=seconds, httponly=True, secure=is_https)


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def _configured_keys(security: SecuritySettings) -> list[_Key]:
    keys = []
    if security.api_key and (written := security.api_key.get_secret_value().strip()):
        keys.append(_Key(_digest(_sendable(written, "security.apiKey")), Caller("apiKey")))
    if security.api_key_file:
        keys.append(_Key(_digest(_read_key(security.api_key_file)), Caller("apiKeyFile")))
    for named in security.api_keys:
        file, expiry = named.key_file, named.expires_at
        digest = _digest(_read_key(file)) if file else bytes.fromhex(named.key_hash or "")
        keys.append(
            _Key(
                digest, Caller(named.id, named.role), expiry.timestamp() if expiry else float("inf")
            )
        )
    return keys


def _read_key(path: Path) -> str:
    try:
        key = read_typed_file(path).strip()
    except OSError as error:
        raise SettingsError(f"{path}: the API key cannot be read: {error.strerror}") from None
    return _sendable(key, str(path))


def _sendable(key: str, where: str) -> str:
    if not (key and key.isascii() and key.isprintable()):
        raise SettingsError(f"{where}: an API key is one line of ASCII text")
    return key
