"""Listing, showing, approving and rejecting the writes that are not memories."""

import asyncio
from dataclasses import replace
from pathlib import Path

from skills.agents.hermes import sync
from skills.agents.hermes.fitting import digest
from skills.agents.hermes.inbox import cards
from skills.agents.hermes.inbox.additions import Judge
from skills.agents.hermes.inbox.grounds import Words
from skills.agents.hermes.inbox.notes import close
from skills.agents.hermes.inbox.sorting import BARRED, Fate, Sorter, Waiting, survey
from skills.agents.hermes.jobs import ask_for_sync
from skills.core.commands import Arguments
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.paging import Page
from skills.core.ports.hermes import Home
from skills.core.ports.hermes_queue import Write
from skills.core.replies import Button, Item, Reply, cmd
from skills.memory.showing import veiled
from skills.text.strings import count, day
from store.agents import Link

GONE = f"That write no longer waits in Hermes. {cmd('hermes inbox')} lists those that do."
BEHIND = "An earlier change to the same skill has to be decided first."


async def _everything(ctx: Context, homes: list[Link]) -> list[tuple[Link, Waiting]]:
    found = []
    for link in homes:
        async with ctx.app.ports.hermes().open(Path(link.path)) as home:
            found += [(link, each) for each in (await survey(ctx.app, link, home)).waiting]
    return found


def _why(waiting: Waiting) -> str:
    if waiting.fate == Fate.MEMORY:
        return f"It only adds, so it is a memory: see {cmd('review')}."
    if waiting.fate in (Fate.KNOWN, Fate.REFUSED):
        return f"It needs no decision, and {cmd('hermes sync')} clears it."
    return BEHIND if waiting.fate == Fate.BEHIND else waiting.why


def _item(waiting: Waiting) -> Item:
    write = waiting.write
    name = f" ({', '.join(write.skills)})" if write.skills and waiting.fate == Fate.CARD else ""
    text = f"Hermes wants to {cards.headline(write)}{name}. {_why(waiting)}".strip()
    button = Button("Reject", cards.COMMAND, {"id": write.id, "choice": "reject"}, "no")
    if waiting.fate == Fate.CARD:
        button = Button("Show", cards.COMMAND, {"id": write.id})
    return Item(text, " · ".join(filter(None, (write.id, day(write.made_at or None)))), buttons=(button,))


async def listing(ctx: Context, homes: list[Link], args: Arguments, asked: int | None) -> Reply:
    found = [each for _, each in await _everything(ctx, homes)]
    listed = [each for fate in (Fate.CARD, Fate.BEHIND, Fate.LEFT) for each in found if each.fate == fate]
    additions = sum(len(each.write.additions) for each in found if each.fate == Fate.MEMORY)
    said = [] if found else ["Nothing waits in Hermes."]
    if any(each.fate == Fate.CARD for each in listed):
        said.append(f"{cmd('hermes inbox ID')} shows one. Add approve or reject to decide it.")
    if any(each.fate == Fate.LEFT for each in listed):
        said.append("What I cannot apply stays in Hermes, where /memory pending and /skills pending list it.")
    if additions:
        said.append(f"{count(additions, 'addition')} in the queue. After {cmd('hermes sync')}, see {cmd('review')}.")
    page = Page.of(ctx, asked, len(listed))
    writes = [{"id": e.write.id, "does": cards.headline(e.write), "cannot_apply": _why(e) or None} for e in listed]
    data = {"writes": writes, "additions": additions}
    reply = Reply("\n".join(said), "Waiting in Hermes", items=tuple(map(_item, page.cut(listed))), data=data)
    return page.around(reply, cards.COMMAND, args)


async def _card(ctx: Context, link: Link, waiting: Waiting) -> Reply:
    if waiting.fate != Fate.CARD:
        raise Refusal(f"I cannot apply that write. {_why(waiting)}")
    async with ctx.app.ports.hermes().open(Path(link.path)) as home:
        intake = (await Sorter.of(ctx.app, link)).intake
        words = await Words.around(ctx.app, ctx.profile, link, home, [waiting.write], intake)
    card = await cards.draw(ctx.app, link, waiting, words, await Judge.of(ctx.app, link))
    if card.fate == Fate.LEFT:
        raise Refusal(f"{BARRED} {cmd(f'hermes inbox {waiting.write.id} reject')} clears it.")
    return replace(card.whole, ephemeral=veiled(ctx.caller.place, card.seen))


def _apply(home: Home, write: Write) -> None:
    # Said outright, as a file that ends up empty would otherwise get our entries afresh.
    ledger = home.ledger()
    ours = ledger.entries.get(write.target, {})
    going = {digest(each.before or "") for each in write.edits} & ours.keys()
    home.queue.apply(write)
    if going:
        ledger.declined |= {key: ours.pop(key) for key in going}
        home.keep(ledger)


async def _approve(ctx: Context, link: Link, key: str, version: str) -> tuple[Waiting | None, bool]:
    """The write as it was found under Hermes's locks, and whether it was applied."""
    async with ctx.app.ports.hermes().open(Path(link.path), to_write=True) as home:
        sorter = await Sorter.of(ctx.app, link)

        def apply() -> tuple[Waiting | None, bool]:
            with home.memory_locks():
                now = next((each for each in sorter.survey(home).waiting if each.key == key), None)
                if not now or (now.fate, now.version) != (Fate.CARD, version):
                    return now, False
                _apply(home, now.write)
                return now, True

        now, applied = await asyncio.to_thread(apply)
        if applied:  # Our entries make way for what has grown.
            await sync.write(ctx.app, link, home, await asyncio.to_thread(home.ledger))
        return now, applied


async def answer(ctx: Context, homes: list[Link], write_id: str, choice: str | None, version: str | None) -> Reply:
    """Show a write, or decide it. `version` is what the card that was pressed shows."""
    if not (named := [(link, each) for link, each in await _everything(ctx, homes) if each.write.id == write_id]):
        raise Refusal(GONE)
    link, waiting = named[0]
    if not choice:
        return await _card(ctx, link, waiting)
    if waiting.fate == Fate.MEMORY:
        raise Refusal(_why(waiting))
    if choice == "approve":
        now, applied = await _approve(ctx, link, waiting.key, version or waiting.version)
        if not now:
            raise Refusal(GONE)
        if not applied:
            async with ctx.write() as space_tx:
                await ask_for_sync(ctx.app, space_tx)
            fresh = await _card(ctx, link, now)
            return replace(fresh, facts=(("Not applied", "The file has changed. It would now do this."), *fresh.facts))
    else:
        async with ctx.app.ports.hermes().open(Path(link.path), to_write=True) as home:
            await asyncio.to_thread(home.queue.remove, waiting.write)
    done = "approved" if choice == "approve" else "rejected"
    outcome = f"{done.capitalize()}: Hermes's write {write_id}, to {cards.headline(waiting.write)}."
    async with ctx.write() as space_tx:
        # A write that did not apply may be right another day.
        if choice == "reject" and waiting.fate == Fate.CARD:
            await space_tx.fingerprints.add([waiting.fingerprint], "rejected")
        await close(space_tx, link, waiting.key, outcome)
        await ask_for_sync(ctx.app, space_tx)
    return Reply(outcome, replaces=version is not None, data={done: 1})
