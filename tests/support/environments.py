"""A new virtual environment, and a working folder outside the checkout."""

import os
import shutil
import subprocess
import sys

from support.generated import ROOT

# uv installs what pip would, many times faster.
PRELUDE = 'set -e\npip() { uv pip "$@" --quiet; }\n'


class Environment:
    def __init__(self, folder):
        self.venv, self.folder = folder / "venv", folder / "work"
        self.folder.mkdir()
        shutil.copy(ROOT / "examples/traces.jsonl", self.folder / "runs.jsonl")
        subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, self.venv], check=True)

    def run(self, script, exit_code=0, **variables):
        """Run a shell script with the environment active, and return what it printed."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "PYTEST"))}
        path = os.pathsep.join([str(self.venv / "bin"), os.environ["PATH"]])
        done = subprocess.run(
            ["bash", "-c", PRELUDE + script],
            cwd=self.folder,
            env={**inherited, "PATH": path, "VIRTUAL_ENV": str(self.venv), **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == exit_code, f"{script}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def write(self, name, content):
        (self.folder / name).write_text(content, encoding="utf-8")
