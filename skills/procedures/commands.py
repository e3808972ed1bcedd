"""Looking at skills, restoring them, and archiving the unused."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from skills.core.app import App
from skills.core.commands import POSITIONAL, Arguments, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.hooks import chore, follows_memories
from skills.core.jobs import BOT
from skills.core.paging import Page, PageNumber
from skills.core.replies import Button, Item, Reply, cmd
from skills.memory.changes import editing
from skills.memory.decisions import find
from skills.memory.showing import limits, quote, veiled
from skills.procedures import library
from skills.text.strings import count, day
from store.database import SpaceTransaction
from store.records import Destination, Memory

if TYPE_CHECKING:
    from skills.procedures.skill import Skill

TOPIC = "Tidy"


class Skills(Arguments):
    page: PageNumber = None


class OneSkill(Arguments):
    name: Annotated[str, POSITIONAL] = Field(description="The skill's name, or its memory's number.")


async def _all(ctx: Context) -> list["Skill"]:
    async with ctx.read() as space_tx:
        return await library.skills(space_tx, archived=True, stale_days=ctx.app.options.skill_stale_days)


async def _named(ctx: Context, name: str) -> "Skill":
    for skill in await _all(ctx):
        if name.lstrip("#").lower() in (skill.name, str(skill.memory.id)):
            return skill
    raise Refusal(f"You have no such skill in this space. {cmd('skills')} lists them.")


def _note(skill: "Skill") -> str:
    use = f"used {count(skill.uses, 'time')}, last on {day(skill.used_at)}" if skill.used_at else "no use seen"
    parts = (f"#{skill.memory.id}", skill.standing, "pinned" if skill.memory.pinned else "", use, limits(skill.memory))
    return " · ".join(filter(None, parts))


def _buttons(skill: "Skill") -> tuple[Button, ...]:
    pin = "Unpin" if skill.memory.pinned else "Pin"
    restore = Button("Restore", "skill restore", {"name": str(skill.memory.id)}, "yes")
    return (Button(pin, pin.lower(), {"ids": [skill.memory.id]}), *([restore] if skill.standing != "active" else []))


@command("skills", "List the skills made from your procedures, and how much they are used.", topic=TOPIC)
async def skills(ctx: Context, args: Skills) -> Reply:
    if not (found := sorted(await _all(ctx), key=lambda each: each.standing == "archived")):
        how = cmd("remember --kind procedure TEXT")
        return Reply(f"You have no skills yet. A procedure becomes one when you approve it, or with {how}.", data=[])
    page = Page.of(ctx, args.page, len(found))
    shown = page.cut(found)
    reply = Reply(
        title=count(len(found), "skill"),
        items=tuple(
            Item(
                f"{each.name}: {each.description}",
                _note(each),
                buttons=(Button("Show", "skill show", {"name": str(each.memory.id)}), *_buttons(each)),
            )
            for each in shown
        ),
        ephemeral=veiled(ctx.caller.place, [each.memory for each in shown]),
        data=[each.json() for each in shown],
    )
    return page.around(reply, "skills", args)


@command("skill show", "Show a skill: when to use it, its steps, pitfalls and checks.", topic=TOPIC)
async def show(ctx: Context, args: OneSkill) -> Reply:
    skill = await _named(ctx, args.name)
    if skill.standing != "archived":
        async with ctx.write() as space_tx:
            await library.used(ctx.app, space_tx, skill.memory.id)
        skill = await _named(ctx, args.name)
    steps = [f"{number}. {step}" for number, step in enumerate(skill.steps, 1)]
    parts = {"When": skill.triggers, "Steps": steps, "Pitfalls": skill.pitfalls, "Verification": skill.verification}
    return Reply(
        _note(skill),
        skill.name,
        quotes=tuple(map(quote, skill.memory.evidence[:1])),
        facts=tuple((label, "\n".join(lines)) for label, lines in parts.items() if lines),
        buttons=_buttons(skill),
        ephemeral=veiled(ctx.caller.place, [skill.memory]),
        data=skill.json(),
    )


@command("skill restore", "Bring a stale or archived skill back into use.", topic=TOPIC)
async def restore(ctx: Context, args: OneSkill) -> Reply:
    skill = await _named(ctx, args.name)
    async with ctx.write() as space_tx, editing(ctx.app, space_tx, ctx.by) as editor:
        await library.restore(editor, (await find(space_tx, [skill.memory.id]))[0])
        await library.start_afresh(space_tx, skill.memory.id)
    return Reply(
        f"Skill {skill.memory.id} is in use.", private=False, data={"restored": int(skill.standing != "active")}
    )


@follows_memories
async def _back_in_use(app: App, space_tx: SpaceTransaction, before: Memory | None, after: Memory | None) -> None:
    """Restart a skill's idle time when it is restored or unpinned."""
    if before and after and library.is_skill(after) and (before.pinned or not library.is_skill(before)):
        await library.start_afresh(space_tx, after.id)


@chore(3600)
async def archive_unused(app: App) -> None:
    async with app.db.read() as tx:
        due = [each.id for each in await tx.profiles.all_spaces() if await library.unused(app, tx.space(each.id))]
    for space_id in due:
        async with app.db.writing(space_id) as space_tx, editing(app, space_tx, BOT, deal=False) as editor:
            for memory in await library.unused(app, space_tx):
                editor.next_decision()
                await editor.change(memory, "archived", destination=Destination.ARCHIVE)
