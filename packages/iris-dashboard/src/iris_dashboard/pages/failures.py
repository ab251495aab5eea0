"""Failures: what went wrong, the worst first."""

from typing import NamedTuple

from litestar import Response

from iris_core.model.base import Wire
from iris_core.model.vocabulary import Severity
from iris_server.services.browsing import last_writes, names
from iris_server.services.failures import find_failures
from iris_server.services.findings import mark_findings
from iris_server.store.queries import FindingQuery, Triage
from iris_server.store.records import Judged, StoredFinding

from .. import charts, formats
from ..evidence.marks import Marks
from ..evidence.masking import Excerpt
from ..evidence.places import Places
from ..visit import TheVisit, Visit, checked

_PAGE = 25


class _Row(NamedTuple):
    finding: StoredFinding
    address: str
    place: str
    excerpt: Excerpt | None


class _Marking(Wire):
    status: Triage
    finding: list[str]


def listing(visit: TheVisit) -> Response[bytes]:
    """Show a page of failures, beside their groups."""
    params, stamp = visit.params, _stamp(visit)
    query = visit.query(
        FindingQuery,
        _PAGE,
        status=params.get("status"),
        rule=params.get("rule"),
        agent_name=params.get("agent"),
        run=params.get("run"),
    )
    failures = find_failures(visit.iris, query)
    series = [
        charts.Series(severity.value.capitalize(), severity.value, failures.trend[severity])
        for severity in reversed(Severity)
        if severity in failures.trend
    ]
    return visit.render(
        "failures.html",
        query=query,
        failures=failures,
        rows=[_row(visit, *found) for found in failures.page],
        chart=charts.stacked(failures.axis, series, formats.compact),
        names=names(visit.iris),
        stamp=stamp,
    )


def changes(visit: TheVisit) -> Response[str]:
    """Answer with a text that changes when the list may have. Open pages poll it."""
    return Response(_stamp(visit), media_type="text/plain")


def mark(visit: TheVisit) -> Response[bytes]:
    """Resolve findings, call them false alarms, or open them again."""
    shown = [value for name, value in visit.fields if name == "finding"]
    marking = checked(_Marking, status=visit.form.get("status"), finding=shown)
    marked = mark_findings(visit.iris, marking.finding, marking.status)
    notice = marking.status if marked == shown else "changed"
    undo = None if marking.status == "open" else " ".join(marked)
    return visit.redirect(visit.form.get("next", "/"), notice=notice, undo=undo)


def _stamp(visit: Visit) -> str:
    return "-".join(map(str, [*last_writes(visit.iris), visit.open_failures]))


def _row(visit: Visit, finding: StoredFinding, judged: Judged) -> _Row:
    places, marks = Places(visit.iris, judged), Marks(judged.evaluation)
    lead = marks.lead(finding.rule)
    # A figure such as the cost is in the message already.
    if (
        lead
        and not isinstance(places.masking.document.get(lead.span.pointer[1:]), float)
        and (excerpt := places.excerpt(lead))
    ):
        return _Row(finding, places.address(lead), places.name(lead), excerpt)
    request = places.masking.opening("input")
    opening = Excerpt(request, "", "") if request else None
    return _Row(finding, places.address(None), "Request", opening)
