"""Tables, migrations and queries, on SQLite and PostgreSQL. No SQL lives elsewhere.

`errors`, `queries`, `records`, `packing` and `words` import no SQLAlchemy, so that a server can
start without it.
"""
