"""Alembic runs this with the connection that store.schema hands it."""

from alembic import context

from store.schema import declared
from store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    include_name=lambda name, kind, _: kind != "table" or declared(name or ""),
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
