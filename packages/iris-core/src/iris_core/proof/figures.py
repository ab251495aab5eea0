"""Precision, recall and F1 with 95% intervals, as table rows."""

from collections.abc import Mapping, Sequence

from ..model.stats import wilson
from ..rules.accuracy import Counts

HEADINGS = ("Rule", "Cases", "TP", "FP", "FN", "TN", "Precision", "Recall", "F1")


def figures(counts: Counts) -> tuple[str, str, str]:
    """Return precision, recall and F1, each with its interval."""
    hits, wrong = counts.tp, counts.fp + counts.fn
    # F1 is 2J / (1 + J) for the proportion J = TP / (TP + FP + FN), so J's interval carries over.
    overlap = (hits / ((hits + wrong) or 1), *wilson(hits, hits + wrong))
    f1 = _with_interval(*(2 * j / (1 + j) for j in overlap)) if hits + wrong else "n/a"
    return _proportion(hits, hits + counts.fp), _proportion(hits, hits + counts.fn), f1


def rows(measured: Mapping[str, Counts]) -> list[Sequence[str]]:
    """Return a row for each rule, under `HEADINGS`."""
    return [
        (name, *map(str, (c.n, c.tp, c.fp, c.fn, c.tn)), *figures(c))
        for name, c in measured.items()
    ]


def markdown_table(measured: Mapping[str, Counts]) -> str:
    """Return the table for the accuracy page."""
    named = {f"`{name}`": counts for name, counts in measured.items()}
    lines = [HEADINGS, ["---", *["---:"] * (len(HEADINGS) - 1)], *rows(named)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def text_table(measured: Mapping[str, Counts]) -> str:
    """Return the table for a terminal."""
    lines = [HEADINGS, *rows(measured)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])
        for line in lines
    )


def _proportion(hits: int, total: int) -> str:
    return _with_interval(hits / total, *wilson(hits, total)) if total else "n/a"


def _with_interval(point: float, low: float, high: float) -> str:
    return f"{point:.2f} ({low:.2f}-{high:.2f})"
