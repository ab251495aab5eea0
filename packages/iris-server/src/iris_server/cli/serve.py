"""`iris serve` and `iris dashboard`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from iris_core.cli.options import config_option

from .database import db_path_option

if TYPE_CHECKING:
    from ..services.iris import Iris

_PORT = click.IntRange(0, 65535)

_grpc_port_option = click.option(
    "--grpc-port", type=_PORT, metavar="PORT", help="Also take OTLP over gRPC, as on 4317."
)
_api_key_option = click.option(
    "--api-key", metavar="KEY", help="Require this key. IRIS_API_KEY keeps it out of `ps`."
)


@click.command()
@click.option(
    "--transport",
    type=click.Choice(["stdio", "http"], case_sensitive=False),
    help="How MCP clients connect.  [default: stdio]",
)
@click.option("--host", help="The address of the MCP port.  [default: 127.0.0.1]")
@click.option("--port", type=_PORT, metavar="PORT", help="The MCP port.  [default: 3000]")
@click.option("--dashboard/--no-dashboard", default=None, help="Serve the pages and the API too.")
@click.option("--dashboard-host", metavar="TEXT", help="Their address.  [default: 127.0.0.1]")
@click.option("--dashboard-port", type=_PORT, metavar="PORT", help="Their port.  [default: 6920]")
@_grpc_port_option
@_api_key_option
@db_path_option
@config_option
def serve(config: Path | None, **flags: Any) -> None:
    """Serve MCP, on stdio or over HTTP at /mcp."""
    from ..services.runtime import Runtime
    from . import serving

    iris = load_iris(config, flags)
    serving.serve(Runtime(iris, transport=iris.server.transport.type))


@click.command()
@click.option("--host", "dashboard_host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option(
    "--port", "dashboard_port", type=_PORT, metavar="PORT", help="The port.  [default: 6920]"
)
@_grpc_port_option
@_api_key_option
@db_path_option
@config_option
def dashboard(config: Path | None, **flags: Any) -> None:
    """Serve the dashboard and the HTTP API, without MCP."""
    from ..services.runtime import Runtime
    from . import serving

    serving.serve(Runtime(load_iris(config, flags)))


_SETTINGS = {
    "transport": "transport.type",
    "host": "transport.host",
    "port": "transport.port",
    "dashboard": "dashboard.enabled",
    "dashboard_host": "dashboard.host",
    "dashboard_port": "dashboard.port",
    "grpc_port": "otel.grpc_port",
    "api_key": "security.api_key",
    "db_path": "storage.path",
}


def load_iris(config: Path | None, flags: dict[str, Any]) -> "Iris":
    """Read the settings, with the flags of `iris serve` over them."""
    from iris_core.settings.settings import load_settings

    from ..services.iris import Iris
    from ..settings.settings import load_server_settings

    chosen = {_SETTINGS[flag]: value for flag, value in flags.items()}
    return Iris(load_settings(config), load_server_settings(config, chosen))
