"""Ten minutes of Atheris, half on the readers and half on the custom-rule parser."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from ..harness import Row, UnavailableError

SECONDS = 300
TARGETS = {"readers": "the readers", "rules": "the custom-rule parser"}


def measure() -> Iterator[Row]:
    if not find_spec("atheris"):
        raise UnavailableError("needs Atheris: `uv run --with atheris …`")
    for target, title in TARGETS.items():
        folder = Path(tempfile.mkdtemp(prefix="iris-fuzz-"))
        command = [sys.executable, "-m", f"{__package__}.fuzzer", target, folder, str(SECONDS)]
        ended = subprocess.run(command, capture_output=True, text=True, errors="replace")
        inputs = int(re.findall(r"number_of_executed_units: (\d+)", ended.stderr)[0])
        crashes = [file for file in (folder / "crashes").iterdir() if file.suffix != ".txt"]
        figure = f"{inputs:,} inputs, {len(crashes)} crashes"
        if crashes:
            figure += f", kept in {folder / 'crashes'}"
        else:
            shutil.rmtree(folder)
        yield Row(f"{SECONDS} s of Atheris on {title}", figure, not (crashes or ended.returncode))
