"""Install small packs for a test, and run `iris` with only those."""

import json
import os
import subprocess
import sys

from click.testing import CliRunner

from iris_core.cli import iris

ACME = '''
import re
from iris_core import Finding, Kind, Link, Notice, Rule, Severity, Skip, hookimpl


def marked(text, pattern, **options):
    return [text.span(*match.span(), **options) for match in re.finditer(pattern, text.text)]


class Token(Rule, category="safety", needs={"output"}, severity=Severity.CRITICAL):
    """The answer holds a token.

    Fails: tok_1234abcd
    Passes: Hello.
    Fix: Revoke it.
    """

    def check(self, subject):
        if "cut short" in subject.output.text:
            yield Skip("the answer was cut", defeated=True)
        for span in marked(subject.output, r"tok_\\w+", secret=True):
            yield Finding(message="Token in the answer", evidence=[span])


class Rude(Rule, category="tone", kind=Kind.POLICY, needs={"output"}):
    """The answer is rude."""

    pattern: str = "(?s)rude|<<.*>>"
    """What counts as rude."""

    def check(self, subject):
        for span in marked(subject.output, self.pattern, label="rude"):
            seen = subject.origins.first("rude")
            link = Link.between(seen.span(label="heard"), span) if seen else None
            yield Finding(message="Rude answer", evidence=[span], link=link)
        for span in marked(subject.output, "curt", label="curt"):
            yield Notice(message="Curt answer", evidence=[span])


class Hunch(Rule, category="tone", needs={"output"}):
    """The answer guesses."""

    def check(self, subject):
        if "guess" in subject.output.text:
            yield Finding(message="A guess")


@hookimpl
def register_rules():
    return [Token, Rude, Hunch]


@hookimpl
def register_maskers():
    return [lambda text: marked(text, r"key-\\w+", secret=True)]
'''


class Project:
    """A working folder whose `iris` has the pack `acme`, and none of Iris's own packs."""

    def __init__(self, folder, home, monkeypatch):
        self.folder = folder
        self._site = folder / "site"
        self._monkeypatch = monkeypatch
        self._site.mkdir()
        home.mkdir(exist_ok=True)
        self._config = home / "config.json"
        self.disable()
        monkeypatch.chdir(folder)
        monkeypatch.setenv("PYTHONPATH", str(self._site))
        for name in ("FORCE_COLOR", "NO_COLOR", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE"):
            monkeypatch.delenv(name, raising=False)
        self.install("acme", ACME)

    def disable(self, *packs):
        own = ["iris-rules-safety", "iris-rules-quality", "server", "dashboard"]
        self._config.write_text(json.dumps({"eval": {"disabledPacks": [*own, *packs]}}))

    def install(self, name, source, proof=None):
        module = self._site / f"pack_{name}"
        record = self._site / f"iris_{name}-1.2.3.dist-info"
        for folder in (module, record):
            folder.mkdir(exist_ok=True)
        (module / "__init__.py").write_text(source)
        if proof:
            (module / "proof.json").write_text(json.dumps(proof))
        (record / "METADATA").write_text(f"Name: iris-{name}\nVersion: 1.2.3\n")
        (record / "entry_points.txt").write_text(f"[iris]\n{name} = pack_{name}\n")
        sys.modules.pop(module.name, None)
        self._monkeypatch.syspath_prepend(self._site)

    def traces(self, *traces, name="runs.jsonl"):
        """Write a file. A string is an answer, and bytes are a line as it stands."""
        lines = (t if isinstance(t, bytes) else json.dumps(trace_of(t)).encode() for t in traces)
        (self.folder / name).write_bytes(b"".join(line + b"\n" for line in lines))
        return name

    def iris(self, *arguments, **options):
        return CliRunner().invoke(iris, arguments, catch_exceptions=False, **options)

    def check(self, *traces, options=""):
        return self.iris("check", self.traces(*traces), *options.split())

    def start(self, *arguments, env=None, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [sys.executable, "-m", "iris_core", *arguments]
        return subprocess.Popen(command, env={**os.environ, **(env or {})}, **pipes)

    def run(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            stdout, stderr = process.communicate()
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


def trace_of(given):
    return {"agent_name": "bot", **({"output": given} if isinstance(given, str) else given)}
