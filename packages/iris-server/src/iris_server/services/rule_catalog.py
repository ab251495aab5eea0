"""The installed rules and their measured accuracy, as clients list them."""

from typing import Any

from iris_core.model.stats import wilson
from iris_core.model.vocabulary import Kind
from iris_core.rules.accuracy import Counts
from iris_core.rules.custom.deployed import Deployed
from iris_core.rules.docs import docs_of
from iris_core.rules.ruleset import ActiveRule
from iris_core.version import VERSION

from .iris import Iris

_PREVALENCES = (0.01, 0.05, 0.2, 0.5)
_MECHANISMS = {
    Kind.MEASUREMENT: "formula",
    Kind.POLICY: "formula",
    Kind.DETECTION: "pattern",
    Kind.INFERENCE: "heuristic",
    Kind.JUDGMENT: "model",
    Kind.VERIFICATION: "external",
}


def built_in_rules(iris: Iris) -> list[dict[str, Any]]:
    """Describe each rule of the installed packs that is in force."""
    return [_described(active) for active in _pack_rules(iris)]


def measured_rules(iris: Iris) -> dict[str, dict[str, Any]]:
    """Return the accuracy of each rule whose pack ships counts."""
    return {active.name: proof for active in _pack_rules(iris) if (proof := _proof(active))}


def quarantined_rules(deployed: Deployed) -> list[dict[str, str]]:
    """Describe each deployed rule that cannot run."""
    return [{"id": q.id, "name": q.name, "reason": q.reason} for q in deployed.quarantined]


def _pack_rules(iris: Iris) -> list[ActiveRule]:
    return [active for active in iris.evaluator.ruleset.rules if active.origin != "custom"]


def _described(active: ActiveRule) -> dict[str, Any]:
    meta = active.rule.meta
    return {
        "name": active.name,
        "category": active.category,
        "description": docs_of(type(active.rule)).summary,
        "weight": active.weight,
        "kind": meta.kind.value,
        "mechanism": _MECHANISMS[meta.kind],
        "needs": sorted(need.value for need in meta.needs),
        "question": meta.question,
        "classes": list(meta.classes),
        "version": meta.version,
        "critical": active.critical,
        "criticalSource": active.critical_source,
        "proof": _proof(active),
    }


def _proof(active: ActiveRule) -> dict[str, Any] | None:
    if active.counts is None or active.proof is None:
        return None
    c = active.counts
    return {
        "n": c.n,
        **c.to_wire(),
        "precision": _share(c.tp, c.fp),
        "recall": _share(c.tp, c.fn),
        "f1": _share(2 * c.tp, c.fp + c.fn),
        "ci95": {"precision": _interval(c.tp, c.fp), "recall": _interval(c.tp, c.fn)},
        "ppvAt": {f"{share:.2f}": _precision_at(share, c) for share in _PREVALENCES},
        "corpusVersion": active.proof.corpus_version,
        "release": VERSION,
        "labelling": active.proof.labelling,
    }


def _share(part: float, rest: float) -> float | None:
    return round(part / (part + rest), 4) if part + rest else None


def _interval(hits: int, misses: int) -> list[float]:
    return [round(end, 4) for end in wilson(hits, hits + misses)]


def _precision_at(prevalence: float, c: Counts) -> float | None:
    # Half a case is added, as in the verdict, so that no false alarm so far is not certainty.
    true_alarms = prevalence * (c.tp + 0.5) / (c.tp + c.fn + 1)
    return _share(true_alarms, (1 - prevalence) * (c.fp + 0.5) / (c.fp + c.tn + 1))
