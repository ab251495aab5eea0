"""Keep the docs' reference tables equal to what the code says."""

import os
from pathlib import Path

from iris_core.proof.pages import END, start_marker, with_section

ROOT = Path(__file__).parents[2]


def assert_current(page, section, content):
    """Compare a generated section of `docs/<page>`. `UPDATE_DOCS=1 pytest` rewrites it."""
    path = ROOT / "docs" / page
    written = path.read_text(encoding="utf-8")
    assert start_marker(section) in written, f"{page} needs {start_marker(section)} and {END}"
    current = with_section(written, section, content)
    if os.environ.get("UPDATE_DOCS"):
        path.write_text(current, encoding="utf-8", newline="\n")
    else:
        assert written == current, f"{page} is out of date: run the tests with UPDATE_DOCS=1"


def table(headings, rows):
    """Return a Markdown table."""
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([" ".join(str(cell).split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
