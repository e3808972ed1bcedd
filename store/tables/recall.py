"""What recall keeps so that it need not work it out again. All of it can be made anew from the memories."""

from sqlalchemy import Column, LargeBinary, UniqueConstraint

from store.tables.base import number, private_table, text, within

# A memory's meaning together with that of its quote, its conversation's title and what it bears on.
cues = private_table(
    "cues",
    number("memory_id"),
    text("model"),
    Column("vector", LargeBinary, nullable=False),
    Column("facets", LargeBinary, nullable=False),  # The vectors of its words and of their context.
    within("memory_id", "memories"),
    UniqueConstraint("space_id", "memory_id"),
    merge="follow",
)
