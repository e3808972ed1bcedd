"""Blanking the secrets in what is stored, which an earlier version may not have known for secrets."""

import asyncio
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from skills.core.commands import question
from skills.core.context import Context
from skills.core.replies import Item, Reply
from skills.forget import cells, chat_replies, files, sweep
from skills.forget.cells import WORDED
from skills.forget.forgetting import out_of_reach
from skills.memory import sharing
from skills.memory.changes import Editor, editing
from skills.memory.erasures import schedule_sweep
from skills.text.matching import strings
from skills.text.secrets import BLANK, blanked, echoes, find_together, merged
from skills.text.spans import Span
from skills.text.strings import count, squeeze
from store.account import Holds
from store.database import SpaceTransaction
from store.records import Memory
from store.tasks import OPEN
from store.traces import Cell, Heading, Said

SHOWN = 10
_BESIDE = 40  # Characters that the preview shows before a secret.


@dataclass
class Found:
    """The secrets in one space."""

    space_id: int
    messages: dict[Said, list[Span]] = field(default_factory=dict)
    titles: dict[int, str] = field(default_factory=dict)
    by_conversation: dict[int, set[str]] = field(default_factory=dict)
    signs: set[str] = field(default_factory=set)  # What shows that a file or a report has one of them.
    places: int = 0
    examples: list[str] = field(default_factory=list)  # The words that lead up to some, as they will read.

    def note(self, text: str, spans: list[Span]) -> None:
        for start, end in spans:
            secret = text[start:end]
            # "Sunshine" or "2018" is a secret only where it stands.
            weak = len(secret) < 8 or (secret.isalpha() and secret[1:].islower())
            if len(sign := text[max(0, start - 12) : end].lstrip() if weak else secret[:200]) >= 8:
                self.signs.add(sign)
        self.places += len(spans)
        after = blanked(text, spans)
        for _, end in (_moved(each, spans) for each in spans[:SHOWN]):
            self.examples.append(squeeze(after[max(0, end - len(BLANK) - _BESIDE) : end]))

    def read(self, batch: list[list[Said]], headings: dict[int, Heading]) -> None:
        for chat in batch:
            heading = headings[chat[0].conversation_id]
            texts = [heading.title, *(each.text for each in chat)]
            for said, text, spans in zip((None, *chat), texts, find_together(texts), strict=True):
                if not spans:
                    continue
                self.note(text, spans)
                self.by_conversation.setdefault(heading.id, set()).update(text[start:end] for start, end in spans)
                if said:
                    self.messages[said] = spans
                else:
                    self.titles[heading.id] = blanked(text, spans)

    def behind(self, memory: Memory) -> re.Pattern[str] | None:
        """What finds the secrets of a memory's conversations. A plain word counts only if its quote has it."""
        near = {secret for each in memory.evidence for secret in self.by_conversation.get(each.conversation_id, ())}
        return echoes(near, also=[each for each in near if any(each in e.quote for e in memory.evidence)])

    def holds(self, text: str) -> bool:
        return any(each in text for each in self.signs)


def _moved(span: Span, secrets: list[Span]) -> Span:
    """Where a span lies after blanking. One that ends inside a secret takes in its whole mark."""

    def shift(before: Iterable[Span]) -> int:
        return sum(len(BLANK) - (end - start) for start, end in before)

    first = next((start for start, end in secrets if start < span[0] < end), span[0])
    last = next((end for start, end in secrets if start < span[1] < end), span[1])
    return first + shift(e for e in secrets if e[1] <= first), last + shift(e for e in secrets if e[1] <= last)


def _spans(text: str, known: re.Pattern[str] | None) -> list[Span]:
    return merged([*find_together([text])[0], *(each.span() for each in (known.finditer(text) if known else ()))])


def _blanked(value: Any, known: re.Pattern[str] | None) -> Any:
    if isinstance(value, dict):
        return {key: _blanked(each, known) for key, each in value.items()}
    if isinstance(value, list):
        return [_blanked(each, known) for each in value]
    return blanked(value, _spans(value, known)) if isinstance(value, str) else value


async def _find(space_tx: SpaceTransaction) -> Found:
    found, traces = Found(space_tx.space_id), space_tx.traces
    headings = await traces.headings()
    async for batch in traces.messages(headings):
        await asyncio.to_thread(found.read, batch, headings)
    others = [(each.text, found.behind(each)) for each in await traces.memories()]
    written = (each for each in await cells.read(space_tx) if each.holds in (Holds.TYPED, Holds.DETAIL))
    others += [(text, None) for each in written for text in strings(each.words)]

    def read() -> None:
        for text, known in dict(reversed(others)).items():
            found.note(text, _spans(text, known))

    await asyncio.to_thread(read)
    return found


async def _in_messages(space_tx: SpaceTransaction, found: Found, memories: list[Memory]) -> None:
    traces = space_tx.traces
    now = await space_tx.conversations.messages(each.id for each in found.messages)
    # One that was forgotten meanwhile must not be written back.
    same = {
        said: spans for said, spans in found.messages.items() if said.id in now and now[said.id][1].text == said.text
    }
    await traces.rewrite_messages({said.id: blanked(said.text, spans) for said, spans in same.items()})
    quotes: dict[int, list[tuple[int, Span]]] = {}
    for memory in memories:
        for each in memory.evidence:
            quotes.setdefault(each.message_id, []).append((memory.id, (each.start, each.end)))
    for said, spans in same.items():
        if said.id in quotes:
            await traces.move_evidence(said.id, [(key, *_moved(span, spans)) for key, span in quotes[said.id]])
    for key, heading in (await traces.headings()).items():
        if key in found.titles and any(each in heading.title for each in found.by_conversation[key]):
            await traces.put("conversations", key, title=found.titles[key])
    await space_tx.model_cache.forget(found.by_conversation)


async def _in_memories(editor: Editor, found: Found, memories: list[Memory]) -> None:
    space_tx, traces = editor.space_tx, editor.space_tx.traces
    folded, shown = await traces.folded_memories(), set()
    for memory in memories:
        known = found.behind(memory)
        before = {name: getattr(memory, name) for name in WORDED}
        after = await asyncio.to_thread(_blanked, before, known)
        if after != before and memory.id in folded:
            await traces.put("memories", memory.id, **after, vector=None, vector_model=None)
        elif after != before:
            await editor.change(memory, "reworded", **after)
        for change in await space_tx.memories.history(memory.id) if known else ():
            old, new = _blanked([change.before, change.after], known)
            await traces.put("changes", change.id, before=old, after=new)
        quoted = (_spans(each.quote, known) or each.conversation_id in found.titles for each in memory.evidence)
        if after != before or (known and any(quoted)):
            shown.add(memory.id)
    await traces.drop_cues(shown)
    await space_tx.posts.withdraw(post.id for post in await space_tx.posts.showing(shown))
    common, copies = await sharing.household(space_tx.tx)
    mine = {each.id: each for each in memories}
    for original, copy_id in (await copies.originals()).items():
        copy = await common.memories.get(copy_id) if original in mine else None
        if copy and _spans(copy.text, found.behind(mine[original])):
            await chat_replies.take_back_shared(editor.app, space_tx.tx, [original])
            await sharing.take_back(space_tx.tx, original)


async def _in_cells(space_tx: SpaceTransaction, found: Found) -> None:
    """Every other place in the account, with what blanking has itself just added to histories and the outbox."""
    traces = space_tx.traces
    known = echoes(each for each in found.signs if " " not in each)
    waiting = {each.id for each in await space_tx.tasks.all(OPEN) if each.kind}

    def holding(every: list[Cell]) -> list[Cell]:
        return [
            each
            for each in every
            # What the bot wrote has codes and links of its own, so only a known secret counts there.
            if any(
                found.holds(text) or (each.holds in (Holds.TYPED, Holds.DETAIL) and _spans(text, None))
                for text in strings(each.words)
            )
        ]

    for cell in await asyncio.to_thread(holding, await cells.read(space_tx)):
        if cell.table == "posts":
            await space_tx.posts.withdraw([cell.id])
        elif cell.table == "space_notes":
            await traces.drop_note(cell.id)
        elif cell.holds is Holds.CACHE:
            await traces.drop(cell.table, [cell.id])
        elif cell.holds is not Holds.SOURCE and not (cell.column == "payload" and cell.id in waiting):
            await traces.put(cell.table, cell.id, **{cell.column: _blanked(cell.value, known)})
            if cell.table == "tasks":
                await space_tx.posts.withdraw(await traces.posts_of_task(cell.id))


async def answer(ctx: Context, yes: bool) -> Reply:
    app = ctx.app
    async with app.db.read() as tx:
        spaces = [await _find(tx.space(each.id)) for each in await tx.profiles.spaces(ctx.profile.id)]
        roots = await files.profile_folders(app, tx, ctx.profile)
    spaces = [each for each in spaces if each.places]
    places = sum(each.places for each in spaces)
    if not places:
        return Reply("I found no secret in what I hold of yours.", data={"blanked": 0})
    if not yes:
        text = f"I would put {BLANK} in {count(places, 'place')}, such as these. It cannot be undone."
        items = tuple(map(Item, list(dict.fromkeys(line for each in spaces for line in each.examples))[:SHOWN]))
        return question(Reply(text, "Blank these secrets?", items=items, ephemeral=True), "Blank them", "blank-secrets")

    def holds(text: str) -> bool:
        return any(each.holds(text) for each in spaces)

    doomed = await asyncio.to_thread(files.files_holding, roots, holds)
    async with app.db.write() as tx:
        for found in spaces:
            space_tx = tx.space(found.space_id)
            await space_tx.tasks.interrupt()
            memories = await space_tx.traces.memories()
            async with editing(app, space_tx, ctx.by) as editor:
                await _in_messages(space_tx, found, memories)
                await _in_memories(editor, found, memories)
            await _in_cells(space_tx, found)
            await chat_replies.take_back(app, await chat_replies.shelf(tx, ctx.profile.id), found.signs)
        due = await schedule_sweep(tx, spaces=[e.space_id for e in spaces], files=files.fingerprints(app, doomed))
    lines = await sweep.run(app, [due], holds)
    said = [f"I put {BLANK} in {count(places, 'place')}.", *(each.text for each in lines if each.reached)]
    unreached = [*(each.text for each in lines if not each.reached), *out_of_reach(app)]
    return Reply(
        "\n".join(said),
        facts=(("Out of my reach", "\n".join(unreached)),),
        replaces=True,
        data={"blanked": places, "out_of_reach": unreached},
    )
