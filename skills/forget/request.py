"""What a `forget` names, and the question that is put before anything goes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from skills.core.commands import question
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.replies import Button, Item, Quote, Reply, cmd
from skills.forget import by_meaning, forgetting, sweep
from skills.forget.cells import button_arguments, follow, look_for, topics_fingerprint, whereabouts
from skills.forget.commands import Forget
from skills.forget.forgetting import Act
from skills.forget.plan import Plan, about_branches, counts, summary
from skills.forget.planning import Target, plan_for
from skills.memory.decisions import find
from skills.memory.erasures import schedule_sweep
from skills.memory.showing import note
from skills.text import never
from skills.text.echoes import EVERYDAY
from skills.text.fingerprints import digest
from skills.text.matching import Needles, words
from skills.text.strings import count, shorten, squeeze
from skills.text.topics import TOPICS
from skills.text.wording import FILLERS
from store.database import SpaceTransaction
from store.traces import Heading

SHOWN = 5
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


class _Changed(Exception):
    """What would be erased is no longer what the person was shown."""


async def answer(ctx: Context, args: Forget) -> Reply:
    if args.about:
        return await _described(ctx, args, args.about)
    key = ctx.app.db.key

    async def plan_again(space_tx: SpaceTransaction) -> Act:
        act = await _act(ctx, space_tx, await _target(ctx, space_tx, args), args.all_spaces)
        if args.previewed not in ("", _signature(key, act)):
            raise _Changed
        return act

    async with ctx.read() as space_tx:
        target = await _target(ctx, space_tx, args)
        if args.choose and len(target.topic.topics) > 1:
            return await _choice(ctx, space_tx, target.topic)
        act = await _act(ctx, space_tx, target, args.all_spaces)
        nothing = not any(act.plans) and not await forgetting.doomed_files(ctx, space_tx, act)
        if not nothing and not (args.yes and args.previewed in ("", _signature(key, act))):
            return await _question(ctx, space_tx, args, target, act)
    if nothing:
        return await _or_nearest(ctx, args, await _nothing(ctx, args, act))
    try:
        return await forgetting.forget(ctx, act, plan_again, may_return=args.may_return)
    except _Changed:
        return await answer(ctx, args.model_copy(update={"yes": False}))


async def _described(ctx: Context, args: Forget, description: str) -> Reply:
    found, sure = await by_meaning.described(ctx, description)
    if found and not sure:
        text = f"These come nearest. Nothing is erased yet. To erase by wording, use {cmd('forget --topic WORD')}."
        return by_meaning.choice(found, text, may_return=args.may_return)
    named = {"ids": [found[0].id]} if found else {"topic": by_meaning.telling_words(description)}
    return await answer(ctx, args.model_copy(update=named | {"about": None, "yes": False}))  # A guess is shown first.


async def _or_nearest(ctx: Context, args: Forget, nothing: Reply) -> Reply:
    """A topic of several words, which nothing holds, may describe a memory."""
    if args.topic and " " in args.topic and (found := (await by_meaning.described(ctx, args.topic)).memories):
        text = nothing.text if nothing.data["other_spaces"] else "Nothing has those very words, so nothing was changed."
        offer = by_meaning.choice(found, f"{text} These come nearest.", may_return=args.may_return)
        return replace(offer, facts=nothing.facts, data=nothing.data)
    return nothing


async def _act(ctx: Context, space_tx: SpaceTransaction, target: Target, all_spaces: bool) -> Act:
    tx, key = space_tx.tx, ctx.app.db.key
    plan = await plan_for(space_tx, key, target)
    spaces = [each for each in await tx.profiles.spaces(ctx.profile.id) if each.id != ctx.space.id]
    others = {each.name: await plan_for(tx.space(each.id), key, target.elsewhere(plan)) for each in spaces}
    if all_spaces:
        return Act([plan, *others.values()], {})
    return Act([plan], {name: each for name, each in others.items() if any(counts([each]).values())})


def _signature(key: bytes, act: Act) -> str:
    return digest(key, " ".join(plan.signature(key) for plan in act.plans))


async def _question(ctx: Context, space_tx: SpaceTransaction, args: Forget, target: Target, act: Act) -> Reply:
    again: dict[str, Any] = {"ids": args.ids, "chats": target.conversations, "import_": args.import_}
    again |= {"may_return": args.may_return, "all_spaces": args.all_spaces}
    if target.topic.subject:
        again["topic"] = args.topic
    elif target.topic:
        again |= await _pointing(ctx, space_tx, target.topic, act)
    shown = _preview(act.plans, whole=ctx.local)
    said = [shown.text, *(f"Your space “{name}” has it too: {summary([plan])}." for name, plan in act.apart.items())]
    if args.previewed:
        said.insert(0, "That has changed since you looked.")
    shown = replace(shown, text=" ".join(said), replaces=bool(args.previewed))
    asked = question(shown, "Forget", "forget", **again, previewed=_signature(ctx.app.db.key, act))
    wider = [Button("In all my spaces", "forget", again | {"all_spaces": True})] if act.apart else []
    return replace(asked, buttons=(asked.buttons[0], *wider, *asked.buttons[1:]))


def _preview(plans: Sequence[Plan], *, whole: bool) -> Reply:
    """Show what plans would erase. With `whole`, every memory is listed."""
    items = [
        Item(
            each.text, note(each) + (" · goes too, as its words do" if plan.asked and each.id not in plan.asked else "")
        )
        for plan in plans
        for each in sorted(plan.going, key=lambda each: each.id in plan.asked and len(plan.memories) > SHOWN)
    ]
    headings = [plan.headings[each] for plan in plans for each in plan.in_sight(sorted(plan.conversations))]
    chats = [Item(shorten(squeeze(each.title), 100), f"{each.source} conversation {each.key}") for each in headings]
    shown = [*chats[:SHOWN], *(items if whole else items[:SHOWN])]
    if more := len(items) + len(chats) - len(shown):
        shown.append(Item(f"And {more:,} more."))
    passages = (
        Quote(shorten(squeeze(cut.said.text[start:end]), 200), shorten(squeeze(heading.title), 80))
        for plan in plans
        for cut in plan.cuts.values()
        if not (heading := plan.headings[cut.said.conversation_id]).folded_into
        for start, end in cut.spans
    )
    said = [f"This erases {summary(plans)}. It cannot be undone.", *about_branches(plans)]
    if reworded := sum(len(plan.reworded.keys() - plan.memories - plan.folded.keys()) for plan in plans):
        said.append(f"{count(reworded, 'memory')} that you also said elsewhere will take the wording from there.")
    quotes = tuple(dict.fromkeys(passages))[:SHOWN]
    return Reply(" ".join(said), "Forget this?", quotes=quotes, items=tuple(shown), ephemeral=True)


async def _pointing(ctx: Context, space_tx: SpaceTransaction, topic: Needles, act: Act) -> dict[str, Any]:
    """A button's arguments for a topic, some of whose forms may be only in another space."""
    (seen,) = await look_for(space_tx, topic)
    for plan in [*act.plans[1:], *act.apart.values()]:
        (there,) = await look_for(space_tx.tx.space(plan.space_id), topic)
        seen.pointers = there.pointers | seen.pointers
    return button_arguments(ctx.app.db.key, seen)


async def _nothing(ctx: Context, args: Forget, act: Act) -> Reply:
    # Rows that were deleted in some other way leave their words in the indexes and in the file's free space.
    async with ctx.app.db.write() as tx:
        pending = await schedule_sweep(tx, indexes=[plan.space_id for plan in act.plans])
    unreached = [each.text for each in await sweep.run(ctx.app, [pending]) if not each.reached]
    said = [f"I hold nothing of that in {'your spaces' if args.all_spaces else 'this space'}, so nothing was changed."]
    said += [f"Your space “{name}” has it: {summary([plan])}. Add --all-spaces." for name, plan in act.apart.items()]
    facts = (("Out of my reach", "\n".join(unreached)),) if unreached else ()
    data = {"forgotten": 0, **counts(act.plans), "confirmed": not unreached, "other_spaces": list(act.apart)}
    return Reply(" ".join(said), facts=facts, replaces=True, data=data)


async def _choice(ctx: Context, space_tx: SpaceTransaction, topic: Needles) -> Reply:
    """Ask which word of a topic to forget. One may give the thing away while the next is harmless."""
    seen = await look_for(space_tx, *(Needles(topics=[each]) for each in sorted(topic.topics)))
    rarest = sorted(filter(whereabouts, seen), key=lambda each: len(each.conversations))[:MOST_CHOICES]
    items = tuple(
        Item(
            " ".join(*each.needles.topics),
            whereabouts(each),
            buttons=(Button("Preview", "forget", button_arguments(ctx.app.db.key, each)),),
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
        spaces = [space_tx.tx.space(each.id) for each in await space_tx.tx.profiles.spaces(ctx.profile.id)]
        pointed = await follow(spaces, args.places)
        if topics_fingerprint(ctx.app.db.key, pointed) != args.check:
            raise Refusal(f"That has changed since you looked, so I erased nothing. Use {cmd('forget')} again.")
        topic = Needles(topics=pointed)
    chats = [each.id for each in await space_tx.conversations.get(args.chats, brief=True)]
    return Target(
        args.ids,
        [await _conversation(ctx, space_tx, args.conversation)] if args.conversation else chats,
        args.import_,
        topic,
    )


async def _called(space_tx: SpaceTransaction, name: str) -> list[Heading]:
    headings = [each for each in (await space_tx.traces.headings()).values() if not each.folded_into]
    found = [each for each in headings if name in (each.key, each.url, f"{each.source}:{each.key}")]
    return found or [each for each in headings if each.title.casefold() == name.casefold()]


async def _conversation(ctx: Context, space_tx: SpaceTransaction, name: str) -> int:
    found = await _called(space_tx, name)
    if len(found) > 1:
        ids = ", ".join(f"{each.source}:{each.key}" for each in found[:10])
        raise Refusal(f"Several conversations go by that. Name one by its id: {ids}.")
    if not found:
        for space in await space_tx.tx.profiles.spaces(ctx.profile.id):
            if await _called(space_tx.tx.space(space.id), name):
                raise Refusal(f"That conversation is in your space “{space.name}”. Add --space {space.name}.")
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
