"""What the bot knows of someone as a whole: their profile, an answer, a picture."""

from typing import Annotated

from pydantic import Field

from skills.core.commands import POSITIONAL, Arguments, InSpace, command
from skills.core.context import Context
from skills.core.paging import PageNumber
from skills.core.replies import Reply
from skills.recall.arguments import Ask
from skills.recall.profile import about, overview


class Stats(Arguments):
    space: InSpace = None


class Profile(Arguments):
    name: Annotated[str, POSITIONAL] = Field("", max_length=200, description="A person or a project to open.")
    page: PageNumber = None
    space: InSpace = None


@command("profile", "See who I think you are, with your people and projects.", topic="Find")
async def profile(ctx: Context, args: Profile) -> Reply:
    if not args.name:
        return await overview(ctx)
    reply, page = await about(ctx, args.name, args.page)
    return page.around(reply, "profile", args)


@command("ask", "Ask a question about yourself, and get an answer with its evidence.", topic="Find")
async def ask(ctx: Context, args: Ask) -> Reply:
    from skills.recall.answering import answer  # It loads NumPy.

    return await answer(ctx, args)


@command("stats", "Draw your memories over time, by kind and by source.", topic="Find")
async def stats(ctx: Context, args: Stats) -> Reply:
    from skills.recall import stats  # It loads Pillow.

    return await stats.stats(ctx)
