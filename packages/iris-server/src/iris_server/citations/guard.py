"""Which hosts and addresses a citation may lead to. Pure: nothing is resolved or contacted."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, ip_address, ip_network

from .sources import UnresolvedError

# `is_global` passes some of these, depending on Python's version.
_CLOSED = [
    ip_network(network)
    for network in (
        "168.63.129.16/32",  # Azure's host agent
        "192.0.0.0/24",
        "192.88.99.0/24",
        "224.0.0.0/4",
        "2001::/23",  # Teredo, which wraps an IPv4 address
        "2002::/16",  # 6to4, likewise
        "3fff::/20",
    )
]
# Mapped, NAT64, multicast and local IPv6 addresses all lie outside it.
_GLOBAL_UNICAST = ip_network("2000::/3")
_INTERNAL = "localhost local localdomain internal intranet lan home corp private arpa onion".split()
_PUBLIC_NAME = re.compile(r"(?:[a-z0-9_-]+\.)+[a-z][a-z0-9-]*")


def is_public(address: str) -> bool:
    """Whether an IP address, in its usual spelling, belongs to the open internet."""
    try:
        ip = ip_address(address)
    except ValueError:
        return False
    is_routed = isinstance(ip, IPv4Address) or (ip in _GLOBAL_UNICAST and not ip.scope_id)
    return is_routed and ip.is_global and not any(ip in network for network in _CLOSED)


def is_allowed(name: str, allow_lists: Sequence[Sequence[str]]) -> bool:
    """Whether a name is within a domain of every list. An empty list allows all."""
    return all(_is_within(name, domains) for domains in allow_lists if domains)


def check_host(host: str, allow_lists: Sequence[Sequence[str]]) -> None:
    """Raise `UnresolvedError` unless an ASCII host looks public and is on every list."""
    name = host.lower().removesuffix(".")
    # A last label that starts with a digit is an address in disguise: 2130706433, 0x7f.1.
    is_name = _PUBLIC_NAME.fullmatch(name) and not _is_within(name, _INTERNAL)
    if not is_name and not is_public(name):
        raise UnresolvedError("ssrf", "The host is not on the public internet.")
    if not is_allowed(name, allow_lists):
        raise UnresolvedError("not_allowed_domain", f"{name} is not among the allowed domains.")


def check_addresses(addresses: Sequence[str]) -> None:
    """Raise `UnresolvedError` unless all that a name resolved to is public."""
    if not all(map(is_public, addresses)):
        raise UnresolvedError("ssrf", "The host resolves to an address that is not public.")


def _is_within(name: str, domains: Sequence[str]) -> bool:
    return any(name == domain or name.endswith(f".{domain}") for domain in domains)
