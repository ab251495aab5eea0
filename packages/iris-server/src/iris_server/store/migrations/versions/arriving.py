"""Hold the spans of traces that are still arriving, and let PostgreSQL number rows by itself."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    """Create the table and the sequences."""
    op.create_table(
        "arriving",
        sa.Column("piece_id", sa.Text, primary_key=True, autoincrement=False),
        sa.Column("external_id", sa.Text, nullable=False),
        sa.Column("trace_id", sa.Text, nullable=False),
        sa.Column("received_at", sa.BigInteger, nullable=False),
        sa.Column("spans", sa.Integer, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("body", sa.Text),
    )
    op.create_index(
        "arriving_by_external_id_received_at",
        "arriving",
        ["external_id", "received_at", "spans", "size", "trace_id"],
    )
    if op.get_bind().dialect.name == "postgresql":
        for table in ("traces", "evaluations"):
            op.execute(f"CREATE SEQUENCE {table}_numbers")
            op.execute(f"SELECT setval('{table}_numbers', max(seq)) FROM {table}")
