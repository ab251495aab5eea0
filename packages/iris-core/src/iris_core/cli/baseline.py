"""Known findings, by case and rule, that a gate accepts so that only new ones fail it."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from ..errors import IrisError
from ..judging.masking import Masker, mask_text
from ..judging.verdict import compose
from ..model.base import Options
from ..model.evaluation import Evaluation, Verdict
from ..model.trace import Trace
from ..model.validation import explain
from ..rules.ruleset import Ruleset, digest

Baseline = Mapping[str, Collection[str]]
"""The accepted rules of each case."""


class _BaselineFile(Options):
    version: Literal[1]
    accepted: dict[str, frozenset[str]]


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


def write_baseline(path: Path, baseline: Baseline) -> None:
    """Replace the file in one step, sorted so that its changes are easy to review."""
    accepted = {case: sorted(baseline[case]) for case in sorted(baseline)}
    content = json.dumps({"version": 1, "accepted": accepted}, indent=2, ensure_ascii=False)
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
