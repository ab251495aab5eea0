"""`iris ingest`: judge traces and store them."""

import sys
from pathlib import Path

import click

from iris_core.cli.options import config_option, eval_type_option, fail_on_option, format_option
from iris_core.cli.terminal import reserved_stdout

from .database import db_path_option


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--file", "more_files", multiple=True, metavar="FILE", help="The same as FILE.")
@click.option("--evaluate/--no-evaluate", default=True, help="Judge the traces. On by default.")
@fail_on_option
@format_option
@eval_type_option
@click.option("--run", metavar="NAME", help="Store the traces in this run, for iris compare.")
@click.option("--replace", is_flag=True, help="With --run, remove what else that run holds.")
@click.option("--watch", is_flag=True, help="Go on, and store what is added to the files.")
@click.option(
    "--skip",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Leave out the first N traces, which an interrupted ingest has stored.",
)
@click.option(
    "--redact",
    type=click.Choice(["none", "critical_spans"]),
    help="With critical_spans, secrets are masked before they are stored.",
)
@click.option(
    "--source",
    type=click.Choice(["cli", "hook"]),
    default="cli",
    help="Recorded on traces that name no source of their own.",
)
@config_option
@db_path_option
def ingest(
    files: tuple[str, ...],
    more_files: tuple[str, ...],
    evaluate: bool,
    fail_on: list[str],
    format_name: str | None,
    eval_type: str | None,
    run: str | None,
    replace: bool,
    watch: bool,
    skip: int,
    redact: str | None,
    source: str,
    config: Path | None,
    db_path: Path | None,
) -> None:
    """Judge and store traces from files, folders or stdin, and print a line of JSON for each.

    Exits 1 if a verdict matches --fail-on. Failing that, exits 2 if a record was rejected or there
    was no trace at all.
    """
    from contextlib import closing

    from iris_core.cli.loading import load_plugins
    from iris_core.settings.settings import load_settings

    from ..services.iris import Iris
    from ..settings.settings import load_server_settings
    from .ingest_run import Ingestion, Reading

    files += more_files
    if fail_on and not evaluate:
        raise click.UsageError("--fail-on needs verdicts. Leave out --no-evaluate.")
    if replace and not run:
        raise click.UsageError("--replace needs --run NAME.")
    if [replace, watch, bool(skip)].count(True) > 1:
        raise click.UsageError("Give only one of --replace, --watch and --skip.")
    if watch and not (files and all(Path(file).exists() for file in files)):
        raise click.UsageError("--watch needs a folder or a file that exists.")
    if not files and sys.stdin.isatty():
        raise click.UsageError("Name a file of traces, or pipe them in. To type one, name `-`.")
    with reserved_stdout() as out:
        settings = load_settings(config)
        server = load_server_settings(config, {"storage.path": db_path, "storage.redact": redact})
        with closing(Iris(settings, server, plugins=load_plugins(settings))) as iris:
            ingestion = Ingestion(iris, out, source, evaluate, eval_type, fail_on)
            exit_code = ingestion.run(Reading(files, format_name, run, replace, watch, skip))
    sys.exit(exit_code)
