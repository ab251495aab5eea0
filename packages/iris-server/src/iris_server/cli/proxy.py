"""`iris proxy`: stand before another MCP server."""

import os
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

import click

from iris_core.cli.terminal import reserved_stdout

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+): *([ -~]*)", re.ASCII)


@click.command()
@click.argument("server", nargs=-1, metavar="(URL | -- COMMAND...)")
@click.option(
    "--header",
    "headers",
    multiple=True,
    metavar="'NAME: VALUE'",
    help="Send this to the URL. Iris fills in $VARIABLES, which keeps a key off the command line.",
)
@click.option(
    "--client",
    metavar="NAME",
    help="The agent's name in traces. Proxies with the same one share what was read. Without it, "
    "those that the same process started do.",
)
@click.option("--name", metavar="NAME", help="The server's name in traces.")
@click.option(
    "--home", type=click.Path(path_type=Path), metavar="FOLDER", help="Use this Iris home."
)
def proxy(
    server: tuple[str, ...],
    headers: tuple[str, ...],
    client: str | None,
    name: str | None,
    home: Path | None,
) -> None:
    """Guard and record the calls to another MCP server.

    An MCP client starts this in the server's place, and talks to it on stdio. `iris install CLIENT
    --guard` sets that up.
    """
    from ..proxy.running import Server, run_proxy
    from ..proxy.watch import Watch

    if not server:
        raise click.UsageError("Give the server's URL, or its command after --.")
    is_url = server[0].startswith(("http://", "https://"))
    if (is_url and server[1:]) or (headers and not is_url):
        raise click.UsageError("Give either a URL, with any --header, or a command after --.")
    name = name or (_host(server[0]) if is_url else Path(server[0]).name)
    sent, variables = dict(map(_header, headers)), dict(os.environ)
    if home:
        os.environ["IRIS_HOME"] = str(home.expanduser().absolute())
    with reserved_stdout() as out:
        watch = Watch(
            server, name, client, group=f"client {client}" if client else str(os.getppid())
        )
        other: Server
        try:
            if is_url:
                from ..proxy.url_server import UrlServer

                other = UrlServer(server[0], sent)
            else:
                from ..proxy.command_server import CommandServer

                other = CommandServer(server, variables)
        except BaseException:
            watch.close()
            raise
        code = run_proxy(other, watch, out.buffer)
    sys.exit(code)


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise click.UsageError("The URL should look like https://example.com/mcp.")


def _header(written: str) -> tuple[str, str]:
    # No message quotes the value, which may be a key.
    for variable in re.findall(r"\$\{?([A-Za-z_]\w*)", written):
        if variable not in os.environ:
            raise click.UsageError("--header names a variable that is not set.")
    if not (header := _HEADER.fullmatch(os.path.expandvars(written).strip())):
        raise click.UsageError("--header should look like 'Authorization: Bearer $TOKEN'.")
    return header[1], header[2]
