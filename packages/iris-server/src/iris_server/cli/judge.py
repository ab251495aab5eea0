"""`iris judge`: ask a language model about answers."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Any, TextIO

import click

from iris_core.cli.options import config_option, format_option

from .database import db_path_option


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--model", required=True, help="The judge, such as claude-haiku-4-5.")
@click.option(
    "--template",
    metavar="NAME",
    help="Grade accuracy, helpfulness, safety, correctness, faithfulness, task_completed, "
    "as_requested or relevance.",
)
@click.option("--rubric", help="Grade by these criteria of your own.")
@click.option("--citations", is_flag=True, help="Check each citation against its source.")
@click.option("--trace-id", "trace_ids", multiple=True, help="Judge a stored trace. Repeatable.")
@click.option("--output", help="Judge this answer.")
@click.option("--input", help="What the user asked.")
@click.option("--expected", help="A reference answer.")
@click.option(
    "--source",
    type=click.File(encoding="utf-8-sig"),
    metavar="FILE",
    help="The text that the answer should keep to.",
)
@click.option(
    "--provider", type=click.Choice(["anthropic", "openai"]), help="By default, the model's maker."
)
@click.option("--max-cost-usd", type=float, help="A lower cap for each answer.")
@click.option("--max-output-tokens", type=int, help="Room for the reply and its reasoning.")
@click.option("--timeout-ms", type=int, help="How long to wait for the model (60000).")
@click.option(
    "--report", type=click.Choice(["text", "json"]), default="text", help="What to print."
)
@format_option
@config_option
@db_path_option
def judge(
    files: tuple[str, ...],
    trace_ids: tuple[str, ...],
    citations: bool,
    source: TextIO | None,
    report: str,
    format_name: str | None,
    config: Path | None,
    db_path: Path | None,
    **options: Any,
) -> None:
    """Have a language model judge the traces in files or stdin, stored traces, or one answer.

    Exits 1 if an answer fails, and otherwise 2 if one got no verdict.
    """
    if [citations, bool(options["template"]), bool(options["rubric"])].count(True) != 1:
        raise click.UsageError("Give one of --template, --rubric and --citations.")
    if [bool(files), bool(trace_ids), options["output"] is not None].count(True) > 1:
        raise click.UsageError("Give only one of FILE, --trace-id and --output.")
    if not (files or trace_ids or options["output"] is not None) and sys.stdin.isatty():
        raise click.UsageError("Give a FILE, --trace-id or --output, or pipe traces in.")
    if citations and (source or options["input"] or options["expected"]):
        raise click.UsageError("--citations takes no --input, --expected or --source.")
    try:
        options["source_material"] = source.read() if source else None
    except UnicodeDecodeError:
        raise click.UsageError("--source: not UTF-8 text. Save it again as UTF-8.") from None

    from ..services.iris import Iris
    from .judge_run import JudgeRun, request_of

    request = request_of(options, citations=citations)
    with closing(Iris.load(config, db_path)) as iris:
        run = JudgeRun(iris, request, as_json=report == "json")
        if trace_ids:
            run.judge_stored(trace_ids)
        elif request.output is not None:
            run.judge_text()
        else:
            run.judge_files(files, format_name)
    sys.exit(run.finish())
