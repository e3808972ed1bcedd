"""What the bot knows of someone as a whole: their profile, an answer, a picture."""

from typing import Annotated, Literal

from pydantic import Field

from skills.core.app import App
from skills.core.commands import POSITIONAL, Arguments, Id, InSpace, Yes, command
from skills.core.context import Context
from skills.core.hooks import follows_memories
from skills.core.paging import PageNumber
from skills.core.replies import Reply
from skills.recall.arguments import Ask
from store.database import SpaceTransaction
from store.records import Memory, Status


class Stats(Arguments):
    space: InSpace = None


class Profile(Arguments):
    name: Annotated[str, POSITIONAL] = Field("", max_length=200, description="A person or a project to open.")
    section: str = Field("", max_length=200, description="A section to open, such as household.")
    line: Id | None = Field(None, description="Show the memories behind the line that has this one.")
    wording: Literal["model", "plain"] | None = Field(None, description="Have your model tighten it, or undo that.")
    yes: Yes = False
    page: PageNumber = None
    space: InSpace = None


@command("profile", "See your portrait: who I tell your agents you are.", topic="Find")
async def profile(ctx: Context, args: Profile) -> Reply:
    from skills.recall import profile, rewording  # Slow to load.

    if args.wording:
        return await (rewording.reword(ctx, yes=args.yes) if args.wording == "model" else rewording.undo(ctx))
    if args.line is not None:
        reply, page = await profile.line(ctx, args.line, args.page)
    elif args.section:
        reply, page = await profile.section(ctx, args.section, args.page)
    elif args.name:
        reply, page = await profile.about(ctx, args.name, args.page)
    else:
        return await profile.overview(ctx)
    return page.around(reply, "profile", args)


@follows_memories
async def _drop_rewordings(app: App, space_tx: SpaceTransaction, before: Memory | None, after: Memory | None) -> None:
    """A model's wording is a copy of the memory's words, so it goes when they do."""
    if (
        before
        and before.status == Status.ACTIVE
        and (not after or (after.text, after.status) != (before.text, before.status))
    ):
        from skills.memory.portrait import rewordings  # Slow to load.

        await rewordings.drop(space_tx, [before.id])


@command("ask", "Ask a question about yourself, and get an answer with its evidence.", topic="Find")
async def ask(ctx: Context, args: Ask) -> Reply:
    from skills.recall.answering import answer  # It loads NumPy.

    return await answer(ctx, args)


@command("stats", "Draw your memories over time, by kind and by source.", topic="Find")
async def stats(ctx: Context, args: Stats) -> Reply:
    from skills.recall import stats  # It loads Pillow.

    return await stats.stats(ctx)
