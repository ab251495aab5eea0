"""Read the resources that the catalog lists."""

from iris_core.version import VERSION

from ..services.audit import audit_log
from ..services.errors import NotFoundError
from ..services.evaluations import get_evaluation
from ..services.rule_catalog import measured_rules
from ..services.runtime import Runtime
from ..services.traces import get_summary, get_trace
from .capabilities import capabilities
from .stored import stored_evaluation, trace_detail, with_fenced
from .tool import Reply

_AUDIT_ENTRIES = 30


def read_resource(runtime: Runtime, uri: str) -> Reply:
    """Return the document at `uri`, or raise `NotFoundError`."""
    iris = runtime.iris
    match uri.split("/"):
        case ["iris:", "", "capabilities"]:
            return capabilities(runtime).to_wire()
        case ["iris:", "", "proof"]:
            proofs = {name: proof.to_wire() for name, proof in measured_rules(iris).items()}
            return {"version": VERSION, "rules": proofs}
        case ["iris:", "", "dashboard", "summary"]:
            return with_fenced(iris, get_summary(iris).to_wire(), "top_agents")
        case ["iris:", "", "audit"]:
            entries = [entry.to_wire() for entry in audit_log(iris, _AUDIT_ENTRIES)]
            return with_fenced(iris, {"entries": entries}, "entries")
        case ["iris:", "", "traces", trace_id]:
            return trace_detail(iris, get_trace(iris, trace_id))
        case ["iris:", "", "evaluations", evaluation_id]:
            return stored_evaluation(iris, get_evaluation(iris, evaluation_id))
    raise NotFoundError("there is no such resource. resources/list names them.")
