"""Forgetting a memory, a topic, a conversation or an import."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from skills.app import App
from skills.context import Context
from skills.declare import HIDDEN, POSITIONAL, Arguments, Id, Ids, InSpace, Yes, chore, command
from skills.forget import sweep
from skills.replies import Reply, cmd


def _no_words(typed: object) -> object:
    if isinstance(typed, str | list) and any(letter.isalpha() for each in typed for letter in str(each)):
        raise ValueError(f"a memory is named by its number. To forget words, use {cmd('forget --topic WORDS')}")
    return typed


class Forget(Arguments):
    ids: Annotated[Ids, POSITIONAL, BeforeValidator(_no_words)] = Field(
        default_factory=list, description="The memories' numbers."
    )
    topic: str | None = Field(
        None, max_length=200, description="Every sentence with these words. Commas part several topics."
    )
    conversation: str | None = Field(None, max_length=500, description="A conversation's id, link or title.")
    import_: Id | None = Field(None, description="An import's task number on the board.")
    may_return: bool = Field(False, description="Keep no fingerprints, so that it can be imported again.")
    space: InSpace = None
    yes: Yes = False
    # A button says where a topic's words are, never what they are.
    places: Annotated[list[list[tuple[str, int, str, int, int, int]]], HIDDEN] = Field(default_factory=list)
    check: Annotated[str, HIDDEN] = ""
    choose: Annotated[bool, HIDDEN] = False
    chats: Annotated[list[int], HIDDEN] = Field(default_factory=list)
    previewed: Annotated[str, HIDDEN] = ""


@command("forget", "Erase memories, a topic, a conversation or an import for good.", topic="Tidy")
async def forget(ctx: Context, args: Forget) -> Reply:
    from skills.forget.asking import answer

    return await answer(ctx, args)


@chore(60)
async def finish_forgetting(app: App) -> None:
    await sweep.finish(app)
