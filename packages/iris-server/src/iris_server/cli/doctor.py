"""`iris doctor`: check the installation."""

import sys
from collections import Counter
from pathlib import Path

import click

from iris_core.cli.options import config_option
from iris_core.cli.terminal import counted, printable, reserved_stdout, write

from .database import db_path_option

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@click.command()
@config_option
@db_path_option
def doctor(config: Path | None, db_path: Path | None) -> None:
    """Check the home, database, packs, rules, ports and clients. Exits 1 if it finds a fault."""
    from iris_core.version import VERSION

    from .diagnosis import diagnose

    seen: Counter[str] = Counter()
    with reserved_stdout() as out:
        write(f"Iris {VERSION} on Python {sys.version.split()[0]}", out)
        for topic, (level, text, fix) in diagnose(config, db_path):
            seen[level] += 1
            label = click.style(f"{level:<9}", fg=_COLOURS[level], bold=True)
            write(f"{label}{topic:<10}{printable(text)}", out)
            if fix:
                write(f"{'':<19}Fix: {printable(fix)}", out)
        write(f"{counted(seen['fault'], 'fault')}, {counted(seen['warning'], 'warning')}.", out)
    sys.exit(1 if seen["fault"] else 0)
