"""`iris alerts`: try the webhook, and send what is queued where no server runs."""

import sys
from contextlib import closing
from pathlib import Path

import click

from iris_core.cli.options import config_option
from iris_core.cli.terminal import counted
from iris_core.errors import IrisError

from .database import db_path_option


@click.command()
@click.argument("action", type=click.Choice(["test", "send"]))
@config_option
@db_path_option
def alerts(action: str, config: Path | None, db_path: Path | None) -> None:
    """Post a test message to the webhook, or send the alerts that are due.

    A running server sends them by itself. Exits 2 if the receiver does not take one.
    """
    import asyncio
    import uuid
    from datetime import UTC, datetime

    from ..alerts.messages import Alert
    from ..alerts.sending import Sender
    from ..services.iris import Iris

    with closing(Iris.load(config, db_path)) as iris:
        sender = Sender(iris)
        if action == "send":
            sent = 0
            while was_taken := asyncio.run(sender.send_next()):
                sent += 1
            click.echo(f"Sent {counted(sent, 'alert')}.")
            sys.exit(0 if was_taken is None else 2)
        reason = "Alerts from Iris will arrive here."
        alert = Alert(event="test", at=datetime.now(UTC), agent="iris", reason=reason, page="/")
        if fault := asyncio.run(sender.post(f"msg_{uuid.uuid4().hex}", alert)):
            raise IrisError(f"The webhook did not take the message: {fault.reason}.")
        form = iris.server.notify.webhook.chosen_format
        unsigned = " It was not signed: set IRIS_WEBHOOK_SECRET." * (
            form == "json" and not sender.key
        )
        click.echo(f"The webhook took a test message, as {form}.{unsigned}")
