"""The board, the outbox and what buttons do."""

from sqlalchemy import Column, Index, LargeBinary, UniqueConstraint

from store.tables.base import flag, json, moment, number, private_table, text, within

tasks = private_table(
    "tasks",
    text("kind", null=True),
    text("key", null=True),
    text("title"),
    text("status"),
    json("payload"),
    json("state"),
    json("result", null=True),
    json("place", null=True),
    text("block_kind", null=True),
    text("block_reason", null=True),
    number("attempts", 0),
    number("runs", 1),
    moment("not_before"),
    text("lease", null=True),
    moment("lease_until", null=True),
    moment("due_at", null=True),
    number("memory_id", null=True),
    moment("created_at"),
    moment("updated_at"),
    UniqueConstraint("space_id", "key", "origin_id"),
    Index(None, "status", "not_before"),
)

comments = private_table(
    "comments",
    number("task_id"),
    moment("at"),
    text("by"),
    text("text"),
    within("task_id", "tasks"),
    Index(None, "space_id", "task_id"),
    merge="follow",
)

posts = private_table(
    "posts",
    text("key", null=True),
    text("nonce"),
    text("platform"),
    json("place"),
    json("fallback", null=True),
    json("body", null=True),
    number("version", 1),
    flag("due", True),
    flag("withdrawn"),
    text("message", null=True),
    number("attempts", 0),
    moment("not_before"),
    text("failure", null=True),
    # No foreign key: a post must outlive its memory for long enough to be taken out of the chat.
    number("card", null=True),
    Column("marks", LargeBinary),  # Keyed digests of the words that answers have shown in this message.
    Index(None, "space_id", "key"),
    Index(None, "space_id", "card"),
    Index(None, "due", "platform"),
)

post_subjects = private_table(
    "post_subjects",
    number("post_id"),
    number("memory_id"),
    within("post_id", "posts"),
    UniqueConstraint("space_id", "post_id", "memory_id"),
    Index(None, "space_id", "memory_id"),
    merge="follow",
)

actions = private_table(
    "actions", text("token"), text("command"), json("arguments"), moment("created_at"), UniqueConstraint("token")
)
