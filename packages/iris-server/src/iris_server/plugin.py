"""The plugin through which the server adds its commands."""

import click

from iris_core.plugins.hooks import hookimpl

from .backend import ServerBackend


@hookimpl
def register_commands() -> list[click.Command]:
    """Return the server's commands. Their modules import nothing heavy until one is run."""
    from .cli.accepted import accepted
    from .cli.alerts import alerts
    from .cli.backup import backup, restore
    from .cli.compare import compare
    from .cli.doctor import doctor
    from .cli.export import export
    from .cli.hook import hook
    from .cli.ingest import ingest
    from .cli.install import install
    from .cli.judge import judge
    from .cli.permit import permit
    from .cli.proxy import proxy
    from .cli.runs import runs
    from .cli.save_case import save_case
    from .cli.serve import dashboard, serve
    from .typescript.import_command import import_

    return [
        ingest,
        compare,
        runs,
        save_case,
        judge,
        export,
        accepted,
        alerts,
        backup,
        restore,
        import_,
        install,
        hook,
        permit,
        proxy,
        doctor,
        serve,
        dashboard,
    ]


@hookimpl
def register_backends() -> list[ServerBackend]:
    """Return what lends `iris check` and `iris test` the database and the judge."""
    return [ServerBackend()]
