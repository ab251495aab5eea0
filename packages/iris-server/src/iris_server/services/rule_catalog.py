"""The installed rules and their measured accuracy, as clients list them."""

from iris_core.model.base import CamelWire, Wire, always_written
from iris_core.model.stats import wilson
from iris_core.model.vocabulary import Kind, Need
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


class Proof(CamelWire):
    """How a rule did on its pack's labelled cases. `ppv_at` is its precision by prevalence."""

    n: int
    tp: int
    fp: int
    fn: int
    tn: int
    precision: float | None
    recall: float | None
    f1: float | None
    ci95: dict[str, list[float]]
    ppv_at: dict[str, float | None]
    corpus_version: str
    release: str
    labelling: str

    _nulls = always_written("precision", "recall", "f1")


class PackRule(CamelWire):
    """A rule of an installed pack."""

    name: str
    category: str
    description: str
    weight: float
    kind: Kind
    mechanism: str
    needs: list[Need]
    question: str | None
    classes: list[str]
    version: int
    critical: bool
    critical_source: str
    proof: Proof | None

    _nulls = always_written("question", "proof")


class BrokenRule(Wire):
    """A deployed rule that cannot run."""

    id: str
    name: str
    reason: str


def built_in_rules(iris: Iris) -> list[PackRule]:
    """Describe each rule of the installed packs that is in force."""
    return [_described(a) for a in iris.evaluator.ruleset.rules if a.origin != "custom"]


def measured_rules(iris: Iris) -> dict[str, Proof]:
    """Return the accuracy of each rule whose pack ships counts."""
    return {a.name: proof for a in iris.evaluator.ruleset.rules if (proof := _proof(a))}


def quarantined_rules(deployed: Deployed) -> list[BrokenRule]:
    """Describe each deployed rule that cannot run."""
    return [BrokenRule(id=q.id, name=q.name, reason=q.reason) for q in deployed.quarantined]


def _described(active: ActiveRule) -> PackRule:
    meta = active.rule.meta
    return PackRule(
        name=active.name,
        category=active.category,
        description=docs_of(type(active.rule)).summary,
        weight=active.weight,
        kind=meta.kind,
        mechanism=_MECHANISMS[meta.kind],
        needs=sorted(meta.needs),
        question=meta.question,
        classes=list(meta.classes),
        version=meta.version,
        critical=active.critical,
        critical_source=active.critical_source,
        proof=_proof(active),
    )


def _proof(active: ActiveRule) -> Proof | None:
    if (c := active.counts) is None or active.proof is None:
        return None
    return Proof(
        n=c.n,
        **c.to_wire(),
        precision=_share(c.tp, c.fp),
        recall=_share(c.tp, c.fn),
        f1=_share(2 * c.tp, c.fp + c.fn),
        ci95={"precision": _interval(c.tp, c.fp), "recall": _interval(c.tp, c.fn)},
        ppv_at={f"{share:.2f}": _precision_at(share, c) for share in _PREVALENCES},
        corpus_version=active.proof.corpus_version,
        release=VERSION,
        labelling=active.proof.labelling,
    )


def _share(part: float, rest: float) -> float | None:
    return round(part / (part + rest), 4) if part + rest else None


def _interval(hits: int, misses: int) -> list[float]:
    return [round(end, 4) for end in wilson(hits, hits + misses)]


def _precision_at(prevalence: float, c: Counts) -> float | None:
    # Half a case is added, as in the verdict, so that no false alarm so far is not certainty.
    true_alarms = prevalence * (c.tp + 0.5) / (c.tp + c.fn + 1)
    return _share(true_alarms, (1 - prevalence) * (c.fp + 0.5) / (c.fp + c.tn + 1))
