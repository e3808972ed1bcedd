"""Profiles, their accounts, spaces and settings."""

from sqlalchemy import Column, ForeignKey, Table, Text, UniqueConstraint

from store.tables.base import Id, json, metadata, moment, number, private_table, text


def _owner(*, null: bool = False, key: bool = False) -> Column[int]:
    return Column("profile_id", Id, ForeignKey("profiles.id", ondelete="CASCADE"), nullable=null, primary_key=key)


notes = Table("notes", metadata, Column("key", Text, primary_key=True), json("value"))

profiles = Table(
    "profiles",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    moment("created_at"),
    # A merged profile stays as an empty shell, so that the merge can be undone. It goes when its heir is erased.
    Column("merged_into", Id, ForeignKey("profiles.id", ondelete="CASCADE", deferrable=True, initially="DEFERRED")),
    sqlite_autoincrement=True,
)

aliases = Table("aliases", metadata, Column("peer", Text, primary_key=True), _owner(), moment("created_at"))

preferences = Table("preferences", metadata, _owner(key=True), Column("key", Text, primary_key=True), json("value"))

spaces = Table(
    "spaces",
    metadata,
    Column("id", Id, primary_key=True),
    _owner(null=True),
    text("name"),
    number("merged_into", null=True),
    UniqueConstraint("profile_id", "name"),
    sqlite_autoincrement=True,
)

space_notes = private_table(
    "space_notes", text("key"), json("value"), UniqueConstraint("space_id", "key"), merge="stay"
)

link_codes = Table(
    "link_codes",
    metadata,
    Column("digest", Text, primary_key=True),
    _owner(),
    text("peer"),
    moment("expires_at"),
    text("entered_by", null=True),
)

merges = Table(
    "merges",
    metadata,
    Column("id", Id, primary_key=True),
    _owner(),
    number("other_id"),
    moment("at"),
    json("log"),
    sqlite_autoincrement=True,
)
