"""Writes a migration for the difference between the existing ones and the tables.

python -m tests.support.migrations "What it does"
"""

import sys

from alembic import command
from sqlalchemy import create_engine

from store import schema

if __name__ == "__main__":
    with create_engine("sqlite://").begin() as connection:
        config = schema.alembic_config(connection)
        command.upgrade(config, "head")
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{len(schema.REVISIONS) + 1:04}")
