"""Memory servers, and what each one has been sent. Neither holds anyone's words, and a merge hands neither on."""

from sqlalchemy import UniqueConstraint

from store.tables.base import number, private_table, text, within

servers = private_table(
    "servers",
    text("name"),
    text("kind"),
    text("address"),
    text("namespace"),
    text("mode"),
    UniqueConstraint("space_id", "name"),
    merge="stay",
)

pushes = private_table(
    "pushes",
    number("server_id"),
    text("digest"),
    # No foreign key: a row must outlive its memory for long enough to be taken off the server.
    number("memory_id"),
    text("remote_id", null=True),
    within("server_id", "servers"),
    UniqueConstraint("space_id", "server_id", "digest"),
    merge="stay",
)
