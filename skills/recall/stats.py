"""Memories over time, by kind and by source."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from skills.core.context import Context
from skills.core.disk import PICTURES, write_whole
from skills.core.replies import Reply, cmd
from skills.recall.chart import COLOURS, Series, draw
from skills.text.strings import count
from store.records import Status

MOST_BARS = 24
UNDATED = "undated"
# The months in a period, and the name of the one that a month lies in.
_SCALES: dict[str, tuple[int, Callable[[int, int], str]]] = {
    "month": (1, lambda year, month: f"{year}-{month + 1:02}"),
    "quarter": (3, lambda year, month: f"{year} Q{month // 3 + 1}"),
    "year": (12, lambda year, month: str(year)),
}


def _month(moment: float) -> int:
    date = datetime.fromtimestamp(moment, UTC)
    return 12 * date.year + date.month - 1


def _periods(moments: Sequence[float | None]) -> tuple[str, list[str], list[str]]:
    """The unit, every period from the first to the last, and the one of each moment."""
    months = [None if each is None else _month(each) for each in moments]
    dated = [each for each in months if each is not None]
    span = range(min(dated), max(dated) + 1) if dated else range(0)
    unit = next((unit for unit, (length, _) in _SCALES.items() if len(span) <= MOST_BARS * length), "year")
    names = {month: _SCALES[unit][1](*divmod(month, 12)) for month in span}
    periods = [*dict.fromkeys(names.values()), *([UNDATED] if None in months else [])]
    return unit, periods, [UNDATED if each is None else names[each] for each in months]


def _series(names: Iterable[str], periods: Iterable[str]) -> Series:
    """The largest first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, period in zip(names, periods, strict=True):
        counts[name][period] += 1
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1].total(), pair[0])))


def _drawable(series: Series) -> Series:
    if len(series) <= len(COLOURS):
        return series
    *kept, _ = list(series)[: len(COLOURS)]
    rest = sum((counts for name, counts in series.items() if name not in kept), Counter[str]())
    return {name: series[name] for name in kept} | {"all others": rest}


def _save(path: Path, title: str, periods: list[str], panels: dict[str, Series]) -> None:
    write_whole(path, draw(title, periods, {heading: _drawable(series) for heading, series in panels.items()}))


async def stats(ctx: Context) -> Reply:
    async with ctx.read() as space_tx:
        rows = await space_tx.stats.standing(time.time())
        pending, chats = await space_tx.memories.count([Status.PENDING]), await space_tx.conversations.count()
    unit, periods, each_period = _periods([said_at for said_at, _, _ in rows])
    kinds = _series((kind.value for _, kind, _ in rows), each_period)
    sources = _series((source or "unknown" for _, _, source in rows), each_period)
    totals = [{name: counts.total() for name, counts in series.items()} for series in (kinds, sources)]
    data = {"conversations": chats, "active": len(rows), "pending": pending, "kinds": totals[0], "sources": totals[1]}
    text = f"{count(len(rows), 'active memory')}, {pending:,} waiting for review, {count(chats, 'conversation')}."
    if not rows:
        advice = f"There is nothing to draw yet. Start with {cmd('review' if pending else 'import')}."
        return Reply(f"{text} {advice}", data=data | {"periods": {}, "picture": None})
    path = ctx.app.folder(ctx.profile, PICTURES) / f"stats-{ctx.space.id}.png"
    title = f"{count(len(rows), 'memory')}, by the {unit} in which you first said {'them' if rows[1:] else 'it'}"
    await asyncio.to_thread(_save, path, title, periods, {"By kind": kinds, "By source": sources})
    # The same counts in words, for those who cannot see the picture.
    lines = [", ".join(f"{name} {number:,}" for name, number in each.items()) for each in totals]
    by_period = Counter(each_period)
    return Reply(
        text,
        facts=tuple(zip(("By kind", "By source"), lines, strict=True)),
        files=(path,),
        data=data | {"periods": {period: by_period[period] for period in periods}, "picture": str(path)},
    )
