"""`iris-mcp`: the TypeScript Iris's command line, passed on to the commands of `iris`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from iris_core.cli.app import iris, run
from iris_core.cli.terminal import counted
from iris_core.version import VERSION

from ..cli.serve import load_iris, serve

_VERBS = ("ingest", "install", "export")


def main() -> None:
    """Run `iris-mcp` as a program."""
    words = sys.argv[1:]
    takes_value = {
        name
        for option in serve.params
        if isinstance(option, click.Option) and not option.is_flag
        for name in option.opts
    }
    for at, word in enumerate(words):
        if word in _VERBS and not (at and words[at - 1] in takes_value):
            sys.argv[1:] = [word, *words[:at], *words[at + 1 :]]
            run(iris, "iris-mcp")
            return
    run(iris_mcp, "iris-mcp")


@click.command(params=[*serve.params], context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--demo", is_flag=True, help="Serve the dashboard on sample traces.")
@click.option("--demo-clear", is_flag=True, help="Delete the sample traces' database.")
@click.option("--self-test", is_flag=True, help="Check the installation.")
@click.option("--purge", is_flag=True, help="Delete every trace. Rules and the audit log stay.")
@click.version_option(VERSION, message="%(version)s")
@click.pass_context
def iris_mcp(
    context: click.Context,
    /,
    demo: bool,
    demo_clear: bool,
    self_test: bool,
    purge: bool,
    **flags: Any,
) -> None:
    """Start the Iris server, as `iris serve` does.

    The verbs ingest, install and export are those of `iris`.
    """
    if demo + demo_clear + self_test + purge > 1:
        raise click.UsageError("Use only one of --demo, --demo-clear, --self-test and --purge.")
    if demo:
        _pass_on("demo", host=flags["dashboard_host"], port=flags["dashboard_port"])
    elif demo_clear:
        _pass_on("demo", "--clear")
    elif self_test:
        _pass_on("doctor", config=flags["config"], db_path=flags["db_path"])
    elif purge:
        _purge(flags["config"], flags["db_path"])
    else:
        context.invoke(serve, **flags)


def _pass_on(*words: str, **options: object) -> None:
    given = {name.replace("_", "-"): value for name, value in options.items() if value is not None}
    iris.main([*words, *(f"--{name}={value}" for name, value in given.items())], prog_name="iris")


def _purge(config: Path | None, db_path: Path | None) -> None:
    from ..services.upkeep import purge

    with closing(load_iris(config, {"db_path": db_path})) as opened:
        click.echo(f"Deleted {counted(purge(opened), 'trace')}. Rules and the audit log are kept.")
