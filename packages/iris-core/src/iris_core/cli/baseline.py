"""Known findings, by case and fingerprint, that a gate accepts so that only new ones fail it."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError, field_validator

from ..errors import IrisError
from ..judging.masking import Masker, mask_text
from ..judging.verdict import compose
from ..model.base import Options
from ..model.evaluation import Evaluation, Verdict
from ..model.trace import Trace
from ..model.validation import explain
from ..rules.ruleset import Ruleset, digest

Baseline = Mapping[str, Mapping[str, Collection[str] | None]]
"""For each case and rule, the accepted fingerprints. A file of version 1 has None: any finding."""


class _BaselineFile(Options):
    version: Literal[1, 2]
    accepted: dict[str, dict[str, frozenset[str] | None]]

    @field_validator("accepted", mode="before")
    @classmethod
    def _rules_without_fingerprints(cls, cases: Any) -> Any:
        if not isinstance(cases, dict):
            return cases
        return {
            case: dict.fromkeys(map(str, rules)) if isinstance(rules, list) else rules
            for case, rules in cases.items()
        }


def read_baseline(path: Path) -> Baseline:
    """Read a file that `write_baseline` wrote."""
    try:
        return _BaselineFile.model_validate(json.loads(path.read_bytes())).accepted
    except FileNotFoundError:
        raise IrisError(f"{path}: no such baseline. Write it with --update-baseline.") from None
    except ValidationError as error:
        cause = explain(error, _BaselineFile)
    except (ValueError, RecursionError) as error:
        cause = f"not valid JSON: {error}"
    raise IrisError(f"{path} is not a baseline: {cause.rstrip('.')}. Correct it, or remove it.")


def write_baseline(path: Path, baseline: Mapping[str, Mapping[str, set[str]]]) -> None:
    """Replace the file in one step, sorted so that its changes are easy to review."""
    accepted = {
        case: {rule: sorted(prints) for rule, prints in sorted(rules.items())}
        for case, rules in sorted(baseline.items())
    }
    content = json.dumps({"version": 2, "accepted": accepted}, indent=2, ensure_ascii=False)
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.new")
    draft.write_text(f"{content}\n", encoding="utf-8", newline="\n")
    draft.replace(target)


def case_key_of(trace: Trace, maskers: Sequence[Masker]) -> str:
    """Return the trace's case key, fit to be committed. With no input, its content decides."""
    key = trace.resolved_case_key()
    if key is None:
        calls = [(call.tool_name, call.input) for call in trace.tool_calls or ()]
        return digest([trace.output, calls, trace.external_id])
    return digest(key) if trace.case_key and mask_text(key, maskers) != key else key


def lacks_fingerprints(baseline: Baseline) -> bool:
    """Whether it accepts some rule whatever that rule finds."""
    return any(prints is None for rules in baseline.values() for prints in rules.values())


def verdict_without(accepted: Collection[str], evaluation: Evaluation, ruleset: Ruleset) -> Verdict:
    """Return the verdict that the trace would have if the `accepted` rules only advised."""
    verdict = evaluation.verdict
    if not accepted:
        return verdict
    results = [
        result.model_copy(update={"role": "advisory"}) if result.rule_name in accepted else result
        for result in evaluation.rule_results
    ]
    layers = [verdict, *(verdict.also or ())]
    missing = next((layer.by for layer in layers if layer.basis == "required_evidence_missing"), [])
    return compose(results, ruleset, missing)
