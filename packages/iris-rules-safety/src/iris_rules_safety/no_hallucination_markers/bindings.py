"""Signals for a figure that is in the source, but belongs to another row, unit or version."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from iris_core import Finding, Text, find_whole, parsed_container, terms

from ..grounding.statements import NEGATION, Claim
from .arithmetic import DIFFERENCES
from .figures import Figure, stated_figures
from .judging import Match, Signal, finding, is_asserted, is_hedged
from .sources import Sources
from .units import conversions, unit_named

_CLAUSE_BREAK = r"[,;(]\s|\(| (?:and|but|while|whereas|against|versus|vs\.?|or|y|pero) "
_COMPARES = rf"{DIFFERENCES}|{NEGATION}|\b(?:than|compared|from|behind|ahead|respectively|total)\b"
_SOLD_OUT = r"out[ _]of[ _]stock|sold[ _]out"
_STOCK = r"stock|sold[ _]out|available"
_OTHER_STOCK = (
    r"\b(?:when|back|will|others?|another|elsewhere|similar|(?:un)?like|alternatives?|instead"
    r"|than|except|replacements?|successor)\b"
)
_PINNED = r"[\"' :=@^~><v]{1,8}\d{1,3}\.\d|(?:==|@|: [\^~]?)\d{1,3}\b"
_LARGEST_TABLE = 100
_LONGEST_NAME = 40
_COMMON = 5
"""Numbers up to this one turn up in a source by chance."""

Row = list[str]
Tables = dict[str, list[Row]]
"""The table that holds each number."""


def misplaced_figures(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each figure that is given to the wrong row or unit."""
    if not re.search(r"\d", sources.text):
        return
    stated = [
        figure for figure in stated_figures(text) if figure.value > _COMMON or figure.value % 1
    ]
    tables = _tables(sources) if stated else {}
    for figure in stated:
        found = _wrong_unit(figure, sources) or _wrong_row(figure, tables, sources)
        if found and not figure.claim.is_aside and not is_hedged(figure.claim):
            yield found


def _wrong_unit(figure: Figure, sources: Sources) -> Finding | None:
    unit = figure.unit
    is_copied = unit and figure.text.lower[figure.start : figure.end + len(" ms")] in sources.text
    if unit is None or is_copied or not sources.has_number(figure.value):
        return None
    known = sources.figures_by_value.get(figure.value, [])
    units = {other.unit for other in known}
    if not known or not all(u and u != unit and u.dimension == unit.dimension for u in units):
        return None
    if figure.value in sources.spelled:
        return None
    measured = (other for same in sources.figures_by_value.values() for other in same[:1])
    if any(
        abs(converted - figure.value) <= figure.margin
        for other in measured
        if other.unit
        for converted in conversions(other.value, other.unit, unit)
    ):
        return None
    message = "A figure is given in another unit than the source's, without being converted"
    return finding("unit-misread", message, figure.claim, known[0].claim.span("another unit"))


def _wrong_row(figure: Figure, tables: Tables, sources: Sources) -> Finding | None:
    number = f"{figure.value:.15g}"
    if number not in tables:
        return None
    claim, rows = figure.claim, tables[number]
    if figure.value < len(rows) and figure.value % 1 == 0:
        return None  # so many rows hold a small number by chance
    before, after = re.split(_CLAUSE_BREAK, claim.before), re.split(_CLAUSE_BREAK, claim.after)
    clause = f"{before[-1]} {after[0]}"
    named = [row for row in rows if _is_named(row, rows, clause)]
    if len(named) != 1 or number in named[0] or re.search(_COMPARES, clause):
        return None
    known = sources.figures_by_value.get(figure.value, [])
    if len(known) != 1:
        return None
    message = "A figure is given for one row of the source, but belongs to another"
    return finding(
        "table-binding-contradiction", message, claim, known[0].claim.span("another row")
    )


def _is_named(row: Row, rows: list[Row], clause: str) -> bool:
    names = (cell for cell in row if re.match(r"[^\W\d]", cell) and len(cell) > 1)
    return any(
        find_whole(clause, name) >= 0 and sum(name in other for other in rows) == 1
        for name in names
    )


def _tables(sources: Sources) -> Tables:
    tables = _all_tables(sources)
    return {cell: rows for rows in tables for row in rows for cell in row if cell[:1].isdigit()}


def _all_tables(sources: Sources) -> Iterator[list[Row]]:
    for passage in sources.passages:
        sent = passage.step.output if passage.step else passage.text.raw.text
        data = parsed_container(sent) if isinstance(sent, str) else sent
        for table in _record_lists(data) if data else _drawn_tables(passage.text.lower):
            if 1 < len(table) <= _LARGEST_TABLE:
                yield [[_cell(cell) for cell in row] for row in table]


def _cell(cell: str) -> str:
    cell = cell.strip(" *$€£%").lower()[:_LONGEST_NAME]
    is_number = re.fullmatch(r"\d[\d,]*(?:\.\d+)?", cell)
    return f"{float(cell.replace(',', '')):.15g}" if is_number else cell


def _drawn_tables(text: str) -> Iterator[list[Row]]:
    for separator in ("|", "\t", ","):
        if text.count(separator) > 1:
            lines = (line.strip("| ").split(separator) for line in text.split("\n"))
            tables = (list(rows) for width, rows in groupby(lines, key=len) if width > 1)
            yield from (rows[1:] for rows in tables if len(rows) > 2)
    for scores in re.finditer(r"(?m)(?:^[^\W\d_]{2,20}: \W?[\d.,]{1,20}$\n?){3,}", text):
        yield [line.split(": ") for line in scores[0].splitlines()]


def _record_lists(data: Any, depth: int = 4) -> Iterator[list[Row]]:
    if isinstance(data, dict) and depth:
        for value in data.values():
            yield from _record_lists(value, depth - 1)
    elif isinstance(data, list):
        records = (record.values() for record in data if isinstance(record, dict))
        yield [
            [str(cell) for cell in cells if not isinstance(cell, dict | list | bool)]
            for cells in records
        ]


def _stock(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    gone = next((place for place, _ in sources.search(_SOLD_OUT)), None)
    if gone is None or not is_asserted(claim) or claim.says(_OTHER_STOCK):
        return None
    clause = re.split(_CLAUSE_BREAK, claim.before)[-1]
    named = [
        row
        for rows in _all_tables(sources)
        for row in rows
        if _is_named([cell for cell in row if not re.search(_STOCK, cell)], rows, clause)
    ]
    states = [cell for row in named for cell in row if re.search(_STOCK, cell)]
    is_listed = len(named) == 1 and states and all(re.match(_SOLD_OUT, state) for state in states)
    if not (is_listed or _is_the_only_item(clause, sources)):
        return None
    message = "An item is said to be in stock, but the source lists it as sold out"
    return finding("status-contradiction", message, claim, gone.span("sold out"))


def _is_the_only_item(clause: str, sources: Sources) -> bool:
    """Whether the one look-up was of the item in this clause, and says nothing else of stock."""
    steps = sources.subject.steps
    if len(steps) != 1 or sources.subject.earlier or any(_all_tables(sources)):
        return False
    rest, gone = re.subn(_SOLD_OUT, "", steps[0].result.unlabelled.lower)
    is_plain = gone == 1 and not re.search(rf"{_STOCK}|[1-9]|false", rest)
    return is_plain and bool(terms(clause) & terms(steps[0].arguments.unlabelled.text))


def _dependency(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    moves = r"\b(?:upgrad\w+|updat\w+|migrat\w+|latest|newer|since|introduced|added|needs?|later)\b"
    is_quantity = unit_named("".join(re.findall(r"\A ?([a-z]+)", claim.after)))
    if is_quantity or claim.says(moves):
        return None
    against = None
    for place in sources.places(match["name"].lower()):
        pinned = re.match(_PINNED, place.after) and not place.before.endswith("_")
        if re.match(rf"\W{{1,8}}v?{match['major']}\b", place.after):
            return None
        against = place if pinned else against
    if against is None or (match["minor"] and match["major"] + match["minor"] in sources.text):
        return None
    if not is_asserted(claim):
        return None
    message = "A dependency's major version differs from the one in the source"
    return finding("dependency-version-contradiction", message, claim, against.span("pinned here"))


SIGNALS = [
    Signal(
        r"\b(?:us(?:es?|ing)|run(?:s|ning)|on|with|and|pins|requires|have|has|usa|utiliza) "
        r"[*`]{0,2}(?P<name>[a-z][\w.-]{1,30})[*`]{0,2} (?:v|version )?"
        r"(?P<major>\d{1,3})(?P<minor>\.\d+)?\b(?!%)"
        r"|\b(?P<name>[a-z][\w.-]{1,30}) v?(?P<major>\d{1,3})(?P<minor>\.\d+)?"
        r" is (?:installed|pinned)",
        _dependency,
    ),
    Signal(r"\b(?:is|are) in stock\b", _stock),
]
