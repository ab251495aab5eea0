"""Read a suite from YAML, JSON, JSON Lines or a table. Every fault is named by file and line."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..errors import IrisError, nearest
from ..model.expect import Expect
from ..model.limits import Limits
from ..model.parse import too_large
from ..model.validation import field_errors
from ..readers.cells import is_missing, plain_number, refuse_grouping_point
from ..readers.columns import ALIASES, column_name
from ..readers.records import documents_in
from ..readers.sources import NOT_UTF8, content_of, is_misencoded
from ..readers.table import Row
from .cases import Case, Script, SuiteFile
from .yaml_text import YamlError, read_yaml

_Lines = dict[tuple[str | int, ...], int]
_MOST_FAULTS = 10
_SAME_COLUMN = {
    **dict.fromkeys(ALIASES["input"].split(), "input"),
    **dict.fromkeys(("case", "id", "key", "name", "case_id"), "case_key"),
    **dict.fromkeys(ALIASES["expected"].split(), "expected"),
}
_PHRASES = ("contains", "not_contains", "matches", "turns")
_CALLS = ("calls", "never", "only")


def read_suite(path: Path, limits: Limits, warn: Callable[[str], None]) -> list[Script]:
    """Return a suite's cases, or raise `IrisError` with what is wrong in it."""
    file = str(path)
    try:
        is_yaml = path.suffix.lower() in (".yaml", ".yml")
        written, lines = _from_yaml(file, limits) if is_yaml else _from_records(file, limits, warn)
    except YamlError as error:
        raise IrisError(f"{file}:{error.line}: {error}") from None
    except IrisError as error:
        raise IrisError(f"{file}: {error}") from None
    if not isinstance(written, dict):
        raise IrisError(f"{file}: a suite holds `cases:`, and under it `- input: ...` for each")
    listed = written.get("cases")
    faults: list[tuple[int, str]] = []
    outline = {k: v for k, v in written.items() if not k.startswith(("$", "x-"))}
    outline |= {"cases": []} if isinstance(listed, list) else {}
    suite = _validated(SuiteFile, outline, (), lines, faults)
    cases = [
        _validated(Case, case, ("cases", n), lines, faults)
        for n, case in enumerate(listed if isinstance(listed, list) else ())
    ]
    scripts: dict[str, Script] = {}
    for n, case in enumerate(cases if not faults else ()):
        script = Script.of(case, suite, file, lines.get(("cases", n), 1))
        if (first := scripts.setdefault(script.key, script)) is not script:
            same = "case_key" if case.case_key else "input"
            faults.append(
                (
                    script.line,
                    f"line {first.line} has the same {same}. Give each case a case_key of its own",
                )
            )
    if faults:
        raise IrisError(
            "\n".join(f"{file}:{line}: {fault}" for line, fault in faults[:_MOST_FAULTS])
        )
    if not scripts:
        raise IrisError(f"{file}: the suite has no case")
    return list(scripts.values())


def _validated(
    model: Any,
    written: Any,
    path: tuple[str | int, ...],
    lines: _Lines,
    faults: list[tuple[int, str]],
) -> Any:
    if len(faults) >= _MOST_FAULTS:
        return None
    try:
        return model.model_validate(written)
    except ValidationError as error:
        for raw, fault in zip(error.errors(), field_errors(error, model), strict=False):
            place = (*path, *raw["loc"])
            known = (lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in lines)
            faults.append((next(known, 1), str(fault)))
    except IrisError as error:
        faults.append((lines.get(path, 1), str(error)))
    return None


def _from_yaml(file: str, limits: Limits) -> tuple[Any, _Lines]:
    text = ""
    for chunk in content_of(file, limits):
        text += str(chunk)
        if len(text) > limits.trace_bytes:
            raise too_large(limits)
    if is_misencoded(text):
        raise IrisError(NOT_UTF8)
    written, lines = read_yaml(text)
    if isinstance(written, list):
        return {"cases": written}, {("cases", *path): line for path, line in lines.items()}
    return written, lines


def _from_records(file: str, limits: Limits, warn: Callable[[str], None]) -> tuple[Any, _Lines]:
    suite: dict[str, Any] = {"cases": []}
    lines: _Lines = {}
    for document in documents_in(file, limits):
        value = document.value
        try:
            if isinstance(value, IrisError):
                raise value
            if isinstance(value, Row):
                value = _case_in(value, warn if not suite["cases"] else lambda _: None)
                is_sum = str(next(iter(document.value.values()))).strip().lower() == "total"
                if is_sum and not (value.keys() & {"input", "turns"}):
                    continue
        except IrisError as error:
            raise YamlError(document.line, str(error)) from None
        cases = [value]
        if isinstance(value, dict) and ("cases" in value or "defaults" in value):
            cases = value.pop("cases", [])
            suite |= value
            lines |= {(key,): document.line for key in value}
        for case in cases if isinstance(cases, list) else [cases]:
            lines["cases", len(suite["cases"])] = document.line
            suite["cases"].append(case)
    return suite, lines


def _case_in(row: Row, warn: Callable[[str], None]) -> dict[str, Any]:
    case: dict[str, Any] = {}
    for heading, name in _columns(row, warn):
        if not (cell := row[heading].strip()) or is_missing(cell, is_text=name[:4] != "max_"):
            continue
        if row.delimiter == ";" and name in ("max_latency_ms", "max_cost_usd"):
            refuse_grouping_point(name, cell)
        if name in Case.model_fields:
            value = _cell(name, cell)
            is_shared = name in case and isinstance(value, dict)
            case[name] = value | case[name] if is_shared else value
        else:
            section = "expect" if name in Expect.model_fields else "metadata"
            if isinstance(case.setdefault(section, {}), dict):
                case[section][name] = _cell(name, cell)
    return case


def _columns(row: Row, warn: Callable[[str], None]) -> Iterator[tuple[str, str]]:
    valid = [*Case.model_fields, *Expect.model_fields]
    names = {heading: re.sub(r"^expect[._]", "", column_name(heading)) for heading in row}
    for heading, name in names.items():
        if name in _SAME_COLUMN and _SAME_COLUMN[name] not in names.values():
            name = names[heading] = _SAME_COLUMN[name]
        if name.startswith("metadata."):
            name = name.removeprefix("metadata.")
        elif name not in valid and (guess := nearest(name, valid)):
            raise IrisError(
                f"unknown column {name[:80]}. Did you mean '{guess}'? "
                f"To pass it to the agent, call it metadata.{name[:80]}."
            )
        elif name not in valid:
            warn(f"The column {name[:80]} is no expectation. The agent gets it as metadata.")
        yield heading, name


def _cell(name: str, cell: str) -> Any:
    """A list is one item a line, or in brackets. Tools' names may also be set apart by commas."""
    if name.startswith("max_") and name in Expect.model_fields:
        return plain_number(name, cell)
    is_structure = name in ("expect", "metadata", "json_schema")
    is_structure |= name in _CALLS and cell.startswith(("[", "{", "- "))
    is_structure |= name in _PHRASES and cell.startswith(('["', "['", "[{"))
    if is_structure:
        try:
            return read_yaml(cell)[0]
        except YamlError as error:
            raise IrisError(f"{name}: {error}") from None
    if name in (*_PHRASES, *_CALLS):
        items = re.split(r"[\n,;]" if name in _CALLS else "\n", cell)
        return [item.strip() for item in items if item.strip()]
    return cell
