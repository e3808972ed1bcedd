"""Keyword search by PostgreSQL's full-text search."""

import re
import unicodedata
from collections.abc import Sequence

from sqlalchemy import BigInteger, Double, Table, bindparam, cast, column, func, literal_column, select, table, text
from sqlalchemy.dialects.postgresql import ARRAY, TEXT, TSVECTOR
from sqlalchemy.ext.asyncio import AsyncConnection

from store.bound import Bound, Condition, Query
from store.search.words import open_ended, segment

# A tsvector holds at most a megabyte, so the rest of a longer message is not indexed.
LONGEST = 250_000
ENGLISH = literal_column("'english'", TEXT)
_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")


def _plain(words: str) -> str:
    """Words apart, in lower case and without accents, whatever the server's locale makes of them."""
    bare = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", words.lower())))
    return " ".join(_WORD.findall(bare))


class TsIndex(Bound):
    def __init__(self, connection: AsyncConnection, space_id: int, source: Table) -> None:
        super().__init__(connection, space_id)
        self.source = source
        self.name = f"words_{source.name}_{space_id:d}"
        self.table = table(self.name, column("id", BigInteger), column("words", TSVECTOR))

    async def create(self) -> None:
        await self.connection.execute(
            text(f"CREATE TABLE {self.name} (id bigint PRIMARY KEY, words tsvector NOT NULL)")
        )
        await self.connection.execute(text(f"CREATE INDEX ON {self.name} USING gin (words)"))

    async def drop(self) -> None:
        await self.connection.execute(text(f"DROP TABLE IF EXISTS {self.name}"))

    async def add(self, rows: Condition) -> None:
        words, chosen = func.left(self.source.c.text, LONGEST), self.mine(self.source, rows)
        is_ascii = func.octet_length(words) == func.char_length(words)
        # Without the punctuation, the parser would keep a path or an address as one word.
        lexemes = func.to_tsvector(ENGLISH, func.regexp_replace(words, "[^A-Za-z0-9]+", " ", "g"))
        await self.connection.execute(
            self.table.insert().from_select(["id", "words"], select(self.source.c.id, lexemes).where(chosen, is_ascii))
        )
        others = await self.connection.execute(select(self.source.c.id, words).where(chosen, ~is_ascii))
        if values := [{"row": key, "plain": _plain(segment(said))[:LONGEST]} for key, said in others]:
            lexemes = func.to_tsvector(ENGLISH, bindparam("plain", type_=TEXT))
            await self.connection.execute(self.table.insert().values(id=bindparam("row"), words=lexemes), values)

    async def remove(self, rows: Condition) -> None:
        chosen = select(self.source.c.id).where(self.mine(self.source, rows))
        await self.connection.execute(self.table.delete().where(self.table.c.id.in_(chosen)))

    async def rebuild(self) -> None:
        await self.connection.execute(self.table.delete())
        await self.add(self.source.c.id > 0)

    async def search(self, terms: Sequence[str], limit: int, among: Query | None = None) -> dict[int, float]:
        phrases = [
            " <-> ".join(_plain(term).split()) + (":*" if open_ended(term) else "") for term in terms if _plain(term)
        ]
        if not phrases:
            return {}
        asked = func.unnest(cast(phrases, ARRAY(TEXT))).table_valued("phrase").render_derived()
        wanted = func.to_tsquery(ENGLISH, asked.c.phrase)
        hits = (
            select(
                self.table.c.id,
                func.ts_rank(self.table.c.words, wanted, 1).label("rank"),
                func.count().over(partition_by=asked.c.phrase).label("holders"),
            )
            .join_from(asked, self.table, self.table.c.words.bool_op("@@")(wanted))
            .subquery()
        )
        # ts_rank knows nothing of how rare a word is, so each is weighted as BM25 would.
        total = cast(select(func.count()).select_from(self.table).correlate(None).scalar_subquery(), Double)
        score = func.sum((hits.c.rank + 1e-6) * func.ln(1 + (total - hits.c.holders + 0.5) / (hits.c.holders + 0.5)))
        query = (
            select(hits.c.id, score)
            .join(self.source, self.source.c.id == hits.c.id)
            .where(self.mine(self.source, *([] if among is None else [hits.c.id.in_(among.correlate(None))])))
            .group_by(hits.c.id)
        )
        rows = await self.connection.execute(query.order_by(score.desc(), hits.c.id).limit(limit))
        return {row_id: float(points) for row_id, points in rows}
