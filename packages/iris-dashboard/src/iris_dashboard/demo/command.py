"""`iris demo`."""

import os
import sys
import threading

import click


@click.command()
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), metavar="PORT", help="[default: 6920]")
@click.option("--no-browser", is_flag=True, help="Print the address, and open no browser.")
@click.option("--clear", is_flag=True, help="Delete the demo's database and rules, and exit.")
def demo(host: str | None, port: int | None, no_browser: bool, clear: bool) -> None:
    """Open the dashboard on a week of sample runs.

    The samples, and any rule that you deploy there, are kept apart from your own.
    """
    from . import sandbox

    if clear:
        click.echo("The demo's data was deleted." if sandbox.clear() else "The demo has no data.")
        return
    from iris_server.cli.serving import serve
    from iris_server.services.runtime import Runtime

    iris = sandbox.demo_iris(host, port)
    if sandbox.is_stale(iris):
        click.echo("Judging a week of sample runs...", err=True)
        sandbox.fill(iris)
    serve(Runtime(iris, mode="demo", on_dashboard=(lambda _: None) if no_browser else _open))


def _open(url: str) -> None:
    import webbrowser

    # Without a display, `webbrowser` would take over the terminal with a text browser.
    has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if has_display or "BROWSER" in os.environ:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
