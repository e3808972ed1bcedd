"""What a person allows their agents."""

from typing import Annotated, Literal

from pydantic import Field

from skills.agents import leaving
from skills.context import Context
from skills.declare import POSITIONAL, Arguments, InSpace, command
from skills.replies import Reply, cmd

TOPIC = "Agents"


class Switch(Arguments):
    choice: Annotated[Literal["on", "off"] | None, POSITIONAL] = Field(None, description="Leave it out to see which.")
    space: InSpace = None


@command("send-sensitive", "Say whether memories about health or money may go to your agents.", topic=TOPIC)
async def send_sensitive(ctx: Context, args: Switch) -> Reply:
    async with ctx.write() as own:
        if args.choice:
            await leaving.allow_sensitive(ctx.app, own, args.choice == "on")
        allowed = await leaving.sends_sensitive(own)
    about = f"Memories about health or money in your space “{ctx.space.name}”"
    text = (
        f"{about} go to your agents, and so to their models. {cmd('send-sensitive off')} stops that."
        if allowed
        else f"{about} stay here. {cmd('send-sensitive on')} lets them go to your agents."
    )
    return Reply(text, data={"send_sensitive": allowed})
