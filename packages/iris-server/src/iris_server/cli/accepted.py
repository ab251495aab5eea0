"""`iris accepted`: the findings that were accepted in the dashboard or over HTTP."""

from contextlib import closing
from pathlib import Path

import click

from iris_core.cli.options import config_option
from iris_core.cli.terminal import printable

from .database import db_path_option


@click.command()
@click.option("--toml", is_flag=True, help="Print them as they are written in iris.toml.")
@click.option("--revoke", metavar="ID", help="Let such findings decide again.")
@config_option
@db_path_option
def accepted(toml: bool, revoke: str | None, config: Path | None, db_path: Path | None) -> None:
    """List the deployed acceptances."""
    from ..services import acceptances
    from ..services.iris import Iris

    with closing(Iris.load(config, db_path)) as iris:
        if revoke:
            acceptances.revoke(iris, revoke)
            click.echo(f"Revoked {revoke}.")
            return
        found = iris.rules.read().acceptances
    if toml:
        click.echo(acceptances.as_toml(found), nl=False)
        return
    for one in found:
        scope = (
            f"calls of {one.tool}"
            if one.tool
            else f"results of {one.source}"
            if one.source
            else "one value"
        )
        click.echo(
            printable(
                f"{one.id}  {one.rule}  {one.agent or 'any agent'}  {scope}  {one.note or ''}"
            )
        )
    if not found:
        click.echo("Nothing is accepted. Mark a false alarm in the dashboard to accept its like.")
