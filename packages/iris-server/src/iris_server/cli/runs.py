"""`iris runs`: list the stored runs, or delete one."""

from contextlib import closing
from pathlib import Path

import click

from iris_core.cli.options import config_option
from iris_core.cli.terminal import aligned, counted, printable

from .database import db_path_option

_LISTED = 200


@click.command()
@click.option("--delete", metavar="NAME", help="Delete this run, with its traces and verdicts.")
@config_option
@db_path_option
def runs(delete: str | None, config: Path | None, db_path: Path | None) -> None:
    """List the latest stored runs, or delete one."""
    from iris_core.judging.masking import mask_text

    from ..services.iris import Iris
    from ..services.runs import delete_run, list_runs

    with closing(Iris.load(config, db_path)) as iris:
        if delete is not None:
            click.echo(f"Deleted the run, and {counted(delete_run(iris, delete), 'trace')}.")
            return
        rows = [
            [
                printable(mask_text(run.run_id, iris.evaluator.maskers)),
                f"{run.traces:,}",
                f"{run.passed:,}",
                f"{run.last_activity_at:%Y-%m-%d %H:%M}",
            ]
            for run in list_runs(iris, _LISTED).runs
        ]
    table = aligned([["run", "traces", "passed", "last active (UTC)"], *rows], figures=True)
    click.echo("\n".join(table) if rows else "No run is stored. Make one with --run NAME.")
