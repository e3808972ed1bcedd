"""What a `forget` names, and the question that is put before anything goes."""

from dataclasses import replace
from typing import Any

from skills.context import Context
from skills.declare import question
from skills.errors import Refusal
from skills.forget import forgetting, topics
from skills.forget.commands import Forget
from skills.forget.erasing import Outdated
from skills.forget.planning import Target, plan_for
from skills.forget.readback import follow, look_for
from skills.forget.words import Needles
from skills.replies import Button, Item, Reply, cmd
from skills.review.decisions import find
from store.database import Own
from store.traces import Traces

TRIES = 3
MOST_CHOICES = 10
WHAT = (
    f"Say what to forget: {cmd('forget 12 15')}, {cmd('forget --topic WORD')}, "
    f"{cmd('forget --conversation ID')} or {cmd('forget --import TASK')}."
)


async def answer(ctx: Context, args: Forget) -> Reply:
    for _ in range(TRIES):
        async with ctx.read() as own:
            target = await _target(ctx, own, args)
            if args.choose and len(target.topic.topics) > 1:
                return await _choice(ctx, own, target.topic)
            plan = await plan_for(own, ctx.app.db.key, target)
            signature = plan.signature(ctx.app.db.key)
            go_on = args.yes and args.previewed in ("", signature)
            (seen,) = await look_for(own, target.topic) if target.topic and not (go_on and plan) else (None,)
        if not plan and not (seen and seen.rows) and not await forgetting.doomed_files(ctx, plan):
            nothing = {"forgotten": 0, **forgetting.counts(plan)}
            return Reply("I hold nothing of that in this space, so nothing was changed.", replaces=True, data=nothing)
        if not go_on:
            again: dict[str, Any] = {"ids": args.ids, "chats": target.conversations, "import_": args.import_}
            again |= {"may_return": args.may_return, "previewed": signature}
            if target.topic.subject:
                again["topic"] = args.topic
            elif seen:
                again |= forgetting.pointing(ctx, seen)
            preview = forgetting.preview(plan, whole=ctx.local)
            if args.previewed:
                preview = replace(preview, text=f"That has changed since you looked. {preview.text}", replaces=True)
            return question(preview, "Forget", "forget", **again)
        try:
            return await forgetting.forget(ctx, plan, bar=not args.may_return)
        except Outdated:
            continue
    raise Refusal(f"Those memories keep changing, so I erased nothing. Try again when {cmd('board')} is quiet.")


async def _choice(ctx: Context, own: Own, topic: Needles) -> Reply:
    """One word may give the thing away while the next is harmless, and only its owner can tell which."""
    seen = await look_for(own, *(Needles(topics=[each]) for each in sorted(topic.topics)))
    rarest = sorted(filter(forgetting.whereabouts, seen), key=lambda each: len(each.conversations))[:MOST_CHOICES]
    items = tuple(
        Item(
            " ".join(*each.needles.topics),
            forgetting.whereabouts(each),
            buttons=(Button("Preview", "forget", forgetting.pointing(ctx, each)),),
        )
        for each in rarest
    )
    return Reply("Choose a word, to see what forgetting it would erase.", items=items, ephemeral=True)


async def _target(ctx: Context, own: Own, args: Forget) -> Target:
    if not (args.ids or args.topic or args.conversation or args.import_ or args.places or args.chats):
        raise Refusal(WHAT)
    await find(own, args.ids)
    if args.import_ and not ((task := await own.tasks.get(args.import_)) and task.kind in ("import", "fetch")):
        raise Refusal(f"Task {args.import_} is no import of yours in this space. See {cmd('board')}.")
    topic = topics.read(args.topic) if args.topic else Needles()
    if args.places:
        pointed = await follow(own, args.places)
        if forgetting.topics_print(ctx, pointed) != args.check:
            raise Refusal(f"That has changed since you looked, so I erased nothing. Use {cmd('forget')} again.")
        topic = Needles(topics=pointed)
    chats = [each.id for each in await own.conversations.get(args.chats, brief=True)]
    return Target(
        args.ids, [await _conversation(own, args.conversation)] if args.conversation else chats, args.import_, topic
    )


async def _conversation(own: Own, name: str) -> int:
    headings = [
        each for each in (await Traces(own.tx.connection, own.space_id).headings()).values() if not each.folded_into
    ]
    found = [each for each in headings if name in (each.key, each.url, f"{each.source}:{each.key}")]
    found = found or [each for each in headings if each.title.casefold() == name.casefold()]
    if len(found) > 1:
        ids = ", ".join(f"{each.source}:{each.key}" for each in found[:10])
        raise Refusal(f"Several conversations go by that. Name one by its id: {ids}.")
    if not found:
        raise Refusal(f"You have no such conversation in this space. {cmd('conversations')} lists their ids.")
    return found[0].id
