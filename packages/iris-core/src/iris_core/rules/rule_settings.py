"""Match what the settings say about rules to the rules that are installed."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError
from pydantic.alias_generators import to_snake

from ..errors import SettingsError, nearest, suggestion
from ..model.validation import explain
from ..plugins.loader import BUILT_IN_DISTRIBUTIONS, PackRule, Plugins, Problem
from ..settings.settings import Settings
from .docs import aliases_of
from .rule import Rule

# Setting one of these makes a built-in policy gate, so it must not be dropped in silence.
_GATING_KEYS = frozenset({"cost_threshold", "max_steps"})


class RuleSettings:
    """Each installed rule with its settings. A mistyped name or key raises `SettingsError`.

    Settings for a pack that is absent become `warnings`, or `problems` if they asked for a gate.
    """

    def __init__(self, settings: Settings, plugins: Plugins) -> None:
        self.warnings: list[str] = []
        self.problems: list[Problem] = []
        self._plugins = plugins
        self._values: dict[str, dict[str, Any]] = {name: {} for name in plugins.rules}
        self._check_lists(settings)
        self._take_legacy_keys(settings)
        for name, values in self._tables(settings.rules):
            if self._is_installed(name, "rules", gates=not _GATING_KEYS.isdisjoint(values)):
                rule_class = plugins.rules[name].rule_class
                self._values[name] |= {_field_of(rule_class, k) or k: v for k, v in values.items()}

    def configured(self, rule: PackRule) -> Rule:
        """Return the rule with the user's settings."""
        try:
            return rule.rule_class.model_validate(self._values[rule.name])
        except ValidationError as error:
            raise SettingsError(f"rules.{rule.name}.{explain(error, rule.rule_class)}") from None

    def has_values(self, rule: PackRule) -> bool:
        """Whether the user set anything for the rule."""
        return bool(self._values[rule.name])

    def _check_lists(self, settings: Settings) -> None:
        chosen = settings.eval
        for name in chosen.critical_rules:
            if name in (*chosen.non_critical_rules, *chosen.advisory_rules, *chosen.disabled_rules):
                raise SettingsError(
                    f"eval.criticalRules: {name} is also listed as non-critical, advisory or "
                    "disabled. Keep it in one list."
                )
            self._is_installed(name, "eval.criticalRules", gates=True)
        for key, names in (
            ("nonCriticalRules", chosen.non_critical_rules),
            ("advisoryRules", chosen.advisory_rules),
            ("disabledRules", chosen.disabled_rules),
        ):
            for name in names:
                self._is_installed(name, f"eval.{key}")
        packs = {name for pack in self._plugins.packs for name in (pack.name, pack.distribution)}
        for name in sorted(set(chosen.disabled_packs) - packs):
            self._absent(name, "eval.disabledPacks", packs, is_slip=False, gates=False)
        if chosen.plugins:
            message = "eval.plugins lists JavaScript files, which cannot run here. Rewrite them "
            self.problems.append(Problem("eval.plugins", message + "with `iris new-pack`"))

    def _take_legacy_keys(self, settings: Settings) -> None:
        legacy = dict(settings.eval.rule_thresholds)
        if settings.eval.validate_tool_arguments is not None:
            legacy["validate_tool_arguments"] = settings.eval.validate_tool_arguments
        built_in = [rule for rule in self._plugins.rules.values() if rule.pack.built_in]
        for key, value in legacy.items():
            owners = [(r, field) for r in built_in if (field := _field_of(r.rule_class, key))]
            for rule, field in owners:
                self._values[rule.name][field] = value
            if not owners:
                valid = {name for rule in built_in for name in _keys_of(rule.rule_class)}
                is_slip, gates = self._is_loaded(key), key in _GATING_KEYS
                self._absent(key, "eval.ruleThresholds", valid, is_slip=is_slip, gates=gates)

    def _tables(self, rules: dict[str, dict[str, Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
        for name, values in rules.items():
            # TOML reads an unquoted [rules.pack.rule] as a table within a table.
            is_pack = values and all(isinstance(value, dict) for value in values.values())
            if is_pack and name not in self._plugins.rules:
                yield from ((f"{name}.{rule}", inner) for rule, inner in values.items())
            else:
                yield name, values

    def _is_installed(self, name: str, key: str, *, gates: bool = False) -> bool:
        rules = self._plugins.rules
        if name not in rules:
            self._absent(name, key, set(rules), is_slip=self._is_loaded(name), gates=gates)
        return name in rules

    def _is_loaded(self, name: str) -> bool:
        """Whether the packs that could own a name are all here, so that it must be a slip."""
        packs = self._plugins.packs
        working = [pack for pack in packs if pack.module is not None and not pack.errors]
        prefix, dotted, _ = name.partition(".")
        if dotted:
            return any(pack.name == prefix for pack in working)
        is_whole = all(pack in working for pack in packs if pack.built_in)
        return is_whole and {pack.distribution for pack in working} >= BUILT_IN_DISTRIBUTIONS

    def _absent(self, name: str, key: str, valid: set[str], *, is_slip: bool, gates: bool) -> None:
        if is_slip:
            raise SettingsError(f"{key}: {name} is unknown. {suggestion(name, valid)}")
        message = f"{key} names {name}, which no loaded pack has"
        if guess := nearest(name, valid):
            message += f" (did you mean '{guess}'?)"
        if gates:
            self.problems.append(Problem(name, f"{message}. Install its pack or drop the setting"))
        else:
            self.warnings.append(message)


def _keys_of(rule_class: type[Rule]) -> dict[str, str]:
    fields = rule_class.model_fields
    return {key: name for name, field in fields.items() for key in (name, *aliases_of(field))}


def _field_of(rule_class: type[Rule], key: str) -> str | None:
    keys = _keys_of(rule_class)
    return keys.get(key) or keys.get(to_snake(key))
