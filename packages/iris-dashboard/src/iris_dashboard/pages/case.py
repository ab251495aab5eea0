"""A trace as a case for `iris test`."""

from litestar import Response
from litestar.params import FromPath

from iris_core.suites.saving import as_yaml
from iris_server.services.saving_cases import case_of

from ..visit import TheVisit


def show(visit: TheVisit, trace_id: FromPath[str]) -> Response[bytes]:
    """Show the entry to copy or, with `download`, send a suite that holds it."""
    entry = as_yaml(case_of(visit.iris, trace_id))
    if "download" not in visit.params:
        return visit.render("case.html", trace_id=trace_id, entry=entry)
    headers = {"content-disposition": 'attachment; filename="suite.yaml"'}
    return Response(f"cases:\n{entry}".encode(), media_type="application/yaml", headers=headers)
