"""Make a case out of a trace, and add it to a suite."""

import json
import re
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import yaml

from ..errors import IrisError
from ..judging.masking import MASK
from ..model.limits import Limits
from ..model.trace import Trace
from ..rules.expectations.common import calls_of
from ..subject.steps import Step
from ..subject.subject import Subject
from .files import read_suite

_LONGEST_ARGUMENT = 200
_MOST_ARGUMENTS = 32
_MOST_CALLS = 50
_ADVICE = "# Change these to the calls that the agent should make.\n"


def case_from(
    trace: Trace, history: Sequence[Trace], key: str, masked: Callable[[Any], Any]
) -> dict[str, Any]:
    """Return a case that says what the trace's user said, and expects the calls that were made."""
    if not (trace.input or "").strip():
        raise IrisError("The trace records no input, so there is nothing to put to an agent.")
    said = [turn.input for turn in (*history, trace) if turn.input]
    steps = calls_of(Subject(trace))
    expect = trace.expect.to_wire() if trace.expect else {}
    if "calls" not in expect and steps is not None:
        expect["calls"] = [_pattern(step) for step in steps[:_MOST_CALLS]]
    written = {
        "case_key": key,
        **({"turns": said} if len(said) > 1 else {"input": said[0]}),
        **({"expected": trace.expected} if trace.expected else {}),
        **({"expect": expect} if expect else {}),
    }
    case: dict[str, Any] = masked(written)
    for call in case.get("expect", {}).get("calls", ()):
        # No call would ever equal a masked value.
        args = {k: v for k, v in call.pop("args", {}).items() if MASK * 4 not in json.dumps([k, v])}
        call |= {"args": args} if args else {}
    return case


def as_yaml(case: dict[str, Any]) -> str:
    """Return a case as an item of a suite's `cases`."""
    entry = yaml.dump([case], Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    return entry.replace("\n    calls:\n", f"\n    {_ADVICE}    calls:\n", 1)


def add_to_suite(path: Path, case: dict[str, Any], limits: Limits) -> None:
    """Add a case at the end of a file, which is left as it was unless it then reads rightly."""
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    if not is_yaml and path.suffix.lower() not in (".jsonl", ".ndjson"):
        raise IrisError(f"{path}: a case can be added to a .yaml or a .jsonl file")
    target = path.resolve()
    before = target.read_bytes() if target.exists() else b""
    entry = json.dumps(case) + "\n"
    if is_yaml:
        item = re.search(rb"^( *)- ", before.partition(b"cases:")[2] or before, re.MULTILINE)
        entry = textwrap.indent(as_yaml(case), " " * (len(item[1]) if item else 2))
        entry = entry if before.strip() else f"cases:\n{entry}"
    entry = entry if before.endswith(b"\n") or not before else f"\n{entry}"
    draft = target.with_name(f".new-{target.name}")
    try:
        draft.write_bytes(
            before + (entry.replace("\n", "\r\n") if b"\r\n" in before else entry).encode()
        )
        read_suite(draft, limits, lambda _: None)
        draft.replace(target)
    except IrisError as error:
        cause = str(error).replace(str(draft), str(path))
        raise IrisError(
            f"The case was not added, since the suite would not read: {cause}"
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def _pattern(step: Step) -> dict[str, Any]:
    given = step.input.items() if isinstance(step.input, dict) else ()
    short = [
        (k, v) for k, v in given if len(json.dumps(v)) <= _LONGEST_ARGUMENT and k[:1] not in "/"
    ]
    tool = re.sub(r"[|^$()\[\]\\=,{}]", "?", step.name[:512]).strip() or "*"
    return {"tool": tool, "args": dict(short[:_MOST_ARGUMENTS])}


class _Dumper(yaml.SafeDumper):
    """Quotes a text that is not plainly a word, so that no character in it acts on a terminal."""

    def represent_str(self, data: str) -> Any:
        is_plain = (
            data.isprintable()
            and re.fullmatch(r"[^\W\d].*", data)
            and data.lower() not in ("true", "false", "null")
        )
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if is_plain else '"')


_Dumper.add_representer(str, _Dumper.represent_str)
