"""`iris install`: set up an MCP client."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from iris_core.errors import IrisError

if TYPE_CHECKING:
    from iris_server.clients.catalog import Client
    from iris_server.clients.guard_entries import ProxiedServers


@click.command()
@click.argument("name", metavar="[CLIENT]", required=False)
@click.option("--project", is_flag=True, help="Use this folder's settings, not the user's.")
@click.option("--print", "print_only", is_flag=True, help="Print the entry and change nothing.")
@click.option("--list", "list_only", is_flag=True, help="Show where Iris is set up.")
@click.option("--uninstall", is_flag=True, help="Remove the entry.")
@click.option("--hook", is_flag=True, help="For claude-code: the hook that checks every turn.")
@click.option("--block", is_flag=True, help="With --hook: hand failures back to the agent, once.")
@click.option("--guard", is_flag=True, help="The guard, which stops a bad call before it runs.")
def install(
    name: str | None,
    project: bool,
    print_only: bool,
    list_only: bool,
    uninstall: bool,
    hook: bool,
    block: bool,
    guard: bool,
) -> None:
    """Add Iris to an MCP client's settings.

    Other settings and comments are kept, and the file is backed up first.

    \b
    CLIENT is one of: zed, continue, claude-desktop, claude-code, cursor,
    windsurf, vscode, cline, codex, gemini.
    """
    from iris_server.clients import catalog, setup
    from iris_server.clients.guard_entries import ProxiedServers

    if print_only + list_only + uninstall > 1:
        raise click.UsageError("Use only one of --print, --list and --uninstall.")
    if block and not hook:
        raise click.UsageError("--block needs --hook.")
    if guard and hook:
        raise click.UsageError("Use only one of --guard and --hook. Both can be set up, in turn.")
    if list_only:
        _list(catalog.find_client(name).name if name else None)
        return
    if name is None:
        names = ", ".join(client.name for client in catalog.clients())
        raise click.UsageError(f"Name a client: {names}.")

    client = catalog.find_client(name)
    if hook:
        if client.name != "claude-code":
            raise click.UsageError("--hook is only for claude-code.")
        client = catalog.claude_code_hook(block=block)
    if guard:
        client = catalog.guarded(client)
        if print_only and isinstance(client.entry, ProxiedServers):
            raise click.UsageError(
                f"{client.title} has no hooks, so there is no entry to print. To guard a server "
                "by hand, put `iris proxy --` before its command."
            )

    if print_only:
        click.echo(f"For {client.file(project=project)}:", err=True)
        click.echo(setup.snippet(client, project=project))
    elif uninstall:
        _uninstall(client, project)
    else:
        _install(client, project)


def _install(client: "Client", project: bool) -> None:
    from iris_server.clients import setup
    from iris_server.clients.guard_entries import GuardHook, ProxiedServers

    outcome = setup.install(client, project=project)
    where = f"{client.entry.label} in {client.file(project=project)}"
    if isinstance(client.entry, ProxiedServers):
        _say_what_is_unguarded(client.entry, client.file(project=project))
    if not outcome.changed:
        click.echo(f"The Iris {where} is up to date.")
        return
    click.echo(f"Set up the Iris {where}")
    if outcome.previous_program:
        click.echo(f"It ran {outcome.previous_program!r} before.")
    _finish(client, outcome.backup)
    if client.entry == GuardHook("codex"):
        click.echo("Then trust the hook in /hooks. Until you do, Codex CLI skips it.")
    if os.environ.get("IRIS_DATABASE_URL"):
        click.echo(
            f"IRIS_DATABASE_URL was not copied. Without it, {client.title} uses the local "
            "database, without your team's rules. storage.url in config.json holds for both.",
            err=True,
        )
    if any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents):
        click.echo(
            "This copy of Iris lives in a cache, as under uvx, and goes when that is cleaned. "
            "Install Iris for good, then run this again.",
            err=True,
        )


def _say_what_is_unguarded(entry: "ProxiedServers", path: Path) -> None:
    from iris_server.clients.settings_file import SettingsFile

    settings = SettingsFile(path).settings()
    for name in entry.remote(settings):
        click.echo(
            f"{name!r} is not guarded, since Iris does not start it. If it has a URL, give it the "
            "command `iris proxy URL`, with --header for its key.",
            err=True,
        )
    if entry.command(settings) is None:
        raise IrisError(f"{path} starts no MCP server to guard. Add one, and run this again.")
    click.echo("The guard sees the calls of MCP servers, and not the client's own tools.", err=True)


def _uninstall(client: "Client", project: bool) -> None:
    from iris_server.clients import setup

    outcome = setup.uninstall(client, project=project)
    path = client.file(project=project)
    if outcome.changed:
        click.echo(f"Removed the Iris {client.entry.label} from {path}")
        _finish(client, outcome.backup)
    else:
        click.echo(f"There is no Iris {client.entry.label} in {path}")
    for other in setup.statuses():
        if other.client.name == client.name and other.state in ("ready", "command missing"):
            click.echo(f"The Iris {other.client.entry.label} in {other.path} is still set up.")


def _finish(client: "Client", backup: Path | None) -> None:
    if backup:
        click.echo(f"Backup: {backup}")
    click.echo(f"Restart {client.title} to apply the change.")


def _list(name: str | None) -> None:
    from iris_server.clients import setup

    for status in setup.statuses():
        client = status.client
        if name in (None, client.name):
            click.echo(f"{client.name:<16}{client.entry.label:<12}{status.state:<17}{status.path}")
            if status.problem:
                click.echo(f"  {status.problem}")
