"""An alert, and how each kind of receiver is told of it."""

import re
from datetime import datetime
from typing import Any, Literal

from iris_core.model.base import Wire
from iris_core.model.vocabulary import Severity

from .settings import Event, Format

_LONGEST = 500
# Wherever a chat could make a mention or a link of it: schemes, hosts, addresses and markup.
_LIVE = re.compile(r"@|:(?=//)|(?<=\w)\.(?=[^\W\d]{2})|(?<=\d)\.(?=\d+\.\d+\.\d)|(?<=\])\(")
_INERT = str.maketrans({"<": "‹", ">": "›", "`": "'"})
_TITLES = {
    "failure": "A run failed",
    "new_kind": "A new kind of failure",
    "guard_stop": "The guard stopped a call",
    "pass_rate_fall": "The pass rate fell",
    "cost_rise": "The cost rose",
    "test": "A test",
}


class Alert(Wire):
    """What happened. Its texts are masked. `page` is the part of the dashboard that shows it."""

    event: Event | Literal["test"]
    at: datetime
    agent: str
    reason: str
    page: str
    rule: str | None = None
    severity: Severity | None = None
    trace_id: str | None = None
    first_of_kind: bool | None = None


def message(alert: Alert, count: int, dashboard: str, form: Format) -> dict[str, Any]:
    """Return the body to post for `count` events like this one."""
    link, reason = dashboard.rstrip("/") + alert.page, inert(alert.reason)
    title = _TITLES["new_kind" if alert.first_of_kind and alert.event == "failure" else alert.event]
    title = f"Iris: {title}" + (f", and {count - 1:,} more like it" if count > 1 else "")
    facts = inert(" · ".join(filter(None, (alert.agent, alert.rule, alert.severity))))
    if form == "slack":
        quoted = f"{reason}\n{facts}".replace("&", "&amp;")
        parts = [("mrkdwn", f"*{title}*"), ("plain_text", quoted), ("mrkdwn", f"<{link}|Evidence>")]
        blocks = [{"type": "section", "text": {"type": kind, "text": text}} for kind, text in parts]
        return {"text": title, "blocks": blocks, "unfurl_links": False}
    if form == "discord":
        content = f"**{title}**\n```\n{reason}\n{facts}\n```\n<{link}>"
        return {"content": content, "allowed_mentions": {"parse": []}}
    wire = alert.to_wire()
    data = {key: value for key, value in wire.items() if key not in ("event", "at", "page")}
    said = {"title": title, "reason": reason, "count": count, "url": link}
    return {"type": f"iris.{alert.event}", "timestamp": wire["at"], "data": data | said}


def inert(text: str) -> str:
    """Return text from a trace on one line, in a form that can neither mention nor link."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))[:_LONGEST]
    return _LIVE.sub(lambda live: "(at)" if live[0] == "@" else f"[{live[0]}]", line).translate(
        _INERT
    )
