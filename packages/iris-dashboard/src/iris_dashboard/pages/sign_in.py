"""Trade the API key for a session cookie."""

from litestar import Response
from litestar.exceptions import HTTPException

from ..visit import TheVisit

_THROTTLED = 429


def form(visit: TheVisit) -> Response[bytes]:
    """Ask for the key, if there is one."""
    if not visit.access.needs_key:
        return visit.redirect("/")
    return visit.render("sign_in.html", problem=None)


def submit(visit: TheVisit) -> Response[bytes]:
    """Sign in, and go on to the page that was asked for."""
    try:
        cookie = visit.access.sign_in(visit.request, visit.form.get("key", ""))
    except HTTPException as error:
        problem = "That key is wrong, has expired, or may only send traces."
        if error.status_code == _THROTTLED:
            problem = "Too many wrong keys. Wait a minute, then try again."
        return visit.render("sign_in.html", error.status_code, problem=problem)
    return visit.redirect(visit.params.get("next", "/"), cookie)


def sign_out(visit: TheVisit) -> Response[bytes]:
    """End this browser's session."""
    return visit.redirect("/sign-in", visit.access.sign_out(visit.request))
