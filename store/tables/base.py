"""How private tables are made, so that each one is walled in the same way."""

from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)
from sqlalchemy.schema import SchemaItem

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "pk": "pk_%(table_name)s",
    }
)
Id = BigInteger().with_variant(Integer, "sqlite")


Merging = Literal["move", "stay", "follow"]


class Private(NamedTuple):
    merge: Merging
    keys: tuple[tuple[str, str], ...]  # Each `within` column, with the table that it refers to.


PRIVATE: dict[str, Private] = {}


def text(name: str, *, null: bool = False) -> Column[str]:
    return Column(name, Text, nullable=null)


def number(name: str, default: int | None = None, *, null: bool = False) -> Column[int]:
    return Column(name, Id, nullable=null, default=default)


def moment(name: str, *, null: bool = False) -> Column[float]:
    return Column(name, Double[float](), nullable=null)


def flag(name: str, default: bool = False) -> Column[bool]:
    return Column(name, Boolean, nullable=False, default=default)


def json(name: str, *, null: bool = False) -> Column[Any]:
    return Column(name, JSON(none_as_null=True), nullable=null)


def private_table(name: str, *items: SchemaItem, merge: Merging = "move") -> Table:
    """A table whose every row belongs to one space and remembers the space it was made in.

    `merge` says what a merge of two profiles does with the rows. "move": they go along, and return to their origin
    if it is undone. "follow": they go wherever the row named by their first `within` key goes. "stay": they are
    not handed on, as befits credentials and destinations.
    """
    keys = tuple(
        (item.column_keys[1], item.elements[1].target_fullname.removesuffix(".id"))
        for item in items
        if isinstance(item, ForeignKeyConstraint)
    )
    PRIVATE[name] = Private(merge, keys)
    return Table(
        name,
        metadata,
        Column("id", Id, primary_key=True),
        Column("space_id", Id, ForeignKey("spaces.id", ondelete="CASCADE"), nullable=False),
        number("origin_id"),
        UniqueConstraint("space_id", "id"),
        *items,
        # An id is never used twice, so a stale button cannot reach a newer row.
        sqlite_autoincrement=True,
    )


def within(column: str, table: str) -> ForeignKeyConstraint:
    """A reference that cannot leave its space. It is checked at commit, so that a merge can move both ends."""
    return ForeignKeyConstraint(
        ["space_id", column],
        [f"{table}.space_id", f"{table}.id"],
        ondelete="CASCADE",
        deferrable=True,
        initially="DEFERRED",
    )
