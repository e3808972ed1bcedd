"""Commands that say what agents may have: sensitive memories, all or one by one, and the household's."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from skills.core.commands import HIDDEN, POSITIONAL, Arguments, Ids, InSpace, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.paging import Page, PageNumber
from skills.core.replies import Button, Item, Reply, cmd
from skills.memory import cards, disclosure
from skills.memory.decisions import find
from skills.memory.showing import veiled
from skills.text.strings import count
from store.records import Sensitivity, Status

TOPIC = "Agents"


class Switch(Arguments):
    choice: Annotated[Literal["on", "off"] | None, POSITIONAL] = Field(None, description="Leave it out to see which.")
    space: InSpace = None


class Chosen(Arguments):
    ids: Annotated[Ids, POSITIONAL] = Field([], description="The memories' numbers. Leave them out to see the list.")
    page: PageNumber = None
    listed: Annotated[bool, HIDDEN] = False  # It was pressed in the list, which is then drawn again.
    space: InSpace = None


@command("send-sensitive", "Say whether memories about health or money may go to your agents.", topic=TOPIC)
async def send_sensitive(ctx: Context, args: Switch) -> Reply:
    async with ctx.write() as space_tx:
        if args.choice:
            await disclosure.allow_sensitive(ctx.app, space_tx, args.choice == "on")
        granted = await disclosure.permission(space_tx)
    about = f"Memories about health or money in your space “{ctx.space.name}”"
    text = (
        f"{about} go to your agents, and so to their models. {cmd('send-sensitive off')} stops that."
        if granted.by_default
        else f"{about} stay here. {cmd('send-sensitive on')} lets them go to your agents."
    )
    if granted.exceptions:
        text += f" You chose otherwise for {granted.exceptions:,}: see {cmd('allow')}."
    return Reply(text, buttons=(Button("Choose one by one", "allow"),), data={"send_sensitive": granted.by_default})


async def _list(ctx: Context, args: Chosen) -> Reply:
    async with ctx.read() as space_tx:
        granted, active = await disclosure.permission(space_tx), await space_tx.memories.all([Status.ACTIVE], bare=True)
    if not (sensitive := [each for each in active if each.sensitivity != Sensitivity.NONE]):
        return Reply("You have no active memory about health or money.", data=[])
    page, items, data = Page.of(ctx, args.page, len(sensitive)), [], []
    for memory in page.cut(sensitive):
        again = {"ids": [memory.id], "page": page.number, "listed": True}
        stays = granted.guards(memory)
        turn = Button("Allow", "allow", again, "yes") if stays else Button("Withhold", "withhold", again, "no")
        items.append(Item(memory.text, f"#{memory.id} · {'stays here' if stays else 'goes to agents'}", (), (turn,)))
        data.append({"id": memory.id, "text": memory.text, "allowed": not stays})
    text = f"What an agent reads goes to its model. Change one with {cmd('allow ID')} or {cmd('withhold ID')}."
    reply = Reply(text, "Health and money", items=tuple(items), data=data)
    return replace(page.around(reply, "allow", Chosen()), ephemeral=veiled(ctx.caller.place, sensitive))


async def _answer(ctx: Context, args: Chosen, *, allowed: bool) -> Reply:
    if not args.ids:
        return await _list(ctx, args)
    async with ctx.write() as space_tx:
        memories = await find(space_tx, args.ids)
        if plain := [each.id for each in memories if each.sensitivity == Sensitivity.NONE]:
            raise Refusal(
                f"Memory {plain[0]} is not about health or money, so it goes to your agents while it is active. "
                f"Nothing was changed. {cmd(f'reject {plain[0]}')} removes it."
            )
        await disclosure.answer_for(ctx.app, space_tx, args.ids, allowed)
        await cards.refresh(ctx.app, space_tx, args.ids)
    if args.listed:
        return await _list(ctx, args)
    these = count(len(memories), "memory")
    text = f"Your agents may have {these}." if allowed else f"I keep {these} from your agents."
    data = {"allowed" if allowed else "withheld": len(memories)}
    return Reply(text, buttons=(Button("Change", "allow"),), private=False, data=data)


@command("allow", "Let your agents have single memories about health or money.", topic=TOPIC)
async def allow(ctx: Context, args: Chosen) -> Reply:
    return await _answer(ctx, args, allowed=True)


@command("withhold", "Keep single memories about health or money from your agents.", topic=TOPIC)
async def withhold(ctx: Context, args: Chosen) -> Reply:
    return await _answer(ctx, args, allowed=False)


@command("send-household", "Say whether your agents may recall what the household has shared.", topic=TOPIC)
async def send_household(ctx: Context, args: Switch) -> Reply:
    async with ctx.write() as space_tx:
        if args.choice:
            await disclosure.allow_household(space_tx, args.choice == "on")
        allowed = await disclosure.sends_household(space_tx)
    agents = f"The agents of your space “{ctx.space.name}”"
    text = (
        f"{agents} recall the household's shared memories too, when they bear on a message. One about health or money "
        f"goes only if whoever shared it has allowed that one. {cmd('send-household off')} stops it."
        if allowed
        else f"{agents} get none of the household's shared memories. {cmd('send-household on')} lets them recall those."
    )
    return Reply(text, data={"send_household": allowed})
