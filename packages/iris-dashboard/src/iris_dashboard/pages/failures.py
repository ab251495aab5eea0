"""Failures: what went wrong, the worst first."""

from typing import NamedTuple
from urllib.parse import parse_qsl

from litestar import Response

from iris_core.model.base import Wire
from iris_core.model.vocabulary import Severity
from iris_server.services.browsing import last_writes, names, traces_by_id
from iris_server.services.failures import find_failures
from iris_server.services.findings import find_findings, mark_findings
from iris_server.store.queries import FindingQuery, Triage
from iris_server.store.records import Judged, StoredFinding, trace_of

from .. import charts, formats
from ..evidence.marks import Marks
from ..evidence.masking import Excerpt
from ..evidence.places import Places
from ..visit import TheVisit, Visit, checked

_PAGE = 25
_FILTERS = {"status": "status", "rule": "rule", "agent": "agent_name", "run": "run"}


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
    stamp, query = _stamp(visit), _query(visit)
    failures = find_failures(visit.iris, query)
    if query.offset and not failures.page:  # The last page has been cleared.
        visit.params["page"] = str(max(failures.counts[query.status] - 1, 0) // _PAGE + 1)
        failures = find_failures(visit.iris, query := _query(visit))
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
    onward = _next_failure(visit, shown) if "list" in visit.form else visit.form.get("next", "/")
    marked = mark_findings(visit.iris, marking.finding, marking.status)
    notice = marking.status if marked == shown else "changed"
    undo = None if marking.status == "open" else " ".join(marked)
    return visit.redirect(onward, notice=notice, undo=undo)


def _query(visit: Visit) -> FindingQuery:
    filters = {field: visit.params.get(name) for name, field in _FILTERS.items()}
    return visit.query(FindingQuery, _PAGE, **filters)


def _next_failure(visit: Visit, marked: list[str]) -> str:
    """Return the address of what follows these findings in the list that the reader came from."""
    back = visit.form["list"].partition("?")[2]
    visit.params = dict(parse_qsl(back)) | {"status": "open"}
    query = _query(visit)
    nearby = {"leading": query.rule is None, "limit": 2 * _PAGE}
    listed = find_findings(visit.iris, query.model_copy(update=nearby))
    own = {trace_of(finding_id) for finding_id in marked}
    at = next((at for at, finding in enumerate(listed) if finding.trace_id in own), 0)
    following = next((f for f in (*listed[at:], *listed[:at]) if f.trace_id not in own), None)
    if following is None:
        return f"/?{back}" if back else "/"
    judged = traces_by_id(visit.iris, [following.trace_id])[following.trace_id]
    return _row(visit, following, judged).address


def _stamp(visit: Visit) -> str:
    return "-".join(map(str, [*last_writes(visit.iris), visit.open_failures]))


def _row(visit: Visit, finding: StoredFinding, judged: Judged) -> _Row:
    places, marks = Places(visit.iris, judged), Marks(judged.evaluation).of_rule(finding.rule)
    lead = marks[0] if marks else None
    # A figure such as the cost is in the message already.
    if (
        lead
        and not isinstance(places.masking.document.get(lead.span.pointer[1:]), float)
        and (excerpt := places.excerpt(lead))
    ):
        return _Row(finding, places.landing(marks), places.name(lead), excerpt)
    request = places.masking.opening("input")
    opening = Excerpt(request, "", "") if request else None
    return _Row(finding, places.address(None), "Request", opening)
