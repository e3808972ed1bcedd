"""Agents' tokens and Hermes links. Each names the profile that allowed it, and lapses if the space changes hands."""

from sqlalchemy import UniqueConstraint

from store.tables.base import flag, json, moment, number, private_table, text, within

hermes_links = private_table(
    "hermes_links",
    number("profile_id"),
    text("path"),
    text("files"),
    flag("recall"),
    flag("terminal"),
    moment("learns_since", null=True),
    moment("learnt_at", null=True),
    json("told", null=True),
    UniqueConstraint("space_id", "path"),
    merge="stay",
)

agent_tokens = private_table(
    "agent_tokens",
    number("profile_id"),
    text("peer"),
    text("title"),
    text("digest"),
    number("link_id", null=True),
    moment("created_at"),
    moment("used_at", null=True),
    within("link_id", "hermes_links"),
    UniqueConstraint("digest"),
    merge="stay",
)
