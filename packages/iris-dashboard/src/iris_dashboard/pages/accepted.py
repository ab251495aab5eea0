"""Accept findings like a false alarm, and list or revoke what is accepted."""

from litestar import Response

from iris_server.services import acceptances

from ..visit import TheVisit, checked


def offer(visit: TheVisit) -> Response[bytes]:
    """Show the ways to accept a finding, each with what it would cover."""
    finding, offers = acceptances.offers(visit.iris, visit.params.get("finding", ""))
    return visit.render("accept.html", finding=finding, offers=offers)


def accept(visit: TheVisit) -> Response[bytes]:
    """Put the chosen acceptance in force."""
    acceptances.accept(visit.iris, checked(acceptances.AcceptRequest, **visit.form))
    return visit.redirect("/", notice="accepted")


def listing(visit: TheVisit) -> Response[bytes]:
    """List the deployed acceptances, and those of the settings."""
    deployed = visit.iris.rules.read().acceptances
    toml, written = acceptances.as_toml(deployed), visit.iris.settings.accept
    return visit.render("accepted.html", deployed=deployed, written=written, toml=toml)


def revoke(visit: TheVisit) -> Response[bytes]:
    """Let such findings decide again."""
    acceptances.revoke(visit.iris, visit.form.get("id", ""))
    return visit.redirect("/rules/accepted", notice="revoked")
