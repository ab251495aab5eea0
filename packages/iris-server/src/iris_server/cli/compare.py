"""`iris compare`: did a change make the agent worse?"""

import json
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from iris_core.cli.gate import ExitCode
from iris_core.cli.options import config_option
from iris_core.cli.terminal import printable
from iris_core.errors import IrisError, suggestion

from .database import db_path_option

if TYPE_CHECKING:
    from ..services.comparison import Comparison
    from ..services.iris import Iris

_LISTED = 50


@click.command()
@click.argument("before")
@click.argument("after")
@click.option(
    "--fail-on",
    type=click.Choice(["worse"]),
    help="Exit 1 if the pass rate fell beyond chance, or critical failures rose.",
)
@click.option("--rejudge", is_flag=True, help="First judge both runs by today's rules.")
@click.option("--force", is_flag=True, help="Compare runs of different rules, settings or agents.")
@click.option(
    "--report", type=click.Choice(["text", "json"]), default="text", help="What to print."
)
@config_option
@db_path_option
def compare(
    before: str,
    after: str,
    fail_on: str | None,
    rejudge: bool,
    force: bool,
    report: str,
    config: Path | None,
    db_path: Path | None,
) -> None:
    """Compare two stored runs, and list the cases that flipped.

    Exits 2 if a run has no verdicts or the two are not comparable.
    """

    from ..services.comparing import compare_runs
    from ..services.iris import Iris
    from ..services.reevaluating import compare_rejudged
    from ..services.runs import list_runs

    with closing(Iris.load(config, db_path)) as iris:
        comparison = (compare_rejudged if rejudge else compare_runs)(
            iris, before, after, force=force
        )
        for side in (comparison.before, comparison.after):
            if not side.n:
                known = [run.run_id for run in list_runs(iris, 20).runs if run.evaluated]
                raise IrisError(
                    f"The run '{side.run_id}' has no verdicts. {suggestion(side.run_id, known)} "
                    "To store a file as a run: iris ingest --run NAME FILE"
                )
    if comparison.method == "none":
        reasons = "; ".join(comparison.incomparable_because)
        raise IrisError(
            f"The runs are not comparable: {reasons}. --rejudge judges both by today's rules "
            "first, and --force compares them as they are."
        )
    lines = comparison_lines(iris, comparison, as_json=report == "json")
    click.echo("\n".join(map(printable, lines)))
    if fail_on and comparison.worse:
        sys.exit(ExitCode.TRIPPED)


def comparison_lines(iris: "Iris", comparison: "Comparison", *, as_json: bool = False) -> list[str]:
    """Return what to print, with the secrets in case keys masked."""
    from iris_core.judging.masking import mask_text

    maskers = iris.evaluator.maskers
    comparison.flaky_cases = [mask_text(key, maskers) for key in comparison.flaky_cases]
    for flip in comparison.discordant:
        flip.case_key = mask_text(flip.case_key, maskers)
    for failure in comparison.new_failures:
        failure.case_key = failure.case_key and mask_text(failure.case_key, maskers)
    return [json.dumps(comparison.to_wire())] if as_json else list(_text(comparison))


def _text(comparison: "Comparison") -> Iterator[str]:
    yield comparison.summary
    if comparison.forced:
        yield f"Forced, although {'; '.join(comparison.incomparable_because)}."
    for direction in ("regressed", "recovered"):
        flips = [
            f"{flip.case_key}  {', '.join(flip.rules)}  (trace {flip.after_trace_id})"
            for flip in comparison.discordant
            if flip.direction == direction
        ]
        yield from _section(f"Cases that {direction}", flips)
    new = [
        f"{case.case_key or 'no case key'}  {', '.join(case.rules)}  (trace {case.trace_id})"
        for case in comparison.new_failures
    ]
    yield from _section("New cases that did not pass", new)
    rules = [
        f"{change.rule}  fired {change.failed_before:,} times, then {change.failed_after:,}  "
        f"(q = {change.q:.2g}{', worse' * change.worse}{', better' * change.better})"
        for change in (*comparison.regressions, *comparison.improvements)
    ]
    yield from _section("Rules that changed", rules)
    yield from _section(
        "Flaky cases, which both passed and failed in one run", comparison.flaky_cases
    )


def _section(heading: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield from ("", f"{heading} ({len(lines):,})")
        yield from (f"  {line}" for line in lines[:_LISTED])
    if len(lines) > _LISTED:
        yield f"  and {len(lines) - _LISTED:,} more, which --report json lists"
