"""Count where a rule agrees with the labels."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import IrisError, suggestion
from ..judging.evaluator import Evaluator
from ..judging.masking import mask_results
from ..judging.results import run_rule
from ..rules.accuracy import Counts
from ..rules.custom.types import rule_classes
from ..rules.ruleset import ActiveRule, custom_rule
from ..subject.subject import Subject
from .corpus import Case

VERDICT = "verdict"
"""In place of a rule's name: the verdict is anything but a pass."""
CUSTOM_TYPES = tuple(rule_class.meta.name for rule_class in rule_classes())


class Target(NamedTuple):
    """A label, and the rule that should fire exactly where it is true."""

    label: str
    rule: str


class Miss(NamedTuple):
    """A case that the rule got wrong, with what the rule said."""

    case_id: str
    place: str
    expected: bool
    message: str


@dataclass
class Measured:
    """How one rule did on the cases so far."""

    outcomes: Counter[tuple[bool, bool]] = field(default_factory=Counter)
    misses: list[Miss] = field(default_factory=list)

    @property
    def counts(self) -> Counts:
        """The four counts. A skip counts as not firing."""
        seen = self.outcomes
        return Counts(
            tp=seen[True, True], fp=seen[False, True], fn=seen[True, False], tn=seen[False, False]
        )


def measure(
    cases: Iterable[Case], evaluator: Evaluator, targets: Sequence[Target] = ()
) -> dict[Target, Measured]:
    """Measure the `targets` or, with none, every rule that a label is named after."""
    known = [*evaluator.ruleset.by_name, *CUSTOM_TYPES, VERDICT]
    for target in targets:
        if target.rule not in known:
            raise IrisError(f"there is no rule {target.rule}. {suggestion(target.rule, known)}")
    measured: dict[Target, Measured] = {}
    labels: set[str] = set()
    for case in cases:
        labels.update(case.labels)
        subject = Subject(case.trace, case.history, tools=evaluator.settings.tools)
        for target in targets or _named_targets(case, known):
            if (expected := _label(case, target.label)) is None:
                continue
            fired, message = _judge(target.rule, case, subject, evaluator)
            tally = measured.setdefault(target, Measured())
            tally.outcomes[expected, fired] += 1
            if fired != expected:
                tally.misses.append(Miss(case.id, case.place, expected, message))
    for target in targets:
        if target not in measured:
            raise IrisError(
                f"no case is labelled {target.label}. {suggestion(target.label, labels)}"
            )
    if not measured:
        found = ", ".join(sorted(labels)) or "none"
        raise IrisError(f"no label is a rule's name (labels: {found}). Add --label LABEL=RULE.")
    return measured


def _named_targets(case: Case, known: Sequence[str]) -> Iterator[Target]:
    for label in case.labels:
        # A pack's own corpus may leave out the pack's prefix.
        names = [label] if label in known else [n for n in known if n.endswith(f".{label}")]
        yield from (Target(label, name) for name in names)


def _label(case: Case, label: str) -> bool | None:
    value = case.labels.get(label)
    if value is not None and value not in (True, False):
        raise IrisError(f"{case.place}: labels.{label}: should be true or false")
    return None if value is None else bool(value)


def _judge(name: str, case: Case, subject: Subject, evaluator: Evaluator) -> tuple[bool, str]:
    if name == VERDICT:
        verdict = evaluator.evaluate(case.trace, history=case.history).verdict
        return not verdict.passed, verdict.reason
    result = run_rule(_rule(name, case, evaluator), subject)
    mask_results([result], subject, evaluator.maskers)
    if result.skip_class in ("error", "config_invalid"):
        raise IrisError(f"{case.place}: {name} could not run: {result.skip_reason}")
    return result.fired, result.message


def _rule(name: str, case: Case, evaluator: Evaluator) -> ActiveRule:
    if name in CUSTOM_TYPES and case.definition:
        return custom_rule(case.definition)
    if name not in evaluator.ruleset.by_name:
        raise IrisError(f"{case.place}: a case for the custom type {name} needs a definition")
    return evaluator.ruleset.by_name[name]
