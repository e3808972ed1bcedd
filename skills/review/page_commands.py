"""Reviewing by the page, or all at once."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from skills.core.commands import POSITIONAL, Arguments, Ids, Yes, command, question
from skills.core.context import Context
from skills.core.replies import Button, Reply
from skills.memory import decisions, disclosure
from skills.memory.changes import Editor
from skills.memory.decisions import Decision, decide, needs_care
from skills.review import pages
from skills.text.strings import count
from store.memories import LIVE
from store.records import Kind, Memory, Status

TOPIC = "Review"


async def _approve_plain(editor: Editor, memory: Memory) -> bool:
    return not needs_care(memory) and await decisions.approve(editor, memory)


async def _reject_live(editor: Editor, memory: Memory) -> bool:
    return memory.status in LIVE and await decisions.reject(editor, memory)


ACTS: dict[str, Decision] = {
    "approve": _approve_plain,
    "reject": _reject_live,
    "undo": decisions.undo,
    **{which: partial(decisions.keep, which=which) for which in ("new", "old", "both")},
}
_DONE = {"approve": "approved", "reject": "rejected", "new": "updated"}


class Review(Arguments):
    kind: Annotated[Kind | None, POSITIONAL] = Field(None, description="Only memories of this kind.")
    all: Literal["approve", "reject"] | None = Field(None, description="Decide all of them at once.")
    yes: Yes = False


class Turn(pages.View):
    """A press on a page: do `act` to `ids`, then show the same page again, or the next."""

    ids: Ids = Field(default_factory=list)
    act: str = ""
    onward: bool = False
    yes: bool = False


@command("review", "Go through the memories that wait for you, a page at a time or all at once.", topic=TOPIC)
async def review(ctx: Context, args: Review) -> Reply:
    if not args.all:
        return await pages.first(ctx, args.kind)
    async with ctx.read() as space_tx:
        waiting = await space_tx.memories.all([Status.PENDING], kind=args.kind)
    ids = [memory.id for memory in waiting if args.all == "reject" or not needs_care(memory)]
    if ids and not args.yes:
        # The button holds these ids, so that it cannot decide memories that arrive after the question.
        asked = f"{args.all.capitalize()} {count(len(ids), 'memory')}?{_left(len(waiting) - len(ids))}"
        label = f"{args.all.capitalize()} all"
        return question(Reply(asked, private=False), label, "turn", ids=ids, act=args.all, kind=args.kind)
    return await _bulk(ctx, args.all, await decide(ctx, ids, ACTS[args.all], only_pending=True), args.kind)


def _left(number: int) -> str:
    return f" {number:,} in conflict or granting powers must be decided one by one." if number else ""


async def _bulk(ctx: Context, act: str, changed: list[int], kind: Kind | None) -> Reply:
    async with ctx.read() as space_tx:
        left = sum(map(needs_care, await space_tx.memories.all([Status.PENDING], kind=kind)))
        buttons = [Button("Review those", "review", {"kind": kind})] if left else []
        buttons += [Button("Undo", "undo", {"ids": changed})] if changed else []
        text = f"{_DONE[act].capitalize()} {count(len(changed), 'memory')}.{_left(left)}"
        data = {_DONE[act]: len(changed)}
        reply = Reply(text, buttons=tuple(buttons), private=False, replaces=bool(changed), data=data)
        asking = await disclosure.with_question(space_tx, reply, await space_tx.memories.some(changed))
    return replace(asking, private=asking != reply)


@command("turn", "Decide memories on a review page.", topic=TOPIC, where="buttons")
async def turn(ctx: Context, args: Turn) -> Reply:
    changed = []
    if args.act:
        # Someone who picks one out as wrong means it, even if the page is old and it has been approved since.
        picked_out = args.act == "reject" and bool(args.page) and not args.onward
        only_pending = args.act != "undo" and not picked_out
        changed = await decide(ctx, args.ids, ACTS[args.act], only_pending=only_pending, paging=bool(args.page))
    if not args.onward:
        return await (pages.again(ctx, args) if args.page else _bulk(ctx, args.act, changed, args.kind))
    async with ctx.read() as space_tx:
        left = sum(memory.status == Status.PENDING for memory in await space_tx.memories.some(args.page))
    # What a bulk decision could not take has changed its sort since the page was drawn, and so comes up again.
    reply = await pages.following(ctx, args.model_copy(update={"skipped": args.skipped + (0 if args.act else left)}))
    if not args.act:
        return reply
    done = f"{_DONE[args.act].capitalize()} {count(len(changed), 'memory')}."
    if left:
        done += f" {left:,} could not be decided that way, and will come up again."
    undo = (args.turn("Undo", ids=changed, act="undo"),) if changed else ()
    return replace(reply, text=f"{done} {reply.text}", buttons=reply.buttons + undo)
