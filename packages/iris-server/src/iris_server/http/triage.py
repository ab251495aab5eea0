"""The routes by which people say what they make of findings."""

from litestar import delete, get, patch, post
from litestar.params import FromPath, JSONBody
from pydantic import Field

from iris_core.model.acceptance import Acceptance
from iris_core.model.base import Strict, Wire
from iris_core.model.fields import String

from ..services import acceptances
from ..services.errors import NotFoundError
from ..services.findings import find_findings, mark_findings
from ..store.queries import FindingQuery, Triage
from ..store.records import StoredFinding
from .binding import Query, TheIris, shown
from .guard import READ

_NO_FINDING = {"refusals": {404: "No finding has this id."}}


class Mark(Strict):
    status: Triage


class FindingList(Wire):
    findings: list[StoredFinding]


class AcceptanceList(Wire):
    acceptances: list[Acceptance]


class OfferList(Wire):
    offers: list[acceptances.Offer]


class OffersQuery(Strict):
    finding: String = Field(description="A finding's id.")


@get("/findings", opt=READ, sync_to_thread=True)
def get_findings(iris: TheIris, asked: Query[FindingQuery]) -> FindingList:
    """List findings with their marks, the worst first and then the newest."""
    return shown(iris, FindingList(findings=find_findings(iris, asked)))


@patch("/findings/{finding_id:path}", status_code=204, sync_to_thread=True)
def mark_finding(iris: TheIris, finding_id: FromPath[str], data: JSONBody[Mark]) -> None:
    """Mark a finding as resolved or a false alarm, or open it again."""
    if not mark_findings(iris, [finding_id], data.status):
        raise NotFoundError("No finding has this id. Its trace may have changed.")


@get("/acceptances", opt=READ, sync_to_thread=True)
def get_acceptances(iris: TheIris) -> AcceptanceList:
    """List the acceptances that are deployed."""
    return shown(iris, AcceptanceList(acceptances=list(iris.rules.read().acceptances)))


@post("/acceptances/preview", status_code=200, opt=_NO_FINDING, sync_to_thread=True)
def preview_acceptances(iris: TheIris, data: JSONBody[OffersQuery]) -> OfferList:
    """List the ways to accept a finding, each with the open failures that it would cover."""
    return OfferList(offers=acceptances.offers(iris, data.finding)[1])


@post("/acceptances", opt=_NO_FINDING, sync_to_thread=True)
def accept(iris: TheIris, data: JSONBody[acceptances.AcceptRequest]) -> acceptances.Offer:
    """Accept findings like one. They are still recorded, and decide nothing."""
    return acceptances.accept(iris, data)


@delete("/acceptances/{acceptance_id:path}", sync_to_thread=True)
def revoke(iris: TheIris, acceptance_id: FromPath[str]) -> None:
    """Revoke an acceptance."""
    acceptances.revoke(iris, acceptance_id)


HANDLERS = (get_findings, mark_finding, get_acceptances, preview_acceptances, accept, revoke)
