"""Remember which stored trace a call with no parent span belongs to."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    """Create the table."""
    op.create_table(
        "span_links",
        sa.Column("digest", sa.Text, primary_key=True, autoincrement=False),
        sa.Column("external_id", sa.Text, nullable=False),
        sa.Column("made_at", sa.BigInteger, nullable=False),
    )
    op.create_index("span_links_by_age", "span_links", ["made_at"])
