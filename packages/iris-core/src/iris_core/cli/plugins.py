"""`iris plugins`: what is loaded, and what is broken."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .gate import ExitCode
from .options import config_option
from .terminal import aligned, complain, counted, printable, reserved_stdout, write

if TYPE_CHECKING:
    from ..plugins.loader import Pack


@click.command()
@config_option
def plugins(config: Path | None) -> None:
    """List the installed packs and what each adds. Exits 2 if one is broken."""
    from ..settings.settings import load_settings
    from .loading import load_plugins

    with reserved_stdout() as out:
        loaded = load_plugins(load_settings(config))
        _ = loaded.readers, loaded.commands, loaded.rules, loaded.maskers, loaded.routes
        rows = [[printable(cell) for cell in _row(pack)] for pack in loaded.packs]
        heading, *lines = aligned([["pack", "distribution", "version", "state", "adds"], *rows])
        formats = printable(", ".join(reader.name for reader in loaded.readers))
        lines += ["", f"Formats for --from: {formats}"]
        write("\n".join([click.style(heading, bold=True), *lines]), out)
    for problem in loaded.problems:
        complain("error", problem.message)
    if loaded.problems:
        complain("note", "Repair or uninstall a broken pack, or list it in eval.disabled_packs.")
        sys.exit(ExitCode.UNUSABLE)


def _row(pack: "Pack") -> list[str]:
    state = "turned off" if pack.disabled else "broken" if pack.errors else "loaded"
    nouns = {hook.removeprefix("register_")[:-1]: count for hook, count in pack.registered.items()}
    adds = ", ".join(counted(count, noun) for noun, count in nouns.items() if count)
    return [pack.name, pack.distribution, pack.version, state, adds]
