"""`iris new-pack`: start a rule pack."""

import re
import shlex
import sys
from importlib.metadata import distributions, entry_points
from importlib.util import find_spec
from pathlib import Path
from string import Template
from subprocess import list2cmdline

import click

from ..errors import IrisError
from ..plugins.hooks import GROUP

_TEMPLATE = Path(__file__).with_name("pack_template")
_NAME = r"[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*"


@click.command("new-pack")
@click.argument("folder", metavar="NAME", type=click.Path(file_okay=False, path_type=Path))
def new_pack(folder: Path) -> None:
    """Start a rule pack in the folder NAME: one rule, its tests and a corpus."""
    distribution = folder.resolve().name
    if not re.fullmatch(_NAME, distribution):
        raise IrisError(
            f"'{distribution}' cannot name a package. Start with a letter, and use ASCII letters "
            "and digits, joined by - or _, as in acme-rules."
        )
    if folder.exists() and any(path.name != ".git" for path in folder.iterdir()):
        raise IrisError(f"{folder} is not empty. Choose another name, or move what it holds.")
    pack = distribution.lower().replace("-", "_").removeprefix("iris_")
    module = f"iris_{pack}"
    if entry_points(group=GROUP, name=pack) or find_spec(module) or _is_installed(distribution):
        raise IrisError(f"'{distribution}' would clash with an installed package. Choose another.")
    names = {"distribution": distribution, "pack": pack, "module": module}
    for source in _TEMPLATE.rglob("*.in"):
        parts = source.relative_to(_TEMPLATE).with_suffix("").parts
        target = folder.joinpath(*(module if part == "module" else part for part in parts))
        target.parent.mkdir(parents=True, exist_ok=True)
        content = Template(source.read_text(encoding="utf-8")).substitute(names)
        target.write_text(content, encoding="utf-8", newline="\n")
    click.echo(f"Wrote the pack {pack} in {folder}. Install it beside Iris, and see its rule:\n")
    click.echo(f"  {_install_command(folder)}\n  iris rules {pack}.internal_link\n")
    click.echo(f"{folder / 'README.md'} says how to test and measure it.")


def _is_installed(distribution: str) -> bool:
    return any(True for _ in distributions(name=distribution))


def _install_command(folder: Path) -> str:
    # An environment that uv made has no pip.
    installer = [sys.executable, "-m", "pip", "install"]
    if not find_spec("pip"):
        installer = ["uv", "pip", "install", "--python", sys.executable]
    join = list2cmdline if sys.platform == "win32" else shlex.join
    return join([*installer, "-e", str(folder.absolute())])
