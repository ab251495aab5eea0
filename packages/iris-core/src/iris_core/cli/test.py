"""`iris test`: run an agent on a suite's cases, and judge what it did."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from .options import gate_options, verbose_option
from .terminal import reserved_stdout


def _print_schema(context: click.Context, _: click.Parameter, is_given: bool) -> None:
    if is_given:
        from ..suites.cases import suite_schema

        click.echo(json.dumps(suite_schema(), indent=2))
        context.exit()


@click.command("test")
@click.argument("suite", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--agent", metavar="MODULE:FUNCTION", help="A Python function, plain or async.")
@click.option("--command", metavar="CMD", help="A shell command that reads a case on stdin.")
@click.option("--url", metavar="URL", help="An address that takes a case in a POST.")
@click.option("--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="Sent to --url.")
@click.option(
    "--otlp-port",
    type=click.IntRange(1, 65535),
    metavar="PORT",
    help="Take the spans of the agent at --url on this local port.",
)
@click.option(
    "-k",
    "patterns",
    multiple=True,
    metavar="TEXT",
    help="Run only the cases whose key holds this text or fits this glob. Repeatable.",
)
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 256),
    default=4,
    metavar="N",
    help="How many cases run at once. The default is 4.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=120.0,
    metavar="SECONDS",
    help="How long one turn may take. The default is 120.",
)
@click.option(
    "--repeat",
    type=click.IntRange(1, 1000),
    default=1,
    metavar="N",
    help="Run each case N times, and show its pass rate.",
)
@click.option("--run", metavar="NAME", help="Store the traces as this run.")
@click.option("--replace", is_flag=True, help="Replace a run of that name.")
@click.option(
    "--against", metavar="NAME", help="Compare with this stored run, and exit 1 if it is worse."
)
@gate_options
@verbose_option
@click.option(
    "--schema",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_schema,
    help="Print the JSON Schema of a suite, for editors.",
)
def test_command(**options: Any) -> None:
    """Run an agent on each case of SUITE, a YAML, JSONL or CSV file, and judge its runs.

    Reports and exits as `iris check` does.
    """
    from .test_run import Request, run_test

    request = Request(**options)
    if [request.agent, request.command, request.url].count(None) != 2:
        raise click.UsageError("Give one of --agent, --command and --url.")
    if (request.headers or request.otlp_port) and not request.url:
        raise click.UsageError("--header and --otlp-port go with --url.")
    if request.replace and not request.run:
        raise click.UsageError("--replace needs --run NAME.")
    if request.update_baseline and request.patterns:
        raise click.UsageError("--update-baseline would drop the cases that -k leaves out.")
    with reserved_stdout() as out:
        exit_code = run_test(request, out)
    sys.exit(exit_code)
