"""Make room for compressed traces. Those that are stored stay as they are."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    """Add the column."""
    op.add_column("trace_bodies", sa.Column("packed", sa.LargeBinary))
