"""One act of forgetting from end to end: the preview, and the report of what was done."""

import asyncio
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from skills.app import App
from skills.context import Context
from skills.fingerprints import digest
from skills.forget import files, record, sweep
from skills.forget.copies import Line
from skills.forget.erasing import carry_out
from skills.forget.fingerprints import Forgotten
from skills.forget.plan import Plan
from skills.forget.readback import Sighting, look_for
from skills.forget.words import Needles
from skills.ingest.holding import kept_originals
from skills.ingest.intake import RULES
from skills.replies import Button, Item, Quote, Reply, cmd
from skills.review.changes import editing
from skills.share.files import delete_copies
from skills.showing import note
from skills.text import count, shorten, squeeze
from store.records import Form
from store.traces import Traces

SHOWN = 5


def out_of_reach(app: App) -> list[str]:
    held = len(list((app.options.data / "backups").glob("[!.]*")))
    return [
        "Backups made before now" + f" (the data folder has {held:,})" * bool(held) + ", and your own export files.",
        "What you typed or uploaded in chat.",
    ]


def counts(plan: Plan) -> dict[str, int]:
    def seen(ids: Iterable[int]) -> int:
        return sum(not plan.headings[each].folded_into for each in ids)

    return {
        "memories": len(plan.going),
        "conversations": seen(plan.conversations),
        "passages": sum(len(each.spans) for each in plan.cuts.values() if seen([each.said.conversation_id])),
        "titles": seen(plan.titles),
        "board": len(plan.board),
    }


def summary(plan: Plan) -> str:
    places = len({plan.root(each) for each in plan.touched})
    return record.summary(counts(plan)) + f" (cut from {count(places, 'conversation')})" * bool(places)


def preview(plan: Plan, *, whole: bool) -> Reply:
    """With `whole`, every memory is listed."""
    items = [
        Item(each.text, note(each) + " · goes too, as its words do" * (each.id not in plan.asked and bool(plan.asked)))
        for each in sorted(plan.going, key=lambda each: each.id in plan.asked and len(plan.going) > SHOWN)
    ]
    headings = [plan.headings[each] for each in sorted(plan.conversations) if not plan.headings[each].folded_into]
    chats = [Item(shorten(squeeze(each.title), 100), f"{each.source} conversation {each.key}") for each in headings]
    shown = [*chats[:SHOWN], *(items if whole else items[:SHOWN])]
    if more := len(items) + len(chats) - len(shown):
        shown.append(Item(f"And {more:,} more."))
    passages = [
        Quote(shorten(squeeze(cut.said.text[start:end]), 200), shorten(squeeze(heading.title), 80))
        for cut in plan.cuts.values()
        if not (heading := plan.headings[cut.said.conversation_id]).folded_into
        for start, end in cut.spans
    ]
    text = f"This erases {summary(plan)}. It cannot be undone."
    if reworded := len(plan.reworded.keys() - plan.memories - plan.folded.keys()):
        text += f" {count(reworded, 'memory')} that you also said elsewhere will take the wording from there."
    return Reply(text, "Forget this?", quotes=tuple(passages[:SHOWN]), items=tuple(shown), ephemeral=True)


def _holder(ctx: Context, plan: Plan) -> Callable[[str], bool]:
    forgotten = Forgotten(ctx.app.db.key, plan.prints)
    return lambda text: plan.derived.holds(text) or forgotten.holds(text)


async def doomed_files(ctx: Context, plan: Plan) -> list[Path]:
    async with ctx.read() as own:
        roots = await files.folders(ctx.app, own.tx, ctx.profile)
        task = await own.tasks.get(plan.task or 0)
    uploads = {each["path"] for each in task.payload.get("files", ()) if each.get("ours")} if task else set()

    def find() -> list[Path]:
        found = files.holding(roots, _holder(ctx, plan))
        found += [path for root in roots for path in kept_originals(root, task.id)] if task else []
        return sorted({*found, *(path for path in files.originals(roots) if str(path) in uploads)})

    return await asyncio.to_thread(find)


async def _delete_share_files(ctx: Context, plan: Plan) -> list[Line]:
    """They go first, as their link is known only until the erasure, and fetching again writes them anew."""
    async with ctx.read() as own:
        roots = await files.folders(ctx.app, own.tx, ctx.profile)
    changed = [plan.headings[each] for each in plan.conversations | plan.touched]
    urls = [each.url for each in changed if each.form == Form.SHARE]
    deleted = sum([await asyncio.to_thread(delete_copies, root, urls) for root in roots])
    return [Line(f"Deleted {count(deleted, 'file')} of fetched shares.")] * bool(deleted)


async def forget(ctx: Context, plan: Plan, *, bar: bool) -> Reply:
    """Raises Outdated, with nothing changed, if the plan no longer fits."""
    shares = await _delete_share_files(ctx, plan)
    doomed = [files.path_print(ctx.app, path) for path in await doomed_files(ctx, plan)]
    async with ctx.write() as own, editing(ctx.app, own, ctx.by) as editor:
        answered = await carry_out(editor, plan, bar=bar)
        debt = await sweep.owe(own.tx, spaces=[own.space_id], memories=sorted(plan.memories), files=doomed)
        await record.add(own, ctx.by, counts(plan))
    lines = [*shares, *await sweep.pay(ctx.app, [debt], _holder(ctx, plan))]
    left, elsewhere, unreached = await _read_back(ctx, plan)
    unreached = [each.text for each in lines if not each.reached] + left + unreached
    confirmed = not left and all(each.reached for each in lines)
    said = [f"I erased {summary(plan)}.", *(each.text for each in lines if each.reached)]
    said += [f"I am taking {count(answered, 'answer')} that showed it out of the chat."] * bool(answered)
    if confirmed:
        said.append("I read everything back, and it is gone." + " No import into this space will bring it back." * bar)
    buttons: tuple[Button, ...] = ()
    others = {"conversations": len(elsewhere.conversations), "memories": len(elsewhere.memories)}
    if where := whereabouts(elsewhere):
        said.append(f"Some of its words are also in {where} that you did not ask me to forget.")
        buttons = (Button("Look at those", "forget", pointing(ctx, elsewhere) | {"choose": True}),)
    unreached += out_of_reach(ctx.app)
    return Reply(
        "\n".join(said),
        "Forgotten" if confirmed else "Not all forgotten",
        facts=(("Out of my reach", "\n".join(unreached)),),
        buttons=buttons,
        replaces=True,
        data={"forgotten": len(plan.going), **counts(plan)}
        | {"confirmed": confirmed, "elsewhere": others, "out_of_reach": unreached},
    )


def whereabouts(sighting: Sighting) -> str:
    numbers = {"conversation": len(sighting.conversations), "memory": len(sighting.memories)}
    numbers["board entry"] = sighting.rows["tasks"] + sighting.rows["comments"]
    return " and ".join(count(number, noun) for noun, number in numbers.items() if number)


def topics_print(ctx: Context, topics: Iterable[Iterable[str]]) -> str:
    return digest(ctx.app.db.key, repr(sorted(map(list, topics))))[:6]


def pointing(ctx: Context, sighting: Sighting) -> dict[str, Any]:
    """A button's arguments for the topics that were seen."""
    seen = [topic for topic in sighting.needles.topics if all(word in sighting.pointers for word in topic)]
    return {"places": sighting.topics, "check": topics_print(ctx, seen)}


async def _read_back(ctx: Context, plan: Plan) -> tuple[list[str], Sighting, list[str]]:
    """What should be gone and is not, where else its telling words are, and what was never within reach.

    It reads only this person's rows and files. Searching the database's bytes would tell them what others have said.
    """
    async with ctx.read() as own:
        still, elsewhere = await look_for(own, plan.needles, Needles(topics=[[word] for word in plan.telling]))
        now = await Plan.of(Traces(own.tx.connection, own.space_id))
        roots = await files.folders(ctx.app, own.tx, ctx.profile)
        rules = (await own.tx.profiles.preferences(ctx.profile.id)).get(RULES)
        others = [each for each in await own.tx.profiles.spaces(ctx.profile.id) if each.id != ctx.space.id]
        apart = [each.name for each in others if (await look_for(own.tx.space(each.id), plan.needles))[0].rows]
    elsewhere.conversations = {now.root(each) for each in elsewhere.conversations}
    elsewhere.memories -= now.folded.keys()
    still.rows.update(memories=len(now.known.keys() & plan.memories))
    still.rows.update(conversations=len(now.headings.keys() & plan.conversations))
    left = [
        f"{count(number, 'row')} of {table.replace('_', ' ')}, in use or just arrived. Try {cmd('forget')} again later."
        for table, number in still.rows.items()
        if number
    ]
    if stuck := await asyncio.to_thread(files.holding, roots, _holder(ctx, plan)):
        left.append(f"{count(len(stuck), 'file')} in your folder that I could not delete. Ask the operator.")
    unreached = [f"Your space “{name}” has the same words. Forget them there too." for name in apart]
    if plan.needles.holds(rules):
        unreached.append(f"Your own rule that keeps these words out. {cmd('never')} lists it.")
    if kept := len(files.originals(roots)):
        unreached.append(
            f"{count(kept, 'original file')} in your uploads, inbox or originals folder. The operator can delete them."
        )
    return left, elsewhere, unreached
