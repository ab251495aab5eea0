"""The rules in force, each with the part that it plays in the verdict."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from pydantic_core import to_jsonable_python

from ..errors import IrisError, SettingsError, suggestion
from ..model.acceptance import Acceptance
from ..model.evaluation import DormantRule, RuleResult
from ..model.vocabulary import ALL_CATEGORIES, CUSTOM_CATEGORY, Kind, Role, RuleOrigin, Severity
from ..plugins.loader import PackRule, Plugins, Problem
from ..settings.settings import EvalSettings, Settings
from ..version import VERSION
from .accuracy import Counts, PackProof
from .custom.definition import InvalidRuleError, RuleDefinition
from .custom.deployed import Deployed
from .custom.llm_judge import JudgedRule
from .custom.types import build_rule, rule_class_of
from .rule import Rule
from .rule_settings import RuleSettings
from .time_limit import DEFAULT_SECONDS


@dataclass(frozen=True)
class ActiveRule:
    """A rule with its settings. `unusable` says why a custom rule's config cannot run."""

    name: str
    rule: Rule
    role: Role
    origin: RuleOrigin
    category: str
    severity: Severity
    weight: float
    prior: float
    critical: bool = False
    critical_source: Literal["default", "config"] = "default"
    pack: str | None = None
    counts: Counts | None = None
    proof: PackProof | None = None
    rule_id: str | None = None
    unusable: str | None = None
    runs_everywhere: bool = False

    @cached_property
    def asks_judge(self) -> bool:
        """Whether its result comes from the LLM judge."""
        return isinstance(self.rule, JudgedRule) and not self.unusable

    @cached_property
    def quiet_result(self) -> RuleResult:
        """What the rule says when it finds nothing. Its other results are amended copies."""
        meta = self.rule.meta
        return RuleResult(
            rule_name=self.name,
            outcome="pass",
            score=1.0,
            message="Nothing found",
            kind=meta.kind,
            role=self.role,
            severity=self.severity,
            critical=self.critical,
            critical_source=self.critical_source,
            weight=self.weight,
            question=meta.question,
            classes=list(meta.classes),
            rule_version=meta.version,
            saw=sorted(need.value for need in meta.needs),
            category=self.category,
            rule_id=self.rule_id,
            origin=self.origin,
        )


@dataclass(frozen=True)
class Ruleset:
    """What an evaluation runs. While there are `problems`, no verdict can be a pass."""

    rules: tuple[ActiveRule, ...]
    settings: EvalSettings = field(default_factory=EvalSettings)
    problems: tuple[Problem, ...] = ()
    warnings: tuple[str, ...] = ()
    dormant: tuple[DormantRule, ...] = ()
    tools: Mapping[str, Any] = field(default_factory=dict)
    acceptances: tuple[Acceptance, ...] = ()
    rule_seconds: float = DEFAULT_SECONDS

    @cached_property
    def by_name(self) -> dict[str, ActiveRule]:
        """The rules by name."""
        return {active.name: active for active in self.rules}

    @cached_property
    def categories(self) -> list[str]:
        """The values that `eval_type` may take."""
        found = (active.category for active in self.rules)
        return list(dict.fromkeys([ALL_CATEGORIES, *found, CUSTOM_CATEGORY]))

    @cached_property
    def ruleset_hash(self) -> str:
        """Changes when a rule comes or goes, or its version, settings, role or acceptances do."""
        rules = [
            (a.name, a.rule.meta.version, a.rule, a.role, a.weight, a.counts) for a in self.rules
        ]
        accepted = {
            digest([a.rule, a.agent, a.fingerprints, a.tool, a.source]) for a in self.acceptances
        }
        return digest([*rules, *sorted(accepted)])

    @cached_property
    def packs_hash(self) -> str:
        """Changes when Iris or a pack is upgraded, which can change a rule without its version."""
        return digest([VERSION, {active.pack for active in self.rules if active.pack}])

    @cached_property
    def config_hash(self) -> str:
        """Changes when a setting changes."""
        return digest([self.settings, self.chosen_settings, *self.tools.items()])

    @cached_property
    def chosen_settings(self) -> dict[str, Any]:
        """What the user set for the packs' rules, by rule."""
        return {
            active.name: _plain(active.rule.model_dump(exclude_unset=True))
            for active in self.rules
            if active.origin != "custom" and active.rule.model_fields_set
        }

    @cached_property
    def corpus_version(self) -> str | None:
        """Identifies the labelled cases behind the rules' counts."""
        versions = {active.proof.corpus_version for active in self.rules if active.proof}
        return "+".join(sorted(versions)) or None

    def selected(self, eval_type: str) -> Sequence[ActiveRule]:
        """Return the rules of a category, or raise `IrisError` if there is no such category."""
        if eval_type == ALL_CATEGORIES:
            return self.rules
        if eval_type not in self.categories:
            message = f"eval_type: {eval_type[:80]} is unknown."
            raise IrisError(f"{message} {suggestion(eval_type, self.categories)}")
        return [a for a in self.rules if a.category == eval_type or a.runs_everywhere]

    def with_deployed(self, deployed: Deployed) -> "Ruleset":
        """Add the enabled deployed rules, and the problems of those that cannot run."""
        rules = [
            replace(
                custom_rule(entry.definition, entry.severity),
                name=entry.name,
                category=CUSTOM_CATEGORY if entry.eval_type == ALL_CATEGORIES else entry.eval_type,
                rule_id=entry.id,
                runs_everywhere=entry.eval_type == ALL_CATEGORIES,
            )
            for entry in deployed.rules
            if entry.enabled
        ]
        gating = [entry for entry in deployed.quarantined if entry.may_gate]
        return replace(
            self,
            rules=(*self.rules, *rules),
            acceptances=(*self.acceptances, *deployed.acceptances),
            problems=(*self.problems, *(Problem(entry.name, entry.reason) for entry in gating)),
            warnings=(*self.warnings, *(q.reason for q in deployed.quarantined if not q.may_gate)),
            dormant=tuple(DormantRule(rule_id=q.id, name=q.name, reason=q.reason) for q in gating),
        )

    def with_inline(self, definitions: Iterable[RuleDefinition]) -> "Ruleset":
        """Add rules that came with one call. They run under any `eval_type`."""
        rules = [custom_rule(definition) for definition in definitions]
        for active in rules:
            if (taken := self.by_name.get(active.name)) and taken.origin != "custom":
                raise InvalidRuleError(f"name: {active.name} belongs to a pack's rule. Rename it.")
        return replace(self, rules=(*self.rules, *rules))


def build_ruleset(settings: Settings, plugins: Plugins) -> Ruleset:
    """Apply the settings to the installed rules, and add the settings' own custom rules."""
    settings = _with_names_as_spelled(settings, plugins)
    chosen = RuleSettings(settings, plugins)
    rules, problems = [], list(chosen.problems)
    for found in plugins.rules.values():
        if found.name in settings.eval.disabled_rules:
            continue
        try:
            rules.append(pack_rule(found, chosen.configured(found), settings.eval))
        except Exception as error:
            if isinstance(error, SettingsError) and chosen.has_values(found):
                raise
            problems.append(Problem(found.name, f"the pack {found.pack} cannot start: {error}"))
    ruleset = Ruleset(
        tuple(rules),
        settings.eval,
        (*plugins.problems, *problems),
        tuple(chosen.warnings),
        tools=settings.tools,
        acceptances=settings.accept,
        rule_seconds=settings.limits.rule_seconds,
    )
    try:
        ruleset = ruleset.with_inline(settings.custom_rules)
    except InvalidRuleError as error:
        raise SettingsError(f"custom_rules: {error}") from None
    for active in ruleset.rules:
        if active.unusable:
            raise SettingsError(f"custom_rules: {active.name}: {active.unusable}")
    return ruleset


def _with_names_as_spelled(settings: Settings, plugins: Plugins) -> Settings:
    """Let the settings name a rule in any letter case."""
    spelled = {name.lower(): name for name in plugins.rules}
    changes = {
        key: tuple(spelled.get(name.strip().lower(), name) for name in names)
        for key, names in settings.eval
        if key.endswith("_rules") and names
    }
    return settings.model_copy(update={"eval": settings.eval.model_copy(update=changes)})


def pack_rule(found: PackRule, rule: Rule, settings: EvalSettings) -> ActiveRule:
    """Give a pack's rule its role."""
    meta = rule.meta
    promoted = found.name in settings.critical_rules
    demoted = found.name in (*settings.non_critical_rules, *settings.advisory_rules)
    critical = promoted or (meta.severity is Severity.CRITICAL and not demoted)
    role: Role = "advisory"
    if promoted:
        role = "gate" if meta.kind in (Kind.POLICY, Kind.JUDGMENT) else "veto"
    elif critical:
        role = "veto"
    elif not (meta.advisory or found.name in settings.advisory_rules):
        role = _usual_role(rule, settings, measured=found.counts is not None, demoted=demoted)
    return ActiveRule(
        name=found.name,
        rule=rule,
        role=role,
        origin="built-in" if found.pack.built_in else "plugin",
        category=meta.category,
        severity=Severity.CRITICAL if promoted else meta.severity,
        weight=meta.weight,
        prior=settings.prior or meta.prior,
        critical=critical,
        critical_source="config" if promoted or demoted else "default",
        pack=str(found.pack),
        counts=found.counts,
        proof=found.proof,
    )


def custom_rule(definition: RuleDefinition, severity: Severity | None = None) -> ActiveRule:
    """Build a custom rule. High and critical ones gate; the others only score."""
    severity = severity or definition.severity or Severity.MEDIUM
    gates = severity.rank >= Severity.HIGH.rank
    try:
        rule, unusable = build_rule(definition), None
    except InvalidRuleError as error:
        rule, unusable = rule_class_of(definition.type).model_construct(), str(error)
    return ActiveRule(
        name=definition.name,
        rule=rule,
        role="gate" if gates else "advisory",
        origin="custom",
        category=CUSTOM_CATEGORY,
        severity=severity,
        weight=definition.weight,
        prior=rule.meta.prior,
        critical=gates,
        unusable=unusable,
        runs_everywhere=True,
    )


def digest(value: Any) -> str:
    """Return a short hash that is the same for equal settings, in every process."""
    return hashlib.sha256(json.dumps(_plain(value), sort_keys=True).encode()).hexdigest()[:16]


def _usual_role(rule: Rule, settings: EvalSettings, *, measured: bool, demoted: bool) -> Role:
    meta = rule.meta
    if meta.kind is Kind.MEASUREMENT:
        return "advisory"
    if meta.kind in (Kind.POLICY, Kind.JUDGMENT):
        is_chosen = meta.threshold is None or meta.threshold in rule.model_fields_set
        return "gate" if (is_chosen or settings.defaults_gate) and not demoted else "advisory"
    if measured:
        return "risk"
    return "veto" if meta.severity is Severity.HIGH and not demoted else "advisory"


def _plain(value: Any) -> Any:
    if type(value) is str:
        return value
    # Sets are sorted, since their order differs between processes.
    if isinstance(value, Rule):
        return _plain(dict(value))
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=str)
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return to_jsonable_python(value, fallback=str)
