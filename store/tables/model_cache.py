"""What chat models have said of conversations, kept so that nothing is paid for twice."""

from sqlalchemy import Index, UniqueConstraint

from store.tables.base import json, number, private_table, text, within

model_answers = private_table(
    "model_answers",
    number("conversation_id"),
    text("digest"),
    json("claims"),
    within("conversation_id", "conversations"),
    UniqueConstraint("space_id", "conversation_id", "digest"),
    Index(None, "space_id", "digest"),
    merge="follow",
)
