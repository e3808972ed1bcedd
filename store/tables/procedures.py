"""How much each skill is used, where that can be seen."""

from sqlalchemy import UniqueConstraint

from store.tables.base import moment, number, private_table, within

skill_uses = private_table(
    "skill_uses",
    number("memory_id"),
    moment("watched_at", null=True),
    moment("used_at", null=True),
    number("uses", 0),
    number("reported", 0),
    within("memory_id", "memories"),
    UniqueConstraint("space_id", "memory_id"),
    merge="follow",
)
