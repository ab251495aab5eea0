"""Remember deletions, count only evaluations that stand, and mark findings one by one."""

import json
import zlib
from collections import Counter
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_GRAINS = {"evaluation_totals": (86_400, 3_600, 60), "firing_totals": (86_400, 3_600)}
_DIMENSIONS = {"evaluation_totals": ("kind", "eval_type", "verdict"), "firing_totals": ("rule",)}


def upgrade() -> None:
    """Add the table and the column, and correct what is stored."""
    op.create_table(
        "deletions", sa.Column("identity", sa.Text, primary_key=True, autoincrement=False)
    )
    op.add_column("findings", sa.Column("fingerprints", sa.Text))
    _mark_erased(op.get_bind())
    _count_out(op.get_bind())


def _mark_erased(connection: sa.Connection) -> None:
    untied = (
        "SELECT seq, body FROM evaluations JOIN evaluation_bodies USING (seq) "
        "WHERE trace_id IS NULL"
    )
    rows = connection.execute(sa.text(untied).execution_options(yield_per=500))
    if erased := [{"seq": seq} for seq, body in rows if _is_erased(body)]:
        marking = "UPDATE evaluations SET standing = 'erased' WHERE seq = :seq"
        connection.execute(sa.text(marking), erased)


def _is_erased(body: bytes) -> bool:
    try:
        return "erased_at" in json.loads(zlib.decompress(body))["evaluation"]
    except (zlib.error, ValueError):  # One damaged record must not keep the rest from opening.
        return False


def _count_out(connection: sa.Connection) -> None:
    gone = sa.text(
        "SELECT kind, eval_type, verdict, cost_usd, created_at, failed_rules FROM evaluations "
        "WHERE standing IN ('superseded', 'erased')"
    ).columns(failed_rules=sa.JSON)
    counts: Counter[tuple[Any, ...]] = Counter()
    costs: Counter[tuple[Any, ...]] = Counter()
    for row in connection.execute(gone):
        places = [("evaluation_totals", row[:3])]
        places += [("firing_totals", (rule,)) for rule in row.failed_rules]
        for table, dimensions in places:
            for grain in (0, *_GRAINS[table]):
                bucket = grain and row.created_at - row.created_at % (grain * 1_000_000)
                counts[table, grain, bucket, dimensions] += 1
                costs[table, grain, bucket, dimensions] += row.cost_usd or 0
    for key, count in counts.items():
        table, grain, bucket, dimensions = key
        where = dict(zip(_DIMENSIONS[table], dimensions, strict=True), grain=grain, bucket=bucket)
        cost = ", cost_usd = cost_usd - :cost" if table == "evaluation_totals" else ""
        matching = " AND ".join(f"{column} = :{column}" for column in where)
        statement = f"UPDATE {table} SET evaluations = evaluations - :count{cost} WHERE {matching}"
        connection.execute(sa.text(statement), where | {"count": count, "cost": costs[key]})
    for table in _GRAINS:
        connection.execute(sa.text(f"DELETE FROM {table} WHERE evaluations <= 0"))
