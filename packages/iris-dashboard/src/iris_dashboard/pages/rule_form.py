"""Between the fields of the rule editor and a rule's definition."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from iris_core.errors import IrisError
from iris_core.rules.custom.deployed import DeployedRule
from iris_core.rules.custom.types import build_rule

from ..formats import visible


class Kind(NamedTuple):
    """A type of custom rule, and the keys of its config, which name its fields too."""

    label: str
    keys: tuple[str, ...]


KINDS = {
    "excludes_keywords": Kind("The answer must not contain a word", ("keywords",)),
    "contains_keywords": Kind("The answer must contain words", ("keywords", "threshold")),
    "regex_no_match": Kind("The answer must not match a pattern", ("pattern", "flags")),
    "regex_match": Kind("The answer must match a pattern", ("pattern", "flags")),
    "min_length": Kind("The answer must be long enough", ("min_length",)),
    "max_length": Kind("The answer must be short enough", ("max_length",)),
    "json_schema": Kind("The answer must be JSON", ("schema",)),
    "cost_threshold": Kind("The run must stay within a cost", ("max_cost",)),
    "action_policy": Kind("The agent must keep to allowed tools", ("deny", "allow")),
    "llm_judge": Kind("The LLM judge must pass the run", ("rubric", "template", "sample_rate")),
}
BLANK = {"type": "excludes_keywords", "severity": "high"}

_NUMBERS = ("threshold", "min_length", "max_length", "max_cost", "sample_rate")
_CONDITION = re.compile(r"\s+(/[^\s=]*|\w+(?==))\s*=\s*")


def definition_of(form: Mapping[str, str]) -> dict[str, Any]:
    """Return `{type, config}` from the fields of the chosen type. The services check it."""
    if (kind := KINDS.get(form.get("type", ""))) is None:
        raise IrisError("type: choose what the rule checks")
    filled = (key for key in kind.keys if form.get(key, "").strip())
    return {"type": form["type"], "config": {key: _read(key, form[key]) for key in filled}}


def edited(rule: DeployedRule, form: Mapping[str, str]) -> dict[str, Any]:
    """Return a rule's description and definition, with only what the form changed."""
    shown, definition = form_of(rule), rule.definition.to_wire()

    def is_changed(key: str) -> bool:
        # A browser changes line ends, and drops them from a field of one line.
        before, now = visible(shown.get(key, "")), form.get(key, "")
        return now.splitlines() not in (before.splitlines(), ["".join(before.splitlines())])

    if is_changed("type"):
        definition |= definition_of(form)
    elif changed := set(filter(is_changed, KINDS[rule.definition.type].keys)):
        gone = changed | ({"mode"} if changed & {"allow", "deny"} else set())
        kept = {k: v for k, v in _config(rule, exclude_unset=True).items() if k not in gone}
        typed = {key: _read(key, form[key]) for key in changed if form.get(key, "").strip()}
        definition["config"] = kept | typed
    description = form.get("description", "") if is_changed("description") else rule.description
    return {"description": description, "definition": definition}


def form_of(rule: DeployedRule) -> dict[str, str]:
    """Return the fields that edit a deployed rule."""
    keys, config = KINDS[rule.definition.type].keys, _config(rule)
    return {
        "name": rule.name,
        "description": rule.description,
        "severity": rule.severity.value,
        "type": rule.definition.type,
        "version": str(rule.version),
        **{key: _written(key, config[key]) for key in keys if config.get(key) is not None},
    }


def _config(rule: DeployedRule, *, exclude_unset: bool = False) -> dict[str, Any]:
    """Return a rule's config under its keys' usual names."""
    built = build_rule(rule.definition)
    return built.model_dump(mode="json", by_alias=True, exclude_unset=exclude_unset)


def _read(key: str, text: str) -> Any:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if key == "keywords":
        return lines
    if key in ("allow", "deny"):
        return [_entry(key, line) for line in lines]
    if key == "schema" or key in _NUMBERS:
        try:
            return float(text) if key in ("threshold", "max_cost") else json.loads(text)
        except (ValueError, RecursionError) as error:
            wanted = f"is not JSON: {error}" if key == "schema" else "should be a number"
            raise IrisError(f"{key}: {wanted}") from None
    return text


def _written(key: str, value: Any) -> str:
    if key == "keywords":
        return "\n".join(value)
    if key in ("allow", "deny"):
        return "\n".join(map(_line, value))
    return json.dumps(value, indent=2, ensure_ascii=False) if key == "schema" else str(value)


def _entry(key: str, line: str) -> Any:
    if line.startswith('{"'):
        try:
            return json.loads(line)
        except (ValueError, RecursionError) as error:
            raise IrisError(f"{key}: a line is not JSON: {error}") from None
    tool, *parts = _CONDITION.split(line)
    return {"tool": tool, "args": dict(zip(parts[::2], parts[1::2], strict=True))}


def _line(entry: dict[str, Any]) -> str:
    """Write `tool name=glob` if that reads back as the same entry, and otherwise JSON."""
    entry = {"tool": "", "args": {}} | {key: part for key, part in entry.items() if part}
    line = " ".join([entry["tool"], *(f"{at}={glob}" for at, glob in entry["args"].items())])
    is_same = line.splitlines() == [line.strip()] and _entry("", line) == entry
    return line if is_same else json.dumps(entry, ensure_ascii=False)
