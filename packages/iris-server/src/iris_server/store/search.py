"""The full-text index: FTS5 on SQLite, and a GIN index of lexemes on PostgreSQL."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Double,
    Select,
    Text,
    cast,
    column,
    delete,
    func,
    literal_column,
    select,
    table,
)
from sqlalchemy.dialects.postgresql import TSQUERY

from .columns import is_sqlite
from .inserts import Insert, NewRows, insert_all
from .words import Term

_search = table("search", column("rowid", BigInteger), column("words", Text))
_INSERT = Insert(_search)
_LEXEMES: ColumnElement[Any] = literal_column("array_to_tsvector(string_to_array(words, ' '))")
# A tsvector holds at most 1 MB, so a long trace takes several rows. They overlap for phrases.
_WORDS_A_ROW = 3000
_OVERLAP = 500
_TYPICAL_LENGTH = 2000.0


def add_to_index(connection: Connection, words: Mapping[int, str]) -> None:
    """Index words at once. A released migration calls this."""
    insert_all(connection, [index_rows(connection, words)])


def index_rows(connection: Connection, words: Mapping[int, str]) -> NewRows:
    """Return what indexes traces' words by their `seq`."""
    return _INSERT, [
        {"rowid": seq, "words": part}
        for seq, text in words.items()
        for part in ([text] if is_sqlite(connection) else _parts(text))
    ]


def remove_from_index(connection: Connection, seqs: Sequence[int]) -> None:
    """Forget traces' words."""
    connection.execute(delete(_search).where(_search.c.rowid.in_(seqs)))


def matching(connection: Connection, terms: Sequence[Term], *, ranked: bool) -> Select[Any]:
    """Select the `seq` of the traces that hold every term and, if `ranked`, their `relevance`."""
    seq = _search.c.rowid.label("seq")
    if is_sqlite(connection):
        wanted = " ".join(f'"{" ".join(term.words)}"{"*" * term.is_prefix}' for term in terms)
        found = select(seq).where(_search.c.words.op("MATCH")(wanted))
        relevance: ColumnElement[Any] = literal_column("-bm25(search)")
    else:
        held = [_holds(term) for term in terms]
        found = select(seq).group_by(_search.c.rowid)
        for condition in held:
            found = found.where(_search.c.rowid.in_(select(seq).where(condition).correlate(None)))
        relevance = sum(map(_weight, terms[1:]), _weight(terms[0]))
    return found.add_columns(relevance.label("relevance")) if ranked else found


def _parts(text: str) -> Iterator[str]:
    words = text.split()
    for start in range(0, len(words), _WORDS_A_ROW):
        yield " ".join(words[start : start + _WORDS_A_ROW + _OVERLAP])


def _holds(term: Term) -> ColumnElement[bool]:
    lexemes = " & ".join(f"'{word}'" for word in term.words) + ":*" * term.is_prefix
    has_words = _LEXEMES.bool_op("@@")(cast(lexemes, TSQUERY))
    if len(term.words) == 1:
        return has_words
    return has_words & (func.strpos(" " + _search.c.words + " ", term.spelled) > 0)


def _weight(term: Term) -> ColumnElement[Any]:
    """BM25's weight for how often a term occurs in a text of this length."""
    text, spelled = " " + _search.c.words + " ", term.spelled
    length = cast(func.sum(func.length(text)), Double)
    count = (length - func.sum(func.length(func.replace(text, spelled, "")))) / len(spelled)
    return count / (count + 0.3 + 0.9 * length / _TYPICAL_LENGTH)
