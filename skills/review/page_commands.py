"""Reviewing ten memories at a time, and choosing where cards go."""

import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from skills.core import outbox
from skills.core.app import App
from skills.core.commands import POSITIONAL, Arguments, Ids, Yes, command, question
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.hooks import chore
from skills.core.paging import PAGE
from skills.core.replies import Button, Item, Reply, cmd
from skills.memory import decisions
from skills.memory.cards import approve_button, deal, first_quotes, sides
from skills.memory.changes import Editor
from skills.memory.decisions import Decision, decide, needs_care
from skills.memory.showing import edit_button, memory_json, note, veiled
from skills.text.strings import count
from store.database import SpaceTransaction
from store.records import Kind, Memory, Status, TaskStatus

TOPIC = "Review"
QUIET_SECONDS = 300  # Cards resume this long after the last decision on a page.


async def _approve_plain(editor: Editor, memory: Memory) -> bool:
    return not needs_care(memory) and await decisions.approve(editor, memory)


ACTS: dict[str, Decision] = {
    "approve": _approve_plain,
    "reject": decisions.reject,
    "undo": decisions.undo,
    **{which: partial(decisions.keep, which=which) for which in ("new", "old", "both")},
}


class Review(Arguments):
    kind: Annotated[Kind | None, POSITIONAL] = Field(None, description="Only memories of this kind.")
    all: Literal["approve", "reject"] | None = Field(None, description="Decide all of them at once.")
    yes: Yes = False


class Turn(Arguments):
    """A press on a page: do `act` to `ids`, then show the same page again, or the next."""

    page: Ids = Field(default_factory=list)
    ids: Ids = Field(default_factory=list)
    act: str = ""
    onward: bool = False
    kind: Kind | None = None
    skipped: int = 0
    yes: bool = False


class Cards(Arguments):
    place: Annotated[Literal["dm", "thread"], POSITIONAL] = Field(description="Direct messages, or a private thread.")


async def _entry(space_tx: SpaceTransaction, memory: Memory, here: dict[str, Any]) -> Item:
    def button(label: str, act: str, style: Literal["yes", "no", "plain"] = "plain") -> Button:
        return Button(label, "turn", here | {"ids": [memory.id], "act": act}, style)

    if memory.status != Status.PENDING:
        return Item(memory.text, f"#{memory.id} · {memory.status}", buttons=(button("Undo", "undo"),))
    if rivals := await space_tx.memories.some(memory.conflicts_with):
        both = sides(memory, rivals)
        return Item(
            "\n".join(f"{age}: {each.text}" for age, each in both),
            f"#{memory.id} · {memory.kind} · These disagree.",
            tuple(quote for _, each in both for quote in first_quotes(each)),
            (button("Keep new", "new", "yes"), button("Keep old", "old", "no"), button("Keep both", "both")),
        )
    approve = button("Approve", "approve", "yes")
    if memory.grants_power:
        approve = replace(approve_button(memory), arguments={"id": memory.id})
    detail = f"{note(replace(memory, status=Status.ACTIVE))} · {memory.reason}"
    return Item(
        memory.text, detail, first_quotes(memory), (approve, button("Reject", "reject", "no"), edit_button(memory))
    )


async def _page(ctx: Context, kind: Kind | None, skipped: int = 0, ids: Sequence[int] = ()) -> Reply:
    async with ctx.read() as space_tx:
        waiting = await space_tx.memories.count_queue(kind)
        skipped = skipped if skipped < waiting else 0
        memories = await (
            space_tx.memories.some(ids) if ids else space_tx.memories.queue(PAGE, kind=kind, offset=skipped)
        )
        here = {"page": [memory.id for memory in memories], "kind": kind, "skipped": skipped}
        items = tuple([await _entry(space_tx, memory, here) for memory in memories])
        rivals = await space_tx.memories.some(each for memory in memories for each in memory.conflicts_with)
    if not memories:
        return Reply(f"No {f'{kind} ' if kind else ''}memory waits for review.", data=[])
    rest = here | {"ids": here["page"], "onward": True}
    buttons = [
        Button("Approve the rest", "turn", rest | {"act": "approve"}, "yes"),
        Button("Reject the rest", "turn", rest | {"act": "reject"}, "no"),
    ]
    if waiting > sum(memory.status == Status.PENDING for memory in memories):
        buttons.append(Button("Next", "turn", rest))
    if waiting > PAGE:
        buttons.append(Button(f"Approve all {waiting:,}", "review", {"kind": kind, "all": "approve"}))
    return Reply(
        "The two sides of a conflict count as one." if any(each.status == Status.PENDING for each in rivals) else "",
        title=f"{count(waiting, f'{kind} memory' if kind else 'memory')} to review",
        items=items,
        buttons=tuple(buttons),
        ephemeral=veiled(ctx.caller.place, memories + rivals),
        data=[memory_json(memory) for memory in memories],
    )


@command("review", "Go through the memories that wait for you, ten at a time or all at once.", topic=TOPIC)
async def review(ctx: Context, args: Review) -> Reply:
    if not args.all:
        return await _page(ctx, args.kind)
    async with ctx.read() as space_tx:
        waiting = await space_tx.memories.all([Status.PENDING], kind=args.kind)
    ids = [memory.id for memory in waiting if args.all == "reject" or not needs_care(memory)]
    left = ""
    if len(ids) < len(waiting):
        left = f" {len(waiting) - len(ids):,} in conflict or granting powers must be decided one by one."
    if ids and not args.yes:
        # The button holds these ids, so that it cannot decide memories that arrive after the question.
        preview = Reply(f"{args.all.capitalize()} {count(len(ids), 'memory')}?{left}", private=False)
        return question(preview, f"{args.all.capitalize()} all", "turn", ids=ids, act=args.all)
    return _bulk(args.all, await decide(ctx, ids, ACTS[args.all], only_pending=True), left)


def _bulk(act: str, changed: list[int], more: str = "") -> Reply:
    done = {"approve": "approved", "reject": "rejected"}[act]
    buttons = (Button("Undo", "undo", {"ids": changed}),) if changed else ()
    text = f"{done.capitalize()} {count(len(changed), 'memory')}.{more}"
    return Reply(text, buttons=buttons, private=False, replaces=bool(changed), data={done: len(changed)})


@command("turn", "Decide memories on a review page.", topic=TOPIC, where="buttons")
async def turn(ctx: Context, args: Turn) -> Reply:
    changed = []
    if args.act:
        changed = await decide(ctx, args.ids, ACTS[args.act], only_pending=args.act != "undo", paging=bool(args.page))
    if not args.page:
        return _bulk(args.act, changed)
    if not args.onward:
        return replace(await _page(ctx, args.kind, args.skipped, args.page), replaces=True)
    async with ctx.read() as space_tx:
        left = sum(memory.status == Status.PENDING for memory in await space_tx.memories.some(args.page))
    page = await _page(ctx, args.kind, args.skipped + left)
    if changed:
        done = _bulk(args.act, changed)
        page = replace(page, text=f"{done.text} {page.text}".strip(), buttons=page.buttons + done.buttons)
    return replace(page, replaces=True)


@command("cards", "Choose where your cards go: direct messages, or a private thread in this channel.", topic=TOPIC)
async def cards(ctx: Context, args: Cards) -> Reply:
    async with ctx.read() as space_tx:
        if not await outbox.home(space_tx):
            raise Refusal(f"This profile has no chat account to send cards to. Use {cmd('review')} here.")
    thread = None
    if args.place == "thread":
        platform = ctx.app.platforms.get(ctx.caller.place.platform)
        thread = await platform.open_thread(ctx.caller, "Hearthkeep cards") if platform else None
        if not thread or thread.audience != "chosen":
            raise Refusal(
                f"I cannot make a private thread here. Use {cmd('cards thread')} in a Discord server channel "
                "where I have the Create Private Threads permission."
            )
    async with ctx.app.db.write() as tx:
        await tx.profiles.prefer(ctx.profile.id, "card_thread", thread and asdict(thread))
        if thread:
            await tx.profiles.prefer(ctx.profile.id, "home", thread.peer)
        for space in await tx.profiles.spaces(ctx.profile.id):
            space_tx = tx.space(space.id)
            await space_tx.posts.withdraw(post.id for post in await space_tx.posts.open_cards())
            await deal(ctx.app, space_tx)
    text = "Your cards now go to your direct messages."
    if thread:
        text = f"Your cards now go to a private thread. The server's admins can read it; {cmd('cards dm')} goes back."
    return Reply(text, data={"cards": args.place})


@chore(30)
async def deal_for_all(app: App) -> None:
    """Post cards for memories that arrived through other processes, which cannot post cards themselves."""
    async with app.db.read() as tx:
        spaces = [
            space.id
            for space in await tx.profiles.all_spaces()
            # While an import runs, the most valuable memories may be still to come.
            if await tx.space(space.id).memories.count([Status.PENDING])
            and not [task for task in await tx.space(space.id).tasks.all([TaskStatus.RUNNING]) if task.kind]
            and time.time() - (await tx.space(space.id).notes.get(decisions.PAGED) or 0) > QUIET_SECONDS
        ]
    for space_id in spaces:
        async with app.db.writing(space_id, brief=True) as space_tx:
            await deal(app, space_tx)
