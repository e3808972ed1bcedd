"""Alembic runs this with the connection that store.schema hands it."""

from alembic import context

from store.tables import metadata


def _declared(name: str | None, kind: str, _parents: object) -> bool:
    # Keyword indexes come and go with spaces, so they are no part of the declared schema.
    return not (kind == "table" and (name or "").startswith("words_"))


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    include_name=_declared,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
