"""Conversations: the source material."""

from sqlalchemy import Column, Index, LargeBinary, UniqueConstraint

from store.tables.base import flag, json, moment, number, private_table, text, within

conversations = private_table(
    "conversations",
    text("source"),
    text("key"),
    text("title"),
    text("url", null=True),
    text("project", null=True),
    text("form"),
    moment("started_at", null=True),
    flag("claimed", True),
    flag("waiting", True),
    flag("needs_model"),
    number("distilled_through", 0),
    number("task_id", null=True),
    # After a merge, the second copy of a conversation is kept out of sight for the sake of undoing it.
    number("folded_into", null=True),
    within("folded_into", "conversations"),
    UniqueConstraint("space_id", "key", "source", "origin_id"),
    Index(None, "space_id", "waiting", "started_at"),
    Index(None, "folded_into", "space_id"),
)

messages = private_table(
    "messages",
    number("conversation_id"),
    number("position"),
    text("key"),
    text("author"),
    moment("said_at", null=True),
    number("task_id", null=True),
    json("hints", null=True),
    text("text"),
    within("conversation_id", "conversations"),
    # With the last two, a search is filtered without reading any text.
    Index(None, "space_id", "conversation_id", "position", "said_at", "author"),
    merge="follow",
)

sentence_vectors = private_table(
    "sentence_vectors",
    number("message_id"),
    text("model"),
    json("spans"),
    Column("vectors", LargeBinary, nullable=False),
    within("message_id", "messages"),
    UniqueConstraint("space_id", "message_id"),
    merge="follow",
)
