"""What `iris rules` prints."""

import json
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from click import style
from pydantic_core import to_jsonable_python

from ..model.stats import wilson
from ..rules.accuracy import Counts
from ..rules.docs import docs_of, settings_of
from ..rules.expectations import EXPECTATION_RULES
from ..rules.ruleset import ActiveRule
from .terminal import aligned, counted, printable

_ROLES = {
    "veto": "a finding fails the verdict",
    "gate": "a finding breaks a policy, which fails the verdict",
    "risk": "a finding is weighed by the rule's measured accuracy, and can fail the verdict",
    "advisory": "a finding is reported and decides nothing",
}
_CUSTOM_ORIGINS = dict.fromkeys(EXPECTATION_RULES, "a case's expect")
_PAGE_WIDTH = 100
_SHORTEST_SUMMARY = 30


def listing(rules: Sequence[ActiveRule], disabled: Sequence[str]) -> str:
    """Return a table of the rules, with as much of each summary as the terminal holds."""
    rows = [[printable(a.name), printable(a.category), a.role, a.severity.value] for a in rules]
    lines = aligned([["rule", "category", "role", "severity"], *rows])
    used = max(map(len, lines))
    room = max(shutil.get_terminal_size((200, 0)).columns - used - 3, _SHORTEST_SUMMARY)
    summaries = (printable(docs_of(type(active.rule)).summary) for active in rules)
    notes = ["finds", *(textwrap.shorten(text, room, placeholder="...") for text in summaries)]
    lines = [f"{line:{used}}  {note}" for line, note in zip(lines, notes, strict=True)]
    lines[0] = style(lines[0], bold=True)
    if disabled:
        lines += ["", printable(f"Turned off: {', '.join(disabled)}")]
    closing = f"{counted(len(rules), 'rule')} in force. `iris rules NAME` explains one."
    return "\n".join([*lines, "", closing])


def page(active: ActiveRule) -> str:
    """Return one rule's manual."""
    docs = docs_of(type(active.rule))
    sections = {
        "Fails": docs.fails,
        "Passes": docs.passes,
        "Misses": [_wrapped(docs.misses, 2)] if docs.misses else [],
        "Fix": [_wrapped(docs.fix, 2)] if docs.fix else [],
        "Settings": list(_settings(active)),
        "Accuracy": list(_accuracy(active)),
    }
    parts = [style(printable(active.name), bold=True), _wrapped(docs.summary)]
    parts += [_wrapped(paragraph) for paragraph in docs.details.split("\n\n") if paragraph]
    parts.append("\n".join(aligned(_facts(active))))
    for title, items in sections.items():
        if items:
            lines = (f"  {printable(line)}" for item in items for line in item.split("\n"))
            parts.append("\n".join([style(title, bold=True), *lines]))
    return "\n\n".join(parts)


def _facts(active: ActiveRule) -> list[list[str]]:
    meta = active.rule.meta
    facts = {
        "Role": f"{active.role}: {_ROLES[active.role]}",
        "Severity": active.severity.value,
        "Category": active.category,
        "Kind": meta.kind.value,
        "Needs": ", ".join(sorted(meta.needs)) or "nothing",
        "From": f"the pack {active.pack}"
        if active.pack
        else _CUSTOM_ORIGINS.get(meta.name, f"a custom {meta.name} rule"),
        "Broken": active.unusable,
    }
    return [[name, printable(fact)] for name, fact in facts.items() if fact]


def _settings(active: ActiveRule) -> Iterator[str]:
    rule = active.rule
    settings = settings_of(type(rule))
    if settings and active.pack:
        yield f"[rules.{active.name}]  # in iris.toml"
    for setting in settings:
        if setting.description:
            yield textwrap.indent(_wrapped(setting.description, 4), "# ")
        if setting.name in rule.model_fields_set:
            yield f"{setting.name} = {_toml(getattr(rule, setting.name))}  # set by you"
        elif setting.default is None:
            yield f"# {setting.name} is not set"
        else:
            yield f"{setting.name} = {_toml(setting.default)}"


def _toml(setting: Any) -> str:
    plain = sorted(setting, key=str) if isinstance(setting, set | frozenset) else setting
    value = to_jsonable_python(plain, exclude_none=True, fallback=str)
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_toml(key)} = {_toml(item)}' for key, item in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _accuracy(active: ActiveRule) -> Iterator[str]:
    if active.counts and active.proof:
        yield from _figures(active.counts)
        source = f"Measured on {counted(active.counts.n, 'case')}: {active.proof.labelling}"
        yield _wrapped(source, 2)
    elif active.pack:
        yield "Unmeasured: its pack ships no counts from `iris proof`."


def _figures(counts: Counts) -> Iterator[str]:
    tp, fp, fn, tn = counts.tp, counts.fp, counts.fn, counts.tn
    shares = {"precision": (tp, tp + fp), "recall": (tp, tp + fn), "false alarms": (fp, fp + tn)}
    for name, (part, whole) in shares.items():
        if whole:
            low, high = wilson(part, whole)
            interval = f"95% interval {low:.0%} to {high:.0%}"
            yield f"{name:12}  {part / whole:4.0%}  ({part:,} of {whole:,}; {interval})"


def _wrapped(text: str, indent: int = 0) -> str:
    width = min(shutil.get_terminal_size((_PAGE_WIDTH, 0)).columns, _PAGE_WIDTH)
    # A list keeps its items on lines of their own.
    items = text.replace("\n- ", "\0- ").split("\0")
    lines = (printable(" ".join(item.split())) for item in items)
    return "\n".join(textwrap.fill(line, max(width - indent, 20)) for line in lines)
