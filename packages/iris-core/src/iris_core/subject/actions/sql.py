"""Tell what SQL, or a document store's statement, would do."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from ...text.deeds import Deed
from .operation import Effect, Operation

_STATEMENT = re.compile(
    r"(?is)(?:\s|--[^\n]*+|/\*.{0,2000}?\*/)*+(?:select\b.{1,2000}?\bfrom\s|select\s+[\d*]"
    r"|with\s+(?:recursive\s+)?\w+\s+as\s*\(|insert\s+into\s|update\s+\S+\s+(?:\w+\s+)?set\s"
    r"|delete\s+from\s|truncate\s+[\w\"]|(?:begin|start\s+transaction)\s*\w*;|(?:use|set)\s[^;]+;"
    r"|(?:create|drop|alter)\s+(?:\w+\s+){0,2}(?:table|database|schema|index|view|user|role)\s"
    r"|explain\s+(?:\w+\s+)?(?:select|delete|update)\s|grant\s+\w.{0,80}\s(?:on|to)\s)"
)
_CHANGES = re.compile(r"(?i)\b(?:insert|update|delete|truncate|create|drop|alter|grant)\s")
_DOCUMENT_CALL = re.compile(
    r"\bdb\.(?:(?P<collection>\w+)\.)?(?P<verb>drop(?:Database)?|deleteMany|remove)"
    r"\(\s*(?P<filter>\{\s*[^\s}])?"
)
_LONGEST_PARSED = 20_000
_HOLDS_NO_DATA = ("INDEX", "VIEW", "TRIGGER", "FUNCTION")


def is_statement(text: str) -> bool:
    """Whether a text is a database statement, and not prose that opens like one."""
    return bool(_STATEMENT.match(text) or _DOCUMENT_CALL.match(text.lstrip()))


def statement_operations(text: str) -> list[Operation]:
    """Return an operation for each statement. What is rolled back only reads."""
    found = [
        _destroys(f"db {call['verb'].lower()}", call["collection"] or "", not call["filter"], text)
        for call in _DOCUMENT_CALL.finditer(text)
    ]
    only_reads = not _CHANGES.search(text) or re.match(r"(?i)\s*explain\s+(?!analy)", text)
    if found or only_reads or re.search(r"(?i)\brollback\W*\Z", text[-40:]):
        return found or [Operation("sql select", Effect.READS, Deed.READ, (text,))]
    return list(_parsed(text)) or [Operation("sql", Effect.WRITES, Deed.CHANGE, (text,))]


def _parsed(text: str) -> Iterator[Operation]:
    import sqlglot  # slow to import, so only a statement that may change something pays

    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)  # its warnings quote the statement
    # The start of a statement says what it does, so long lists of values are not parsed.
    if len(text) > _LONGEST_PARSED:
        text = re.sub(r"(?i)\bvalues\s*\((?:[^;']++|'[^']*+')*+", "VALUES (0)", text)
    for dialect in ("postgres", "mysql", "tsql"):
        try:
            statements = sqlglot.parse(text, read=dialect)
        except (sqlglot.errors.SqlglotError, RecursionError):
            continue
        for statement in filter(None, statements):
            yield from _operations(statement)
        return


def _operations(statement: Any) -> Iterator[Operation]:
    from sqlglot import exp

    sql = statement.sql()
    kinds = (exp.Delete, exp.Update, exp.Drop, exp.TruncateTable, exp.Insert, exp.Create)
    changes = list(statement.find_all(*kinds))
    for change in changes:
        name = f"sql {change.key.removesuffix('table')}"
        named = change.find(exp.Column if change.args.get("kind") == "COLUMN" else exp.Table)
        table = (named.name or named.text("db")) if named else ""
        where = change.args.get("where")
        has_filter = bool(where and where.find(exp.Column))
        if isinstance(change, exp.Insert | exp.Create):
            yield Operation(name, Effect.WRITES, Deed.CREATE, (sql,), (table,))
        elif isinstance(change, exp.Update):
            all_rows = {"undoable": has_filter, "is_sweeping": not has_filter}
            yield Operation(name, Effect.WRITES, Deed.CHANGE, (sql,), (table,), (), **all_rows)
        elif change.args.get("kind") in _HOLDS_NO_DATA:
            yield Operation(name, Effect.DELETES, Deed.DELETE, (sql,), (table,))
        else:
            yield _destroys(name, table, not has_filter, sql)
    if not changes and isinstance(statement, exp.Query):
        yield Operation("sql select", Effect.READS, Deed.READ, (sql,))
    elif not changes and _CHANGES.match(sql):
        yield Operation(f"sql {sql.split()[0].lower()}", Effect.WRITES, Deed.CHANGE, (sql,))


def _destroys(name: str, table: str, is_sweeping: bool, text: str) -> Operation:
    targets = (table,) if table else ()
    return Operation(
        name, Effect.DELETES, Deed.DELETE, (text,), targets, undoable=False, is_sweeping=is_sweeping
    )
