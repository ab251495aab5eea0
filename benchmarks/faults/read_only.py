"""The home cannot be written. Root ignores permissions, so it runs Iris as an ordinary user."""

import os
from collections.abc import Iterator

from ..harness import HEALTH, TRACES, Home, Row, fresh_home, working
from .audit import audit, is_refusal
from .full_disk import RULES, rule
from .writers import ids_answered, ids_printed, new_lines, new_traces


def _permit(home: Home, *, writing: bool) -> None:
    for file in home.path.iterdir():
        file.chmod(0o600 if writing else 0o400)
    home.path.chmod(0o700 if writing else 0o500)


def measure() -> Iterator[Row]:
    with fresh_home() as home:
        if os.geteuid() == 0:
            home.wrapper = working("unshare", "--map-user=1000", "--map-group=1000")
        earlier = ids_printed(home.run("ingest", stdin=new_lines(100)).stdout)
        before = home.database.read_bytes()
        _permit(home, writing=False)
        server = home.serve()
        refused = server.ask(TRACES, new_traces())
        checks = {
            "`ingest` names the cause": is_refusal(
                home.run("ingest", stdin=new_lines()), "permissions"
            ),
            "the API names the cause": refused.status == 503 and b"permissions" in refused.body,
            "a deploy names the cause": b"Permission denied" in server.ask(RULES, rule("a")).body,
            "health is 503": server.ask(HEALTH).status == 503,
            "`check` works": home.run("check", stdin=new_lines()).returncode == 0,
            "the file is untouched": home.database.read_bytes() == before,
        }
        _permit(home, writing=True)
        later = ids_answered(server.ask(TRACES, new_traces()))
        checks["it writes again"] = bool(later)
        server.stop()
        found = audit(home, earlier + later)
    yield Row.of_checks("A read-only home", found, found.is_clean, checks)
