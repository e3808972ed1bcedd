"""Finding sentences by meaning with pgvector, so that no process holds the vectors in memory."""

from array import array

from sqlalchemy import Connection, column, func, select, table, text
from sqlalchemy.exc import DBAPIError

from store.errors import StoreError
from store.search.filters import Filtering, Filters
from store.tables.history import conversations, messages, sentence_vectors

# Made from sentence_vectors by a trigger, and deleted with it, so nothing else needs to know of it.
_sentences = table("words_meanings", column("row_id"), column("embedding"))
_SET_UP = (
    """CREATE TABLE words_meanings (
        row_id bigint NOT NULL REFERENCES sentence_vectors ON DELETE CASCADE, embedding halfvec NOT NULL)""",
    "CREATE INDEX ON words_meanings (row_id)",
    """CREATE FUNCTION unpack_sentences() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE
        packed bytea := NEW.vectors || ''::bytea;
        width int := length(packed) / greatest(json_array_length(NEW.spans), 1);
    BEGIN
        INSERT INTO words_meanings
        SELECT NEW.id, ARRAY(
            SELECT (get_byte(packed, start + n) # 128) - 128 FROM generate_series(0, width - 1) AS n
        )::halfvec
        FROM generate_series(0, length(packed) - 1, greatest(width, 1)) AS start;
        RETURN NULL;
    END $$""",
    "CREATE TRIGGER unpack AFTER INSERT ON sentence_vectors FOR EACH ROW EXECUTE FUNCTION unpack_sentences()",
)


def set_up(connection: Connection) -> None:
    try:
        connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector")
    except DBAPIError as error:
        raise StoreError(
            "This database has no pgvector. Install pgvector 0.7 or later on the server, "
            "and run CREATE EXTENSION vector in the database as a superuser."
        ) from error
    for statement in _SET_UP:
        connection.exec_driver_sql(statement)


class PgVectorIndex(Filtering):
    """An exact scan of one space. In a shared approximate index, one person's rows would crowd out another's."""

    async def nearest(self, model: str, vector: bytes, limit: int, filters: Filters) -> list[int]:
        wanted = text("CAST(CAST(:wanted AS text) AS halfvec)").bindparams(wanted=str(array("b", vector).tolist()))
        query = (
            select(messages.c.id)
            .join_from(sentence_vectors, _sentences, _sentences.c.row_id == sentence_vectors.c.id)
            .join(messages, messages.c.id == sentence_vectors.c.message_id)
            .join(conversations, conversations.c.id == messages.c.conversation_id)
            .where(self.mine(sentence_vectors, sentence_vectors.c.model == model, *self.of_messages(filters)))
            .group_by(messages.c.id)
            .order_by(func.min(_sentences.c.embedding.op("<#>")(wanted)))
        )
        return list(await self.connection.scalars(query.limit(limit)))
