"""Add alerts and acceptances, tell estimated costs apart, and index evaluations with no trace."""

from contextlib import suppress

import sqlalchemy as sa
from alembic import op

from iris_server.store.errors import DamagedRecordError
from iris_server.store.packing import unpack_evaluation, words_of
from iris_server.store.search import add_to_index

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    """Create the tables, and fill in what is new."""
    op.create_table(
        "alerts",
        sa.Column("alert_id", sa.Text, primary_key=True, autoincrement=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("trace_id", sa.Text),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("count", sa.Integer, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("first_due_at", sa.BigInteger, nullable=False),
        sa.Column("due_at", sa.BigInteger),
    )
    op.create_index("alerts_by_kind", "alerts", ["kind"])
    op.create_index("alerts_by_due_at", "alerts", ["due_at"])
    op.create_table(
        "watches",
        sa.Column("agent", sa.Text, primary_key=True, autoincrement=False),
        sa.Column("state", sa.Text, nullable=False),
    )
    op.create_table(
        "acceptances",
        sa.Column(
            "position",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            primary_key=True,
            autoincrement=False,
        ),
        sa.Column("entry", sa.Text, nullable=False),
    )
    op.add_column(
        "usage_totals", sa.Column("estimated", sa.Double, nullable=False, server_default="0")
    )
    # Until now this was known only of whole traces, so any of the agent's at that time counts.
    op.execute(
        "UPDATE usage_totals SET estimated = calls - unpriced WHERE kind = 'model' AND EXISTS ("
        "SELECT 1 FROM trace_totals t WHERE t.grain = usage_totals.grain "
        "AND t.bucket = usage_totals.bucket AND t.agent_name = usage_totals.agent_name "
        "AND t.cost_source IN ('estimated', 'incomplete'))"
    )
    _index_evaluations(op.get_bind())


def _index_evaluations(connection: sa.Connection) -> None:
    page = sa.text(
        "SELECT seq, body FROM evaluations JOIN evaluation_bodies USING (seq) "
        "WHERE standing IS NULL AND seq > :last ORDER BY seq LIMIT 500"
    )
    last = 0
    while rows := connection.execute(page, {"last": last}).all():
        words = {}
        for last, body in rows:
            with suppress(DamagedRecordError):
                words[-last] = words_of(unpack_evaluation(bytes(body)))
        add_to_index(connection, dict(sorted(words.items())))
