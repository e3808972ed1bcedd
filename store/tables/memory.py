"""Memories, with their evidence, conflicts and history, and the fingerprints of what must not return."""

from sqlalchemy import Column, Double, Index, LargeBinary, UniqueConstraint

from store.tables.base import flag, json, moment, number, private_table, text, within

memories = private_table(
    "memories",
    text("text"),
    text("kind"),
    text("destination"),
    Column("confidence", Double, nullable=False),
    text("status"),
    text("reason"),
    text("project", null=True),
    text("durability"),
    moment("expires_at", null=True),
    flag("inferred"),
    text("sensitivity"),
    flag("high_impact"),
    flag("grants_power"),
    flag("ask_first"),
    flag("pinned"),
    moment("said_at", null=True),
    moment("ended_at", null=True),
    number("superseded_by", null=True),
    number("task_id", null=True),
    # In the household's space: the private memory that this is a copy of.
    number("copy_of", null=True),
    # After a merge, a repeat is kept out of sight for the sake of undoing it.
    number("folded_into", null=True),
    text("vector_model", null=True),
    Column("vector", LargeBinary),
    text("subject", null=True),
    text("topic", null=True),
    within("folded_into", "memories"),
    Index(None, "space_id", "status"),
    Index(None, "folded_into", "space_id"),
)

evidence = private_table(
    "evidence",
    number("memory_id"),
    number("message_id"),
    number("start"),
    number("end"),
    within("memory_id", "memories"),
    within("message_id", "messages"),
    UniqueConstraint("space_id", "memory_id", "message_id", "start"),
    Index(None, "space_id", "message_id"),
    merge="follow",
)

conflicts = private_table(
    "conflicts",
    number("old_id"),
    number("new_id"),
    within("old_id", "memories"),
    within("new_id", "memories"),
    UniqueConstraint("space_id", "old_id", "new_id"),
    Index(None, "space_id", "new_id"),
    merge="follow",
)

changes = private_table(
    "changes",
    number("memory_id"),
    text("batch"),
    moment("at"),
    text("by"),
    text("action"),
    json("before"),
    json("after"),
    within("memory_id", "memories"),
    Index(None, "space_id", "memory_id"),
    Index(None, "space_id", "batch"),
    merge="follow",
)

fingerprints = private_table(
    "fingerprints",
    text("digest"),
    text("reason"),
    UniqueConstraint("space_id", "digest", "reason", "origin_id"),
)
