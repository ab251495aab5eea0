"""GitHub Actions: an annotation for each trace that did not pass, and a job summary."""

import os
from html import escape
from pathlib import Path
from typing import TextIO
from urllib.parse import unquote

from click import unstyle

from ..checked import Checked, Rejected
from ..gate import ExitCode
from ..terminal import printable, write
from .case import Case
from .report import Report, Style
from .summary import Summary
from .text import render

# GitHub drops a job summary of more than 1 MiB.
_MAX_DETAILS = 25
_MAX_DETAIL_LENGTH = 4000
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class GithubReport(Report):
    """Each command is one line, so that a trace's text cannot start a command of its own."""

    def __init__(self, out: TextIO) -> None:
        super().__init__(out)
        self._details: list[str] = []

    @staticmethod
    def entry(case: Case, style: Style) -> str:
        if case.verdict.passed:
            return ""
        level = "error" if style.blocks else "warning"
        text = unstyle(render(case, verbose=style.verbose))
        title = f"Iris: {', '.join(case.verdict.by) or case.verdict.basis}"
        return _command(level, text, title=title, **_location(case.file, case.line))

    def add(self, checked: Checked) -> None:
        super().add(checked)
        if checked.entry and len(self._details) < _MAX_DETAILS:
            text = unquote(checked.entry.split("::", 2)[2])[:_MAX_DETAIL_LENGTH]
            self._details.append(f"<pre>{_html(text)}</pre>")

    def reject(self, rejected: Rejected) -> None:
        place = _location(rejected.file, rejected.line)
        message = printable(str(rejected))
        write(_command("error", message, title="Iris: rejected record", **place), self.out)

    def finish(self, summary: Summary) -> None:
        write(summary.render(), self.out)
        if summary.gate.exit_code is not ExitCode.PASSED:
            write(_command("error", summary.decision, title="Iris"), self.out)
        if path := os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(path).open("a", encoding="utf-8") as file:
                print(self._markdown(summary), file=file)

    def _markdown(self, summary: Summary) -> str:
        parts = ["## Iris", f"{summary.totals} **{summary.decision}**"]
        if rows := [f"<tr>{_cells(row, index)}</tr>" for index, row in enumerate(summary.table)]:
            parts.append(f"<table>{''.join(rows)}</table>")
        parts += self._details
        if more := summary.gate.traces - summary.gate.passed - len(self._details):
            parts.append(f"The log shows {more:,} more.")
        return "\n\n".join(parts) + "\n"


def _command(level: str, message: str, **properties: str) -> str:
    pairs = (f"{key}={printable(text).translate(_IN_PROPERTY)}" for key, text in properties.items())
    return f"::{level} {','.join(pairs)}::{message.translate(_IN_MESSAGE)}"


def _location(file: str, line: int) -> dict[str, str]:
    if file == "<stdin>":
        return {}
    # GitHub wants a path from the root of the repository.
    path, root = Path(file).resolve(), Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    shown = path.relative_to(root).as_posix() if path.is_relative_to(root) else file
    return {"file": shown, "line": str(max(line, 1))}


def _cells(row: list[str], index: int) -> str:
    tag = "td" if index else "th"
    return "".join(f"<{tag}>{_html(cell)}</{tag}>" for cell in row)


def _html(text: str) -> str:
    return escape(text, quote=False)
