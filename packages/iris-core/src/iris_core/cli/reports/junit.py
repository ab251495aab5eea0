"""JUnit XML: a test case for each trace."""

import shutil
import tempfile
from collections import Counter
from html import escape
from typing import TextIO

from click import unstyle

from ..checked import Checked, Rejected
from ..terminal import printable
from .case import Case
from .report import Report, Style
from .summary import Summary
from .text import render


class JunitReport(Report):
    """The counts come first in the file, so the cases wait on disk until the end."""

    def __init__(self, out: TextIO) -> None:
        super().__init__(out)
        self._cases = tempfile.TemporaryFile("w+", encoding="ascii")  # noqa: SIM115
        self._counts: Counter[str] = Counter()

    @staticmethod
    def entry(case: Case, style: Style) -> str:
        text, verdict = unstyle(render(case, verbose=style.verbose)), case.verdict
        body = _element("system-out", _escaped(text)) if text else ""
        if style.blocks:
            body = _element("failure", _escaped(text), message=verdict.reason, type=verdict.basis)
        return _element(
            "testcase",
            body,
            classname=case.safe(case.trace.agent_name),
            name=f"{case.name} ({case.file}:{case.line})",
            file=case.file,
            line=case.line,
        )

    def add(self, checked: Checked) -> None:
        self._write(checked.entry)

    def reject(self, rejected: Rejected) -> None:
        self._write_error(f"{rejected.file}:{rejected.line}", str(rejected))

    def finish(self, summary: Summary) -> None:
        if summary.gate.fault and not (summary.gate.rejected or summary.gate.missing):
            self._write_error("gate", summary.decision)
        counts = " ".join(f'{name}="{count}"' for name, count in self._counts.items())
        self.out.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        self.out.write(f'<testsuites {counts}>\n<testsuite name="iris" {counts} skipped="0">\n')
        with self._cases:
            self._cases.seek(0)
            shutil.copyfileobj(self._cases, self.out)
        print("</testsuite>\n</testsuites>", file=self.out, flush=True)
        super().finish(summary)

    def _write_error(self, name: str, message: str) -> None:
        error = _element("error", _escaped(printable(message)), message=message)
        self._write(_element("testcase", error, classname="iris", name=name))

    def _write(self, case: str) -> None:
        # Text is escaped, so these can only be tags.
        self._counts.update(tests=1, failures=int("<failure" in case), errors=int("<error" in case))
        print(case, file=self._cases)


def _element(tag: str, content: str, **attributes: object) -> str:
    pairs = (f' {name}="{_escaped(printable(str(value)))}"' for name, value in attributes.items())
    return f"<{tag}{''.join(pairs)}>{content}</{tag}>"


def _escaped(text: str) -> str:
    return escape(text).encode("ascii", "xmlcharrefreplace").decode()
