"""Forgetting a memory, a topic, a conversation, an import or a whole profile."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from skills.core.app import App
from skills.core.commands import HIDDEN, POSITIONAL, Arguments, Id, Ids, InSpace, Yes, command, question
from skills.core.context import Context
from skills.core.hooks import Erased, Line, chore
from skills.core.replies import Button, Reply, cmd
from skills.forget import sweep
from skills.forget.erasing import remove_profile
from skills.memory.joining import describe_contents
from skills.text.strings import count
from store.records import Status


def _no_words(typed: object) -> object:
    if isinstance(typed, str | list) and any(letter.isalpha() for each in typed for letter in str(each)):
        raise ValueError(f"a memory is named by its number. To forget words, use {cmd('forget --topic WORDS')}")
    return typed


class Forget(Arguments):
    ids: Annotated[Ids, POSITIONAL, BeforeValidator(_no_words)] = Field(
        default_factory=list, description="The memories' numbers."
    )
    about: str | None = Field(None, max_length=300, description="A memory in your own words, such as my old address.")
    topic: str | None = Field(
        None, max_length=200, description="Every sentence with these words. Commas part several topics."
    )
    conversation: str | None = Field(None, max_length=500, description="A conversation's id, link or title.")
    import_: Id | None = Field(None, description="An import's task number on the board.")
    may_return: bool = Field(False, description="Keep no fingerprints, so that it can be imported again.")
    all_spaces: bool = Field(False, description="Forget it in your other spaces too.")
    space: InSpace = None
    yes: Yes = False
    # A button says where a topic's words are, never what they are.
    places: Annotated[list[list[tuple[str, int, str, int, int, int]]], HIDDEN] = Field(default_factory=list)
    check: Annotated[str, HIDDEN] = ""
    choose: Annotated[bool, HIDDEN] = False
    chats: Annotated[list[int], HIDDEN] = Field(default_factory=list)
    previewed: Annotated[str, HIDDEN] = ""

    @model_validator(mode="before")
    @classmethod
    def _words_describe(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Not with --yes, where a script's mistake would erase whatever it happens to resemble."""
        ids = given.get("ids", "")
        typed = " ".join(map(str, ids)) if isinstance(ids, list) else str(ids)
        return given | {"ids": [], "about": typed} if typed[:1].isalpha() and not given.get("yes") else given


@command("forget", "Erase memories, a topic, a conversation or an import for good.", topic="Tidy")
async def forget(ctx: Context, args: Forget) -> Reply:
    from skills.forget.request import answer  # It loads NumPy.

    return await answer(ctx, args)


class BlankSecrets(Arguments):
    yes: Yes = False


@command("blank-secrets", "Blank the secrets that an earlier version stored, in all your spaces.", topic="Tidy")
async def blank_secrets(ctx: Context, args: BlankSecrets) -> Reply:
    from skills.forget.blanking import answer  # It loads NumPy.

    return await answer(ctx, args.yes)


@chore(60)
async def finish_forgetting(app: App) -> None:
    await sweep.finish(app)


class EraseMe(Arguments):
    yes: Yes = False
    accounts: Annotated[list[str] | None, HIDDEN] = None


@command("erase-me", "Remove your whole profile and all that I hold about you.", topic="You")
async def erase_me(ctx: Context, args: EraseMe) -> Reply:
    async with ctx.app.db.read() as tx:
        accounts = await tx.profiles.aliases(ctx.profile.id)
        held = await describe_contents(tx, ctx.profile)
        spaces = [each.name for each in await tx.profiles.spaces(ctx.profile.id)]
    # After a link or a merge, an earlier question was about less than would go now.
    if args.yes and args.accounts in (None, accounts):
        return await _erase(ctx, accounts)
    text = (
        f"This removes everything of {', '.join(accounts)}, in every space: {held}.\n"
        f"It cannot be undone. To keep a copy, use {cmd('export')} first, and save the file."
    )
    if len(spaces) > 1:
        text += " An export holds one space, so take one of each."
    preview = Reply(text, "Erase your profile?", ephemeral=True)
    asked = question(preview, "Erase everything", "erase-me", accounts=accounts)
    exports = [Button(f"Export {name}" if spaces[1:] else "Export first", "export", {"space": name}) for name in spaces]
    # At the terminal an export needs a folder, which a button cannot name.
    return replace(asked, buttons=(asked.buttons[0], *(() if ctx.local else exports), *asked.buttons[1:]))


async def _erase(ctx: Context, accounts: list[str]) -> Reply:
    from skills.forget.forgetting import out_of_reach  # It loads NumPy.

    app, lines = ctx.app, list[Line]()
    async with app.db.read() as tx:
        spaces = [tx.space(each.id) for each in await tx.profiles.spaces(ctx.profile.id)]
        held = {
            space_tx.space_id: [each.id for each in await space_tx.memories.all(Status, bare=True)]
            for space_tx in spaces
        }
        conversations = sum([await space_tx.conversations.count() for space_tx in spaces])
    # First, because the profile's rows say where its copies are.
    for space_id, ids in held.items():
        lines += await sweep.remove_copies(app, Erased(ctx.profile, space_id, ids, lambda text: True, everything=True))
    async with app.db.write() as tx:
        pending, messages = await remove_profile(app, tx, ctx.profile)
    lines += await sweep.run(app, [pending])
    if any((app.options.data / "profiles" / name).exists() for name in pending["folders"]):
        lines.append(Line("Some files in your folder that I could not delete. Ask the operator.", reached=False))
    memories = sum(map(len, held.values()))
    said = [f"Your profile is gone, with {count(memories, 'memory')} and {count(conversations, 'conversation')}."]
    if messages:
        said.append(f"I am taking {count(messages, 'message')} of mine out of the chat.")
    said += [each.text for each in lines if each.reached]
    unreached = [*(each.text for each in lines if not each.reached), *out_of_reach(app)]
    if any(each.startswith("matrix:") for each in accounts):
        unreached.append("The Matrix connection's notes of your account and our room. They hold ids, and no text.")
    return Reply(
        "\n".join([*said, "If you use me again, you start afresh."]),
        facts=(("Out of my reach", "\n".join(unreached)),),
        replaces=True,
        data={"erased": ctx.profile.name, "memories": memories, "conversations": conversations}
        | {"confirmed": all(each.reached for each in lines), "out_of_reach": unreached},
    )
