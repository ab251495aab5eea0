"""Which Host and Origin headers are accepted, so that a web page cannot use a local server."""

import ipaddress
import re
import socket
from collections.abc import Iterable

from ..settings.settings import SecuritySettings

_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+?)\.?)(?::\d{1,5})?")


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach a name or address."""
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


class Sites:
    """The names of one port, and the other sites that may call it."""

    def __init__(self, bound_to: str, security: SecuritySettings) -> None:
        self._is_local = is_loopback(bound_to)
        own = [] if self._is_local else [bound_to, socket.gethostname()]
        self._hosts = _any_of([*own, *security.allowed_hosts])
        self._origins = _any_of(origin.rstrip("/") for origin in security.allowed_origins)

    def is_own_host(self, header: str) -> bool:
        """Whether a Host header names this server. Any port will do, since ports get mapped."""
        if not (match := _HOST.fullmatch(header.lower())):
            return False
        host = match["v6"] or match["name"]
        # Rebinding needs a name, so an address is safe where other machines may call.
        if is_loopback(host) or (not self._is_local and _address(host)):
            return True
        return bool(self._hosts.fullmatch(host) or self._hosts.fullmatch(match[0]))

    def is_allowed_origin(self, origin: str) -> bool:
        """Whether another site's pages may call this server."""
        return bool(self._origins.fullmatch(origin))


def is_same_site(origin: str, host: str) -> bool:
    """Whether a page of this very server sent the request."""
    return origin.lower() in (f"http://{host.lower()}", f"https://{host.lower()}")


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    choices = [
        ".*" if p == "*" else re.escape(p).replace(r":\*", r"(?::\d+)?").replace(r"\*", r"[\w.-]+")
        for p in patterns
    ]
    return re.compile("|".join(choices) or "(?!)", re.IGNORECASE)
