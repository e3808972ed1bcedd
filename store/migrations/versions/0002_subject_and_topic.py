"""Give memories a subject and a topic. The note has the next start label those that exist."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("memories", sa.Column("subject", sa.Text(), nullable=True))
    op.add_column("memories", sa.Column("topic", sa.Text(), nullable=True))
    notes = sa.table("notes", sa.column("key", sa.Text()), sa.column("value", sa.JSON()))
    op.execute(notes.insert().values(key="unlabelled memories", value=True))
