"""Running one command from another, and making a reply's buttons work."""

import time
from collections.abc import Mapping
from typing import Any

from skills.core import outbox, parsing
from skills.core.commands import COMMANDS, Arguments
from skills.core.context import Context
from skills.core.replies import Reply
from skills.memory.joining import enter

UNDO = "Undo"  # The label of a button that takes back what its reply reports.
LAST_UNDO = "last undo"  # A space's note: the token of the last such button, and when it was offered.


def arguments_of(name: str, values: Mapping[str, Any]) -> Arguments:
    return parsing.validated(COMMANDS[name], values, local=False)


async def call(ctx: Context, name: str, values: Mapping[str, Any]) -> Reply:
    command, arguments = COMMANDS[name], arguments_of(name, values)
    if not (space := getattr(arguments, "space", None)):
        return await command.handler(ctx, arguments)
    there = await enter(ctx.app, ctx.caller, space=space, creates=command.creates)
    return await bound(there, await command.handler(there, arguments))


async def bound(ctx: Context, reply: Reply) -> Reply:
    """Store what the reply's buttons do, in this space. Those that have a token already keep it."""
    reply, actions = outbox.with_tokens(ctx.app, ctx.space.id, reply)
    undo = next((each for each in reply.buttons if each.label == UNDO), None)
    if actions and not undo:
        # They are often stored already, and reading does not have to wait its turn.
        async with ctx.read() as space_tx:
            if await space_tx.actions.has({each.token for each in actions}):
                return reply
    if actions or undo:
        async with ctx.write() as space_tx:
            await space_tx.actions.add(actions)
            if undo:
                await space_tx.notes.put(LAST_UNDO, {"token": undo.token, "at": time.time()})
    return reply
