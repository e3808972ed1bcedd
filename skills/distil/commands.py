"""Distilling on request, and how much lands without review."""

from typing import Annotated

from pydantic import Field

from skills.core.app import App
from skills.core.commands import POSITIONAL, Arguments, Yes, command
from skills.core.context import Context
from skills.core.hooks import at_start, job
from skills.core.jobs import Consent, Job, start
from skills.core.replies import Reply
from skills.distil import report
from skills.distil.again import start_over
from skills.memory.gate import DEFAULT_MODE, Mode

UNLABELLED = "unlabelled memories"  # A note that the migration to format 0002 leaves.
MODES = {
    "strict": "Every memory waits for you.",
    "balanced": "A memory waits if it is inferred, in conflict, of high impact, grants powers, or is doubtful.",
    "trusting": "A memory waits only if it is inferred, in conflict, grants powers, or may be out of date.",
}


class Distil(Arguments):
    again: bool = Field(False, description="Read the whole history anew. Your decisions stand.")
    yes: Yes = False


class SetMode(Arguments):
    mode: Annotated[Mode | None, POSITIONAL] = Field(None, description="Leave it out to see the present one.")


@command("distil", "Turn the conversations that wait into memories.", topic="Import")
async def distil(ctx: Context, args: Distil) -> Reply:
    if args.again:
        await start_over(ctx)
    return await start(ctx, "distil", "distil", "Distil", Consent(yes=args.yes))


@job("distil")
async def distil_job(job: Job) -> Reply:
    from skills.distil.run import distil_waiting  # It loads NumPy.

    await distil_waiting(job)
    counts = report.counts(job.state)
    if "tally" not in job.state:
        return Reply("No conversation waits to be distilled.", private=False, data=counts)
    facts = (("Conversations", f"{job.state['tally']['distilled']:,}"), ("Memories", report.summary(job.state)))
    return report.reply(job, "Distilled", facts, counts)


@at_start
async def label_older_memories(app: App) -> None:
    async with app.db.read() as tx:
        spaces = (
            [*await tx.profiles.all_spaces(), await tx.profiles.household()] if await tx.notes.get(UNLABELLED) else []
        )
    if spaces:
        from skills.distil.describing import label_memories

        for space in spaces:
            await label_memories(app, space.profile_id, space.id)
        async with app.db.write() as tx:
            await tx.notes.put(UNLABELLED, None)


@command("mode", "Choose how much waits for your review: strict, balanced or trusting.", topic="Review")
async def mode(ctx: Context, args: SetMode) -> Reply:
    if args.mode:
        await ctx.prefer("mode", args.mode)
    chosen = args.mode or ctx.preferences.get("mode", DEFAULT_MODE)
    return Reply(f"Your mode is {chosen}. {MODES[chosen]}", private=False, data={"mode": chosen})
