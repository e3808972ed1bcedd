"""Creating the schema, and bringing an older database up to it."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from store.errors import StoreError
from store.search.postgres_nearest import set_up
from store.tables import metadata

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).parent / "migrations"
# Revisions are numbered files, so the newest is known without the cost of importing Alembic.
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9][0-9][0-9][0-9]_*.py"))


def revision(connection: Connection) -> str | None:
    """The database's revision, or None if it is empty. One from a later release is refused."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    found = str(connection.scalar(text("SELECT version_num FROM alembic_version")))
    if found not in REVISIONS:
        raise StoreError(
            f"This database has format {found}, which is newer than this Hearthkeep's {REVISIONS[-1]}. "
            "It was not changed. Upgrade Hearthkeep, or restore a backup made by this version."
        )
    return found


def declared(table: str) -> bool:
    """Whether the schema declares this table. Search indexes are not declared: they come and go with spaces."""
    return not table.startswith(("words_", "alembic_"))


def create(connection: Connection, wanted: str | None = None) -> None:
    """Make the schema in an empty database: the newest, unless an earlier revision is wanted."""
    if wanted not in (None, REVISIONS[-1]):
        upgrade(connection, wanted)
    else:
        # The same as all the migrations give (a test compares them), only sooner.
        metadata.create_all(connection, checkfirst=False)
        connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"))
        connection.execute(text("INSERT INTO alembic_version VALUES (:newest)"), {"newest": REVISIONS[-1]})
    if connection.dialect.name == "postgresql":
        set_up(connection)


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def upgrade(connection: Connection, wanted: str | None = None) -> None:
    from alembic import command

    command.upgrade(alembic_config(connection), wanted or "head")
