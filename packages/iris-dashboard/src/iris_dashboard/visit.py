"""One request for a page: what it asks for, and the ways to answer it."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from litestar import Request, Response
from litestar.datastructures import Cookie
from litestar.di import NamedDependency
from pydantic import BaseModel, ValidationError

from iris_core.errors import IrisError
from iris_core.judging.masking import mask_text
from iris_core.model.validation import explain
from iris_server.http.access import Access
from iris_server.services.caller import current_caller
from iris_server.services.errors import StorageError
from iris_server.services.failures import open_failures
from iris_server.services.runtime import Runtime
from iris_server.store.periods import Period
from iris_server.store.queries import Page

from .formats import link
from .templating import TEMPLATES

M = TypeVar("M", bound=BaseModel)

RANGES = {"24h": 1, "7d": 7, "30d": 30, "90d": 90}
"""The periods on offer, in days."""

_NOTICES = {
    "resolved": "Marked as resolved.",
    "false_alarm": "Marked as a false alarm.",
    "open": "Reopened.",
    "changed": "A trace changed after you saw it, so its finding was left as it is.",
    "accepted": "Findings like it are accepted from now on.",
    "revoked": "The acceptance was revoked.",
    "edited": "The rule was changed.",
    "trace_deleted": "The trace was deleted.",
    "stop_deleted": "The stopped call was deleted.",
    "run_deleted": "The run was deleted.",
    "deployed": "The rule is deployed. It judges every trace from now on.",
    "enabled": "The rule is enabled.",
    "disabled": "The rule is disabled.",
    "rule_deleted": "The rule was deleted.",
}
# Browsers drop tabs and line breaks, and take a backslash for a slash.
_LOCAL_ADDRESS = re.compile(r"/(?![/\\])[!-~]*")
_MOST_DIGITS = 9


class Visit:
    """`params` is the query and `form` the body. An empty parameter counts as absent."""

    def __init__(
        self, request: Request[Any, Any, Any], runtime: Runtime, access: Access, body: bytes
    ) -> None:
        self.request = request
        self.iris = runtime.iris
        self.access = access
        self.is_demo = runtime.mode == "demo"
        self.path: str = request.scope["path"]
        self.params = dict(_fields(request.scope["query_string"]))
        self.is_admin = current_caller().role == "admin"
        if not self.is_admin:
            self.params.pop("reveal", None)
        self.event = self.params.pop("notice", "")
        self.notice = _NOTICES.get(self.event)
        self.undo = self.params.pop("undo", None)
        self.fields = _fields(body)
        self.form = dict(self.fields)
        self._masked: dict[str, str] = {}

    @property
    def theme(self) -> str:
        """The theme that the reader chose, or `system`."""
        chosen = self.request.cookies.get("iris_theme")
        return chosen if chosen in ("light", "dark") else "system"

    @cached_property
    def open_failures(self) -> int:
        """The count beside Failures, which must not keep an error page from showing."""
        with suppress(StorageError):
            return open_failures(self.iris)
        return 0

    @cached_property
    def period(self) -> Period:
        """The stretch of time asked for, which is the same on every page."""
        if days := RANGES.get(self.choice("range", "all", *RANGES)):
            return Period.around((now := datetime.now(UTC)) - timedelta(days=days), now)
        typed = [self.params.get("since"), self.params.get("until")]
        since, until = checked(Page, since=typed[0]).since, checked(Page, until=typed[1]).until
        if since and until and since > until:
            since, until = checked(Page, since=typed[1]).since, checked(Page, until=typed[0]).until
        return Period.around(since, until)

    def choice(self, name: str, *choices: str) -> str:
        """Return a parameter that is one of `choices`, by default the first."""
        if (chosen := self.params.get(name, choices[0])) not in choices:
            raise IrisError(f"{name}: should be one of {', '.join(choices)}")
        return chosen

    def number(self, name: str, default: int = 1) -> int:
        """Return a parameter that counts from 1."""
        if (written := self.params.get(name)) is None:
            return default
        if not (written.isdecimal() and len(written) <= _MOST_DIGITS and int(written)):
            raise IrisError(f"{name}: should be a whole number, 1 or more")
        return int(written)

    def query(self, model: type[M], size: int, **filters: Any) -> M:
        """Return a query for the period and page asked for."""
        offset = (self.number("page") - 1) * size
        return checked(model, **vars(self.period), limit=size, offset=offset, **filters)

    def url(self, **changes: Any) -> str:
        """Return this page's address with other parameters. None removes one."""
        return link(self.path, **(self.params | changes))

    def filtered(self, **changes: Any) -> str:
        """Return the address of the first page under other filters."""
        return self.url(page=None, **changes)

    def elsewhere(self, path: str, **params: Any) -> str:
        """Return the address of another page, for the same period."""
        period = {key: self.params.get(key) for key in ("range", "since", "until")}
        return link(path, **(period | params))

    def masked(self, name: str) -> str:
        """Return a short text, such as an agent's name, without the secrets in it."""
        if name not in self._masked:
            self._masked[name] = mask_text(name, self.iris.evaluator.maskers)
        return self._masked[name]

    def render(self, template: str, status: int = 200, /, **values: Any) -> Response[bytes]:
        """Answer with a page."""
        page = TEMPLATES.get_template(template).render(visit=self, **values)
        return Response(page.encode(), status_code=status, media_type="text/html")

    def redirect(self, to: str, *cookies: Cookie, **params: Any) -> Response[bytes]:
        """Send the browser to a page of this site, or home if `to` is none."""
        to = to if _LOCAL_ADDRESS.fullmatch(to) else "/"
        to, sign, place = to.partition("#")
        to += link("", **params).replace("?", "&" if "?" in to else "?") + sign + place
        return Response(b"", status_code=303, headers={"location": to}, cookies=cookies)


TheVisit = NamedDependency[Visit]


def checked(model: type[M], /, **fields: Any) -> M:
    """Validate what a reader typed, or raise `IrisError`. None counts as absent."""
    try:
        return model.model_validate({k: value for k, value in fields.items() if value is not None})
    except ValidationError as error:
        raise IrisError(explain(error, model)) from None


def _fields(encoded: bytes) -> list[tuple[str, str]]:
    return parse_qsl(encoded.decode(errors="replace"))
