"""Starting a dream, and deciding its lines."""

from dataclasses import replace
from typing import Annotated, Literal, get_args

from pydantic import Field

from skills.core.app import App
from skills.core.commands import HIDDEN, POSITIONAL, Arguments, Ids, InSpace, Yes, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.hooks import chore, job
from skills.core.jobs import Job, start
from skills.core.replies import Button, Reply, cmd
from skills.distil.model import estimate
from skills.distil.model.metered import model_for
from skills.dream import lines, pages, schedule
from skills.dream.inputs import Snapshot
from skills.dream.lines import PARTS, Part
from skills.memory.changes import editing
from skills.text.strings import count
from store.dreams import Proposal, State

TOPIC = "Tidy"
Act = Literal["apply", "skip", "undo"]
_DONE = {"apply": "applied", "skip": "skipped", "undo": "undone"}


class Dream(Arguments):
    part: bool = Field(False, description="If the diff would drop over a quarter of your memories, propose a quarter.")
    model: Literal["once", "always", "no"] | None = Field(
        None, description="Whether long wordings go to your model. Always includes scheduled dreams; no ends that."
    )
    space: InSpace = None
    yes: Yes = False
    memories: Annotated[list[int] | None, HIDDEN] = None
    consent: Annotated[str, HIDDEN] = ""


class Show(Arguments):
    part: Annotated[Part | None, POSITIONAL] = Field(None, description="Which half of the diff.")
    space: InSpace = None


class Chosen(Arguments):
    which: Annotated[str, POSITIONAL] = Field(description="cleaning, promoting, or the numbers of lines.")


class Undo(Arguments):
    lines: Annotated[Ids, POSITIONAL] = Field(default_factory=list, description="Without them, the whole last dream.")


class Press(Arguments):
    part: Part
    act: Act | None = None
    lines: Ids = Field(default_factory=list)
    shown: Ids = Field(default_factory=list)
    after: int = 0


@command("dream", "Look for repeats, outdated facts and patterns in your history, and propose changes.", topic=TOPIC)
async def dream(ctx: Context, args: Dream) -> Reply:
    from skills.dream import rewording  # It loads NumPy.

    payload = schedule.DreamPayload(part=args.part, model=args.model != "no")
    if args.model == "no" and not args.consent:
        await ctx.prefer(schedule.CONSENT, None)
    model = None if args.model == "no" else await model_for(ctx.app, ctx.profile, "consolidate")
    if args.model in ("once", "always") and not model:
        raise Refusal(f"You have no model to consolidate with. Choose one with {cmd('model use')}.")
    if model:
        consent = rewording.consent(ctx.app.db.key, model.endpoint)
        async with ctx.read() as space_tx:
            wordy = rewording.wordy(
                await Snapshot.of(ctx.app, space_tx), await space_tx.notes.get(schedule.ASKED) or ()
            )
        if args.consent == consent or (args.yes and not args.consent):
            payload = payload.model_copy(update={"consent": consent, "memories": args.memories})
            if args.model == "always":
                await ctx.prefer(schedule.CONSENT, consent)
        elif (wordy or args.model == "always") and ctx.preferences.get(schedule.CONSENT) != consent:
            calls = [rewording.REWRITER.request(each) for each in rewording.batches(wordy, model.endpoint)]
            facts = estimate.preview(model.endpoint, calls)
            this = {"part": args.part, "memories": [each.id for each in wordy], "consent": consent}
            buttons = (
                Button("Send", "dream", this | {"model": args.model or "once"}, "yes"),
                Button("Send in every dream", "dream", this | {"model": "always"}),
                Button("Dream without it", "dream", this | {"model": "no"}),
            )
            text = f"I would send the wording of {count(len(wordy), 'long memory')}, to have it shortened."
            return Reply(text, "Send this to the model?", facts=facts, buttons=buttons, question=True)
    async with ctx.write() as space_tx:
        key = await schedule.begin(space_tx)
    return await start(ctx, schedule.KIND, key, schedule.TITLE, payload)


@job(schedule.KIND)
async def dream_job(job: Job) -> Reply:
    from skills.dream.run import dream  # It loads NumPy.

    return await dream(job)


@chore(300)
async def dream_when_due(app: App) -> None:
    await schedule.announce(app)
    await schedule.start_due(app)


@command("tidy show", "Show the lines that the last dream proposed, with their evidence.", topic=TOPIC)
async def show(ctx: Context, args: Show) -> Reply:
    place = None if ctx.local else ctx.caller.place
    async with ctx.read() as space_tx:
        waiting = await space_tx.proposals.all("open")
        shown = [
            await pages.page(space_tx, ctx.app.db.key, part, place) for part in ([args.part] if args.part else PARTS)
        ]
    if len(filled := [each for each in shown if each.items]) < 2:
        return next(iter(filled), Reply(f"No line waits for you. {cmd('dream')} looks again.", data=[]))
    if not ctx.local:
        return Reply(f"I propose {pages.counted(waiting)}.", buttons=pages.part_buttons(waiting), private=False)
    text = "\n".join(f"{each.title}. {each.text}" for each in filled)
    return Reply(text, items=filled[0].items + filled[1].items, data=filled[0].data + filled[1].data)


async def _decide(ctx: Context, act: Act, ids: list[int] | None, part: Part | None = None) -> Reply:
    """Apply, skip or undo lines of a diff.

    In one transaction, so that a diff is never half applied. With no ids: all of a part, or of the last dream.
    """
    done, described = _DONE[act], await lines.describe_restored(ctx) if act == "apply" else {}
    async with ctx.write() as space_tx, editing(ctx.app, space_tx, ctx.by) as editor:
        ready = await space_tx.proposals.all("applied" if act == "undo" else "open")
        chosen = _among(ready, ids, part)
        if act == "apply":
            changed = await lines.apply(editor, chosen, described)
        else:
            changed = await (lines.skip if act == "skip" else lines.undo)(editor, chosen)
    left = len(set(ids) if ids else chosen) - changed
    text = f"{done.capitalize()} {count(changed, 'line')}." if act != "undo" else f"Took back {count(changed, 'line')}."
    if left:
        text += f" {left:,} left alone: decided already, out of date, or changed by you since."
    undo: tuple[Button, ...] = ()
    if act == "apply" and changed:
        undo = (Button("Undo", "tidy undo", {"lines": [each.id for each in chosen]}),)
    return Reply(text, buttons=undo, private=False, data={done: changed, "unchanged": left})


def _among(ready: list[Proposal], ids: list[int] | None, part: Part | None) -> list[Proposal]:
    if ids:
        return [each for each in ready if each.id in ids]
    if part:
        return [each for each in ready if each.action in PARTS[part]]
    last = max((each.dream for each in ready), default=0)
    return [each for each in ready if each.dream == last]


async def _typed(ctx: Context, act: Act, which: str) -> Reply:
    if part := next((each for each in PARTS if each == which.lower()), None):
        return await _decide(ctx, act, None, part)
    numbers = which.replace(",", " ").split()
    if not numbers or not all(each.isdecimal() and len(each) < 19 for each in numbers):
        raise Refusal(f"Say cleaning, promoting, or the numbers of lines from {cmd('tidy show')}.")
    return await _numbered(ctx, act, list(map(int, numbers)))


async def _numbered(ctx: Context, act: Act, ids: list[int]) -> Reply:
    async with ctx.read() as space_tx:
        if {each.id for each in await space_tx.proposals.all(*get_args(State))}.isdisjoint(ids):
            raise Refusal(f"Your diff has no such line. {cmd('tidy show')} lists them.")
    return await _decide(ctx, act, ids)


@command("tidy apply", "Apply lines of the diff: all the cleaning, all the promoting, or some by number.", topic=TOPIC)
async def apply(ctx: Context, args: Chosen) -> Reply:
    return await _typed(ctx, "apply", args.which)


@command("tidy skip", "Turn down lines of the diff. They are not proposed again.", topic=TOPIC)
async def skip(ctx: Context, args: Chosen) -> Reply:
    return await _typed(ctx, "skip", args.which)


@command("tidy undo", "Take back what you applied from the last dream, or some lines of any dream.", topic=TOPIC)
async def undo(ctx: Context, args: Undo) -> Reply:
    return await (_numbered if args.lines else _decide)(ctx, "undo", args.lines)


@command("tidy press", "Decide lines on a page of the diff.", topic=TOPIC, where="buttons")
async def press(ctx: Context, args: Press) -> Reply:
    done = await _decide(ctx, args.act, args.lines) if args.act else Reply()
    async with ctx.read() as space_tx:
        page = await pages.page(space_tx, ctx.app.db.key, args.part, ctx.caller.place, args.shown, args.after)
    several = len(args.lines) > 1
    return replace(
        page,
        text=f"{done.text} {page.text}".strip(),
        buttons=page.buttons + tuple(replace(each, label="Undo all") for each in done.buttons if several),
        replaces=not page.ephemeral,
    )
