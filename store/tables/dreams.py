"""The lines that consolidation has proposed, and what became of them."""

from sqlalchemy import Index

from store.tables.base import json, number, private_table, text, within

proposals = private_table(
    "proposals",
    number("memory_id"),
    number("other_id", null=True),
    number("dream"),
    text("action"),
    text("text", null=True),
    json("cites"),
    text("digest"),
    text("basis"),
    text("state"),
    text("batch", null=True),
    json("lent"),
    within("memory_id", "memories"),
    within("other_id", "memories"),
    Index(None, "space_id", "memory_id"),
    Index(None, "space_id", "other_id"),
    merge="follow",
)
