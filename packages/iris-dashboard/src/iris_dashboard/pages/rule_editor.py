"""Write a custom rule, try it on stored traces, and deploy it."""

from typing import Any

from litestar import Response

from iris_core.errors import IrisError
from iris_core.judging.masking import MASK
from iris_core.rules.custom.deployed import DeployedRule
from iris_server.services.browsing import traces_by_id
from iris_server.services.errors import DuplicateRuleError, NotFoundError, StorageError
from iris_server.services.preview import PreviewRequest, preview_rule, result_on
from iris_server.services.rules import (
    EDITED_MEANWHILE,
    DeployRequest,
    deploy_rule,
    deployed_rules,
    edit_rule,
)
from iris_server.store.records import Judged

from ..evidence.marks import Marks
from ..evidence.places import Places
from ..visit import TheVisit, Visit, checked
from .rule_form import BLANK, KINDS, definition_of, edited, form_of

# The newest traces are tried whatever their age: an imported log can be months old.
_ANY_AGE_DAYS = 36_500
_LONGEST_KEYWORD = 80


def start(visit: TheVisit) -> Response[bytes]:
    """Show the form: blank, filled from the evidence in `trace`, or with the rule `edit`."""
    if rule := _being_edited(visit):
        return _editor(visit, form_of(rule))
    source = _source(visit)
    return _editor(visit, BLANK | (_suggested(visit, source) if source else {}))


def submit(visit: TheVisit) -> Response[bytes]:
    """Preview the rule or, if that button was pressed, deploy it."""
    form, rule = visit.form, _being_edited(visit)
    try:
        fields: dict[str, Any] = (
            edited(rule, form)
            if rule
            else {"description": form.get("description"), "definition": definition_of(form)}
        )
        if form.get("action") != "deploy":
            return _editor(visit, form, **_previewed(visit, fields["definition"]))
        request = checked(
            DeployRequest,
            name=form.get("name", "").strip() or None,
            severity=form.get("severity"),
            source_moment_id=visit.params.get("trace"),
            # The box counts only for the name that it was offered for.
            replace=form.get("replace") == form.get("name", "").strip(),
            **fields,
        )
        if rule is None:
            deploy_rule(visit.iris, request)
        elif form.get("version") == str(rule.version):
            edit_rule(visit.iris, rule, request)
        else:
            raise IrisError(EDITED_MEANWHILE)
    except StorageError:
        raise
    except DuplicateRuleError:
        problem = "A deployed rule has this name. Choose another, or tick the box to replace it."
        return _editor(visit, form, 409, problem=problem, is_duplicate=True)
    except IrisError as error:
        return _editor(visit, form, 422, problem=str(error).removeprefix("config: "))
    return visit.redirect("/rules", notice="edited" if rule else "deployed")


def _being_edited(visit: Visit) -> DeployedRule | None:
    if (name := visit.params.get("edit")) is None:
        return None
    for rule in deployed_rules(visit.iris).rules:
        if rule.name == name:
            return rule
    raise NotFoundError("No deployed rule has this name.")


def _previewed(visit: Visit, definition: dict[str, Any]) -> dict[str, Any]:
    request = checked(PreviewRequest, definition=definition, sample_output=visit.form.get("sample"))
    preview = preview_rule(visit.iris, request.model_copy(update={"window_days": _ANY_AGE_DAYS}))
    source = _source(visit)
    return {
        "preview": preview,
        "on_source": source and result_on(visit.iris, definition, source.trace),
    }


def _editor(visit: Visit, form: dict[str, str], status: int = 200, **shown: Any) -> Response[bytes]:
    source = _source(visit)
    blank = {"preview": None, "on_source": None, "problem": None, "is_duplicate": False}
    return visit.render(
        "rule_editor.html",
        status,
        form=form,
        kinds=KINDS,
        source=source,
        masking=source and Places(visit.iris, source).masking,
        **(blank | shown),
    )


def _source(visit: Visit) -> Judged | None:
    trace_id = visit.params.get("trace")
    return traces_by_id(visit.iris, [trace_id]).get(trace_id) if trace_id else None


def _suggested(visit: Visit, source: Judged) -> dict[str, str]:
    """Forbid the call or the words that the trace's worst finding points at."""
    places = Places(visit.iris, source)
    remark = next(iter(Marks(source.evaluation).remarks), None)
    for mark in remark.marks if remark else ():
        if mark.effect or mark.span.trace_id:
            continue
        pointer, excerpt = f"{mark.span.pointer}/", places.excerpt(mark)
        if step := next((s for s in places.steps if pointer.startswith(f"{s.pointer}/")), None):
            return {"type": "action_policy", "deny": places.masking.name(step.name)}
        words = excerpt.marked if excerpt and pointer == "/output/" else ""
        if 0 < len(words) <= _LONGEST_KEYWORD and MASK not in words:
            return {"keywords": words}
    return {}
