"""What a `forget` names, and the question that is put before anything goes."""

import re
from dataclasses import replace
from itertools import product
from typing import Any

from skills.core.commands import question
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.replies import Button, Item, Reply, cmd
from skills.forget import forgetting
from skills.forget.commands import Forget
from skills.forget.erasing import Outdated
from skills.forget.forgetting import follow, look_for
from skills.forget.planning import EVERYDAY, Target, plan_for
from skills.memory.decisions import find
from skills.text import never
from skills.text.matching import Needles, words
from skills.text.topics import TOPICS
from skills.text.wording import FILLERS
from store.database import SpaceTransaction

TRIES = 3
MOST_CHOICES = 10
WHAT = (
    f"Say what to forget: {cmd('forget 12 15')}, {cmd('forget --topic WORD')}, "
    f"{cmd('forget --conversation ID')} or {cmd('forget --import TASK')}."
)

# Adding an ending is left to the search. These take one off or change it, from a stem too long to be another word.
_INFLECTIONS = (
    (r"(.{2,}[^s])s", ("",)),
    (r"(.{2,}(?:s|x|z|ch|sh))es", ("",)),
    (r"(.{3,})(?:y|ies|ied)", ("y", "ies", "ied")),
    (r"(.{5,})(?:ed|ing)", ("", "e", "ing")),
    (r"(.{4,})e", ("ing",)),
)
_MOST_INFLECTED = 3  # Words of one topic. Their forms multiply.


async def answer(ctx: Context, args: Forget) -> Reply:
    for _ in range(TRIES):
        async with ctx.read() as space_tx:
            target = await _target(ctx, space_tx, args)
            if args.choose and len(target.topic.topics) > 1:
                return await _choice(ctx, space_tx, target.topic)
            plan = await plan_for(space_tx, ctx.app.db.key, target)
            signature = plan.signature(ctx.app.db.key)
            go_on = args.yes and args.previewed in ("", signature)
            (seen,) = await look_for(space_tx, target.topic) if target.topic and not (go_on and plan) else (None,)
        if not plan and not (seen and seen.rows) and not await forgetting.doomed_files(ctx, plan):
            nothing = {"forgotten": 0, **forgetting.counts(plan)}
            return Reply("I hold nothing of that in this space, so nothing was changed.", replaces=True, data=nothing)
        if not go_on:
            again: dict[str, Any] = {"ids": args.ids, "chats": target.conversations, "import_": args.import_}
            again |= {"may_return": args.may_return, "previewed": signature}
            if target.topic.subject:
                again["topic"] = args.topic
            elif seen:
                again |= forgetting.button_arguments(ctx, seen)
            preview = forgetting.preview(plan, whole=ctx.local)
            if args.previewed:
                preview = replace(preview, text=f"That has changed since you looked. {preview.text}", replaces=True)
            return question(preview, "Forget", "forget", **again)
        try:
            return await forgetting.forget(ctx, plan, bar=not args.may_return)
        except Outdated:
            continue
    raise Refusal(f"Those memories keep changing, so I erased nothing. Try again when {cmd('board')} is quiet.")


async def _choice(ctx: Context, space_tx: SpaceTransaction, topic: Needles) -> Reply:
    """Ask which word of a topic to forget. One may give the thing away while the next is harmless."""
    seen = await look_for(space_tx, *(Needles(topics=[each]) for each in sorted(topic.topics)))
    rarest = sorted(filter(forgetting.whereabouts, seen), key=lambda each: len(each.conversations))[:MOST_CHOICES]
    items = tuple(
        Item(
            " ".join(*each.needles.topics),
            forgetting.whereabouts(each),
            buttons=(Button("Preview", "forget", forgetting.button_arguments(ctx, each)),),
        )
        for each in rarest
    )
    return Reply("Choose a word, to see what forgetting it would erase.", items=items, ephemeral=True)


async def _target(ctx: Context, space_tx: SpaceTransaction, args: Forget) -> Target:
    if not (args.ids or args.topic or args.conversation or args.import_ or args.places or args.chats):
        raise Refusal(WHAT)
    await find(space_tx, args.ids)
    if args.import_ and not ((task := await space_tx.tasks.get(args.import_)) and task.kind in ("import", "fetch")):
        raise Refusal(f"Task {args.import_} is no import of yours in this space. See {cmd('board')}.")
    topic = read_topic(args.topic) if args.topic else Needles()
    if args.places:
        pointed = await follow(space_tx, args.places)
        if forgetting.topics_fingerprint(ctx, pointed) != args.check:
            raise Refusal(f"That has changed since you looked, so I erased nothing. Use {cmd('forget')} again.")
        topic = Needles(topics=pointed)
    chats = [each.id for each in await space_tx.conversations.get(args.chats, brief=True)]
    return Target(
        args.ids,
        [await _conversation(space_tx, args.conversation)] if args.conversation else chats,
        args.import_,
        topic,
    )


async def _conversation(space_tx: SpaceTransaction, name: str) -> int:
    headings = [each for each in (await space_tx.traces.headings()).values() if not each.folded_into]
    found = [each for each in headings if name in (each.key, each.url, f"{each.source}:{each.key}")]
    found = found or [each for each in headings if each.title.casefold() == name.casefold()]
    if len(found) > 1:
        ids = ", ".join(f"{each.source}:{each.key}" for each in found[:10])
        raise Refusal(f"Several conversations go by that. Name one by its id: {ids}.")
    if not found:
        raise Refusal(f"You have no such conversation in this space. {cmd('conversations')} lists their ids.")
    return found[0].id


def read_topic(text: str) -> Needles:
    topics: list[tuple[str, ...]] = []
    for part in filter(str.strip, text.replace("，", ",").split(",")):
        found = words(part)
        found = [word for word in found if word not in FILLERS] or (found if part.strip().istitle() else [])
        if len("".join(found)) < 2 and "".join(found).isascii():
            topics = []
            break
        # Only what was typed in lower case: James is not a kind of jam.
        plain = re.findall(r"\b[a-z]+\b", part)[:_MOST_INFLECTED]
        topics += product(*(_kin(word) if word in plain else [word] for word in dict.fromkeys(found)))
    if not topics:
        raise Refusal("That would match nearly everything. Give a name, or a word that tells the topic apart.")
    if len(text) <= 100 and (field := never.normalised(text)) in TOPICS:
        return Needles(subject=never.Never([field]).matches)
    return Needles(topics=topics)


def _kin(word: str) -> set[str]:
    stems = ((found[1], endings) for rule, endings in _INFLECTIONS if (found := re.fullmatch(rule, word)))
    return {word} | ({stem + ending for stem, endings in stems for ending in endings} - EVERYDAY - FILLERS)
