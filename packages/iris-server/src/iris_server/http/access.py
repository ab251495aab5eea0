"""API keys, and the cookie that a browser trades one for."""

import hashlib
import hmac
import secrets
import time
from pathlib import Path
from typing import Any, NamedTuple

from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie
from litestar.exceptions import HTTPException

from iris_core.errors import SettingsError

from ..settings.settings import SecuritySettings
from .sites import is_same_site
from .throttle import Throttle

COOKIE = "iris_session"
SESSION_SECONDS = 7 * 24 * 3600

Connection = ASGIConnection[Any, Any, Any, Any]


class _Key(NamedTuple):
    digest: bytes
    signing_secret: bytes
    expires: float

    @classmethod
    def of(cls, key: str, expires: float) -> "_Key":
        # Every server that knows the key can check its sessions, and they end with the key.
        return cls(_digest(key), hmac.digest(key.encode(), b"session", "sha256"), expires)

    def session(self, until: str) -> str:
        return f"{until}.{hmac.new(self.signing_secret, until.encode(), 'sha256').hexdigest()}"


class Access:
    """Decides who may use the server. One is shared by both ports."""

    def __init__(self, security: SecuritySettings) -> None:
        self._keys = _configured_keys(security)
        self._failures = Throttle(
            security.rate_limit.failed_sign_ins, "wrong keys", "security.rateLimit.failedSignIns"
        )

    @property
    def needs_key(self) -> bool:
        """Whether any key is set."""
        return bool(self._keys)

    def admits(self, connection: Connection) -> bool:
        """Whether the request carries a session or a key. A wrong key raises 403, or 429."""
        if not self._keys:
            return True
        scheme, _, key = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and key.strip():
            self._key_for(connection, key)
            return True
        return self._has_session(connection)

    def sign_in(self, connection: Connection, key: str) -> Cookie:
        """Trade a key for a session cookie. A wrong key raises 403, or 429."""
        session = self._key_for(connection, key).session(str(int(time.time()) + SESSION_SECONDS))
        return _cookie(connection, session, SESSION_SECONDS)

    def sign_out(self, connection: Connection) -> Cookie:
        """Return the cookie that makes a browser drop its session."""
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

    def _has_session(self, connection: Connection) -> bool:
        session = connection.cookies.get(COOKIE, "")
        until = session.partition(".")[0]
        if not (session.isascii() and until.isdigit() and len(until) < 20):
            return False
        # Browsers send the cookie from other ports of the same host too.
        origin = connection.headers.get("origin")
        if origin and not is_same_site(origin, connection.headers.get("host", "")):
            return False
        return time.time() < int(until) and any(
            hmac.compare_digest(key.session(until), session) for key in self._live_keys()
        )


def client_address(connection: Connection) -> str:
    """Return the address that limits are counted by."""
    return connection.client.host if connection.client else ""


def _cookie(connection: Connection, value: str, seconds: int) -> Cookie:
    is_https = connection.scope["scheme"] == "https"
    return Cookie(COOKIE, value=value, max_age=seconds, httponly=True, secure=is_https)


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()


def _configured_keys(security: SecuritySettings) -> list[_Key]:
    never = float("inf")
    keys = []
    if security.api_key and (written := security.api_key.get_secret_value().strip()):
        keys.append(_Key.of(_sendable(written, "security.apiKey"), never))
    if security.api_key_file:
        keys.append(_Key.of(_read_key(security.api_key_file), never))
    for named in security.api_keys:
        expires = named.expires_at.timestamp() if named.expires_at else never
        if named.key_file:
            keys.append(_Key.of(_read_key(named.key_file), expires))
        elif named.key_hash:
            # Whoever reads the hash must not be able to sign a session with it.
            keys.append(_Key(bytes.fromhex(named.key_hash), secrets.token_bytes(32), expires))
    return keys


def _read_key(path: Path) -> str:
    try:
        key = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise SettingsError(f"{path}: the API key cannot be read: {error.strerror}") from None
    return _sendable(key, str(path))


def _sendable(key: str, where: str) -> str:
    if not (key and key.isascii() and key.isprintable()):
        raise SettingsError(f"{where}: an API key is one line of ASCII text (not UTF-16)")
    return key
