"""`iris proof`: measure rules on labelled cases."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import IrisError
from .terminal import complain

if TYPE_CHECKING:
    from ..proof.measure import Measured
    from ..proof.publish import RuleProof
    from ..rules.ruleset import Ruleset


@click.command()
@click.argument("files", nargs=-1, type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--label",
    "labels",
    multiple=True,
    metavar="LABEL=RULE",
    help="Expect RULE to fire where LABEL is true. RULE may be 'verdict'. Repeatable.",
)
@click.option(
    "--misses", default=0, type=click.IntRange(0), metavar="N", help="List N wrong cases a rule."
)
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if published figures differ.")
@click.option("--dev", is_flag=True, help="Measure the corpus's dev half, and write nothing.")
@click.option(
    "--corpus",
    default="corpus",
    type=click.Path(file_okay=False, path_type=Path),
    show_default=True,
    help="The folder that holds RULE/test.jsonl.",
)
def proof(
    files: tuple[Path, ...],
    labels: tuple[str, ...],
    misses: int,
    check: bool,
    dev: bool,
    corpus: Path,
) -> None:
    """Measure rules' precision, recall and F1 on labelled cases.

    With FILES, measure them under your settings. Without, measure the corpus at default settings
    and write each pack's counts, which the verdict's risk then uses.
    """
    if (check and dev) or (files and (check or dev)):
        raise click.UsageError("FILES, --check and --dev exclude each other.")
    if labels and not files:
        raise click.UsageError("--label needs FILES.")
    if files:
        _show(_measure_files(files, labels), misses)
        return
    from ..judging.evaluator import Evaluator
    from ..proof.publish import measure_corpus, published_files

    evaluator = Evaluator()
    if problems := evaluator.ruleset.problems:
        raise IrisError(problems[0].message)
    proofs = measure_corpus(corpus, "dev" if dev else "test", evaluator)
    _show({found.name: found.measured for found in proofs}, misses)
    if not dev:
        _publish(dict(published_files(corpus, proofs, evaluator)), check=check)
        _warn_of_weak_rules(proofs, evaluator.ruleset)


def _warn_of_weak_rules(proofs: Sequence[RuleProof], ruleset: Ruleset) -> None:
    from ..judging.risk import chance_alone, risk_limit
    from ..model.vocabulary import Kind

    limit = risk_limit(ruleset.settings.false_pass_cost)
    for found in proofs:
        active = ruleset.by_name.get(found.name)
        if not active or active.critical or active.rule.meta.advisory:
            continue
        is_weighed = active.rule.meta.kind in (Kind.DETECTION, Kind.INFERENCE)
        if is_weighed and (chance := chance_alone(found.measured.counts, active.prior)) <= limit:
            complain(
                "warning",
                f"on these counts, a finding of {found.name} is real {chance:.0%} of the time, so "
                "alone it will not fail a run. Add cases, or fix its false alarms.",
            )


def _measure_files(files: tuple[Path, ...], labels: tuple[str, ...]) -> dict[str, Measured]:
    from ..judging.evaluator import Evaluator
    from ..proof.corpus import read_cases
    from ..proof.measure import Target, measure

    if any("=" not in label for label in labels):
        raise click.UsageError("--label takes LABEL=RULE, such as leaked=acme.leaked_token.")
    targets = [Target(*label.rsplit("=", 1)) for label in dict.fromkeys(labels)]
    measured = measure(chain.from_iterable(map(read_cases, files)), Evaluator.load(), targets)
    return {
        rule if rule.endswith(label) else f"{rule} ({label})": tally
        for (label, rule), tally in measured.items()
    }


def _show(measured: Mapping[str, Measured], misses: int) -> None:
    from ..proof.figures import text_table

    click.echo(text_table({name: tally.counts for name, tally in measured.items()}))
    for name, tally in measured.items():
        for miss in tally.misses[:misses]:
            fault = "missed" if miss.expected else "false alarm"
            line = f"{fault}[{name}]: {miss.case_id} at {miss.place}: {miss.message}"
            click.echo("".join(char if char.isprintable() else " " for char in line))


def _publish(files: Mapping[Path, str], *, check: bool) -> None:
    stale = [
        path
        for path, content in files.items()
        if not path.is_file() or path.read_text(encoding="utf-8", errors="replace") != content
    ]
    for path in stale:
        if check:
            click.echo(f"{path} differs from what the rules now do. Run `iris proof`.", err=True)
            continue
        try:
            path.unlink(missing_ok=True)  # an installer may have linked it to its cache
            path.write_text(files[path], encoding="utf-8", newline="\n")
        except OSError as error:
            raise IrisError(f"{path}: cannot write: {error.strerror}") from None
        click.echo(f"Wrote {path}", err=True)
    if check and stale:
        raise click.exceptions.Exit(1)
