"""Deciding one memory or several, by command or by a card's button."""

import asyncio
from dataclasses import replace
from datetime import UTC, date, datetime, time, tzinfo
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from skills.commitments.clock import zone_of
from skills.core.commands import HIDDEN, POSITIONAL, Arguments, Id, Ids, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.replies import Button, Input, Prompt, Reply, cmd
from skills.memory import decisions, disclosure
from skills.memory.cards import card
from skills.memory.changes import editing
from skills.memory.decisions import Decision, Side, decide, find
from skills.memory.gate import DESTINATIONS, LONGEST_MEMORY, destination_of
from skills.memory.last_change import undo_last
from skills.memory.showing import limits, memory_json, veiled
from skills.review import pages
from skills.text.dates import deadline
from skills.text.secrets import blank
from skills.text.strings import count, day
from store.database import SpaceTransaction
from store.records import Durability, Kind, Memory, Sensitivity, Status

TOPIC = "Review"
FromCard = Annotated[bool, HIDDEN]
# A form sends an empty box as an empty string.
Blank = BeforeValidator(lambda value: value or None)


class One(Arguments):
    id: Annotated[Id, POSITIONAL] = Field(description="The memory's number.")


class Several(Arguments):
    ids: Annotated[Ids, POSITIONAL] = Field(min_length=1, description="The memories' numbers.")
    card: FromCard = False


class Undo(Several):
    ids: Annotated[Ids, POSITIONAL] = Field([], description="The memories' numbers. Without them, your last change.")


class Keep(One):
    which: Annotated[Side, POSITIONAL] = Field(description="Which side of the conflict is true now.")
    card: FromCard = False


class Edit(One):
    text: Annotated[str | None, POSITIONAL] = Field(None, max_length=LONGEST_MEMORY, description="The new wording.")
    kind: Annotated[Kind | None, Blank] = Field(None, description="The new kind.")


class Limit(One):
    ask_first: Annotated[Literal["yes", "no"] | None, Blank] = Field(None, description="Must the agent ask first?")
    project: str | None = Field(None, max_length=100, description="The only project in which it holds.")
    until: Annotated[date | None, Blank] = Field(None, description="Its last day, as YYYY-MM-DD.")
    card: FromCard = False
    view: Annotated[pages.View | None, HIDDEN] = None  # The page on which it was pressed.


def keepable(typed: str) -> tuple[str, bool]:
    """A memory's wording without its secrets, and whether it had any."""
    text, blanked = blank(typed)
    if not any(character.isalnum() for character in text.replace("[secret]", "")):
        raise Refusal("There is nothing in that to keep. I never store secrets; put them in a password manager.")
    return text, bool(blanked)


async def _one(ctx: Context, memory_id: int) -> Memory:
    async with ctx.read() as space_tx:
        return (await find(space_tx, [memory_id]))[0]


async def _card(ctx: Context, memory_id: int) -> Reply:
    """The card as it is now. It replaces the message that was pressed, unless that is not one to be kept."""
    async with ctx.read() as space_tx:
        return replace(await card(space_tx, (await find(space_tx, [memory_id]))[0], ctx.caller.place), replaces=True)


async def _decided(ctx: Context, ids: list[int], decision: Decision, done: str, *, from_card: bool) -> Reply:
    rivals: list[int] = []
    if not from_card:
        async with ctx.read() as space_tx:
            rivals = [rival for memory in await find(space_tx, ids) for rival in memory.conflicts_with]
    # A card offers a choice about a waiting memory. Once that is made, its other buttons are stale.
    changed = await decide(ctx, ids, decision, only_pending=from_card and decision is not decisions.undo)
    if from_card:
        return await _card(ctx, ids[0])
    unchanged = len(set(ids)) - len(changed)
    text = f"{done.capitalize()} {count(len(changed), 'memory')}."
    if unchanged:
        text += f" {unchanged:,} needed no change."
    buttons = (Button("Undo", "undo", {"ids": changed}),) if changed and decision is not decisions.undo else ()
    async with ctx.read() as space_tx:
        after = await space_tx.memories.some([*changed, *rivals])
        if lost := [f"#{each.id}" for each in after if each.status == Status.SUPERSEDED and buttons]:
            text += f" That settled a conflict, and superseded {', '.join(lost)}."
        reply = Reply(text, buttons=buttons, private=False, data={done: len(changed), "unchanged": unchanged})
        # Whether a memory is sensitive is private.
        asking = await disclosure.with_question(space_tx, reply, [each for each in after if each.id in changed])
    return replace(asking, private=asking != reply)


@command("approve", "Keep memories. In a conflict, the other side is superseded.", topic=TOPIC)
async def approve(ctx: Context, args: Several) -> Reply:
    return await _decided(ctx, args.ids, decisions.approve, "approved", from_card=args.card)


@command("reject", "Turn memories down, or remove them. They do not come back with a later import.", topic=TOPIC)
async def reject(ctx: Context, args: Several) -> Reply:
    return await _decided(ctx, args.ids, decisions.reject, "rejected", from_card=args.card)


@command("undo", "Take back your last change, or your last decision about some memories.", topic=TOPIC)
async def undo(ctx: Context, args: Undo) -> Reply:
    if not args.ids:
        return await undo_last(ctx)
    return await _decided(ctx, args.ids, decisions.undo, "restored", from_card=args.card)


@command("keep", "Settle a conflict: keep the new memory, the old one, or both.", topic=TOPIC)
async def keep(ctx: Context, args: Keep) -> Reply:
    if not args.card and not (await _one(ctx, args.id)).conflicts_with:
        raise Refusal(f"Memory {args.id} is in no conflict. Use {cmd('approve')} or {cmd('reject')}.")
    return await _decided(ctx, [args.id], partial(decisions.keep, which=args.which), "settled", from_card=args.card)


@command("show", "Show a whole card for a moment.", topic=TOPIC, where="buttons")
async def show(ctx: Context, args: One) -> Reply:
    async with ctx.read() as space_tx:
        return replace(await _whole(space_tx, (await find(space_tx, [args.id]))[0]), ephemeral=True)


async def _whole(space_tx: SpaceTransaction, memory: Memory) -> Reply:
    """Its card, with all of its words even if it is decided."""
    reply = await card(space_tx, memory, None)
    if memory.status == Status.PENDING:
        return reply
    title = f"{'Kept' if memory.status == Status.ACTIVE else memory.status.capitalize()}: memory {memory.id}"
    whole = Reply(f"{memory.text}\n{limits(memory)}".strip(), title, buttons=reply.buttons[:1])
    return await disclosure.with_question(space_tx, whole, [memory])


async def _changed(ctx: Context, memory_id: int) -> Reply:
    async with ctx.read() as space_tx:
        (memory,) = await find(space_tx, [memory_id])
        reply = await _whole(space_tx, memory)
        hidden = veiled(ctx.caller.place, [memory, *await space_tx.memories.some(memory.conflicts_with)])
        # A card that is out has been redrawn already, so only a word is needed.
        if memory.status == Status.PENDING and not hidden and not ctx.local and await space_tx.posts.cards([memory.id]):
            reply = Reply(f"Changed memory {memory.id}. It still waits for you.", ephemeral=True)
    return replace(reply, ephemeral=reply.ephemeral or hidden, data=memory_json(memory))


def _new_deadline(memory: Memory, text: str, zone: tzinfo) -> dict[str, Any]:
    """A commitment's date follows its wording. "Friday" keeps the day it first meant, unless the edit names another."""
    now = datetime.now(UTC).timestamp()
    ends = deadline(text, now, zone)
    if not ends or (memory.expires_at and ends == deadline(memory.text, now, zone)):
        return {}
    return {"expires_at": ends, "durability": Durability.DATED, "destination": DESTINATIONS[Kind.TEMPORARY]}


@command("edit", "Change a memory's wording or kind. Its evidence stays.", topic=TOPIC)
async def edit(ctx: Context, args: Edit) -> Reply:
    memory = await _one(ctx, args.id)
    if not args.text and not args.kind:
        inputs = (Input("text", "Memory", memory.text), Input("kind", "Kind", memory.kind.value, tuple(Kind)))
        how = f"Give the new wording: {cmd(f'edit {memory.id} TEXT')}."
        return Reply(how, form=Prompt(f"Edit memory {memory.id}", inputs))
    values: dict[str, Any] = {}
    if args.kind and args.kind != memory.kind:
        moved = replace(memory, kind=args.kind, destination=DESTINATIONS[args.kind])
        values |= {"kind": args.kind, "destination": destination_of(moved)}
    if args.text and (text := keepable(args.text)[0]) != memory.text:
        from skills.distil.describing import Describer  # It loads NumPy.

        describer = await Describer.of(ctx.app, ctx.profile.id, ctx.space.id)
        seen = await asyncio.to_thread(describer.describe, text, memory.said_at)
        values |= {"subject": seen.subject, "topic": seen.topic}
        values |= {"text": text} | ({} if seen.sensitivity == Sensitivity.NONE else {"sensitivity": seen.sensitivity})
        if seen.grants_power and not memory.grants_power:
            values |= {"grants_power": True, "ask_first": True}
    if values and (args.kind or memory.kind) == Kind.TEMPORARY:
        values |= _new_deadline(memory, values.get("text", memory.text), zone_of(ctx.app, ctx.preferences))
    async with ctx.write() as space_tx, editing(ctx.app, space_tx, ctx.by, deal=False) as editor:
        await editor.change((await find(space_tx, [args.id]))[0], "edited", **values)
    return await _changed(ctx, args.id)


@command("limit", "Approve an instruction within limits: a project, a last day, and whether to ask first.", topic=TOPIC)
async def limit(ctx: Context, args: Limit) -> Reply:
    memory = await _one(ctx, args.id)
    if args.card and memory.status != Status.PENDING:
        return await (pages.again(ctx, args.view) if args.view else _card(ctx, args.id))
    if not args.model_fields_set & {"ask_first", "project", "until"}:
        asks = "yes" if memory.ask_first or memory.status != Status.ACTIVE else "no"
        inputs = (
            Input("ask_first", "Must the agent ask you first?", asks, ("yes", "no")),
            Input("project", "Only in this project (empty: everywhere)", memory.project or "", required=False),
            Input("until", "Last day, YYYY-MM-DD (empty: no end)", day(memory.expires_at) or "", required=False),
        )
        how = f"Say which limits: {cmd(f'limit {memory.id} --ask-first yes|no --project NAME --until DATE')}."
        return Reply(how, form=Prompt("Limits on this power", inputs))
    values: dict[str, Any] = {} if args.ask_first is None else {"ask_first": args.ask_first == "yes"}
    if args.project is not None:
        values["project"] = args.project or None
    if args.until:
        ends = datetime.combine(args.until, time(23, 59, 59), UTC)
        if ends < datetime.now(UTC):
            raise Refusal(f"{args.until} has passed. Give a later day, or none.")
        values |= {"expires_at": ends.timestamp(), "durability": Durability.DATED}
    elif "until" in args.model_fields_set and memory.expires_at:
        values |= {"expires_at": None, "durability": Durability.LASTING}
    async with ctx.write() as space_tx, editing(ctx.app, space_tx, ctx.by, deal=not args.view) as editor:
        (memory,) = await find(space_tx, [args.id])
        if not await decisions.approve(editor, memory, **values):
            await editor.change(memory, "limited", **values)
    if args.view:
        return await pages.again(ctx, args.view)
    return await (_card if args.card else _changed)(ctx, args.id)
