"""A trace as a case for `iris test`."""

from litestar import Response

from iris_core.suites.saving import as_yaml
from iris_server.services.saving_cases import case_of

from ..visit import Visit


def show(visit: Visit) -> Response[bytes]:
    """Show the entry to copy or, with `download`, send a suite that holds it."""
    trace_id = visit.request.path_params["trace_id"]
    entry = as_yaml(case_of(visit.iris, trace_id))
    if "download" not in visit.params:
        return visit.render("case.html", trace_id=trace_id, entry=entry)
    headers = {"content-disposition": 'attachment; filename="suite.yaml"'}
    return Response(f"cases:\n{entry}".encode(), media_type="application/yaml", headers=headers)
