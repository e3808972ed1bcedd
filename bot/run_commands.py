"""Starting the bot, the terminal chat and the set-up."""

import asyncio
import getpass
import logging
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from pydantic import Field

from adapters.console.screen import Screen, ask
from adapters.setup_prompts import agrees
from bot import health, settings, wiring
from bot.process import open_bot
from bot.programs import Launch
from bot.terminal import Terminal
from skills.core.commands import Arguments, command
from skills.core.context import local_caller
from skills.core.errors import Refusal
from skills.core.replies import Reply, cmd
from skills.memory.joining import enter

log = logging.getLogger(__name__)
TOPIC = "Operator"


class Run(Arguments):
    headless: bool = Field(False, description="Never open the terminal chat. For services and containers.")


def _log_what_happens() -> None:
    for name in ("bot", "adapters", "skills"):
        logging.getLogger(name).setLevel(logging.INFO)


@command(
    "run", "Run the bot on the platforms that are set up, or else the terminal chat.", topic=TOPIC, where="terminal"
)
async def run(launch: Launch, args: Run) -> Reply:
    if not (platforms := wiring.platforms(launch.settings)) and not args.headless:
        hint = "No platform is set up, so this is the terminal chat. `hearthkeep setup` adds Discord or Matrix."
        print(hint, file=launch.out)
        return await chat(launch, args)
    _log_what_happens()
    data = launch.settings.data
    wiring.make_data_folder(launch.settings)
    with health.only_bot(data):
        if wait := health.note_start(data):
            log.warning("The bot keeps stopping, so it waits %.0f s before it connects.", wait)
        try:
            async with open_bot(launch.settings, platforms) as bot:
                health.mark_folder(data, bot.app.db.key)
                log.info("Running, on %s.", " and ".join(bot.app.platforms) or "no chat platform")
                await bot.serve(wait)
        except asyncio.CancelledError:
            health.note_clean_stop(data)
            raise
    return Reply()


@command("worker", "Take tasks from the board, beside the bot or on another machine.", topic=TOPIC, where="terminal")
async def worker(launch: Launch, args: Arguments) -> Reply:
    _log_what_happens()
    data = launch.settings.data
    async with open_bot(launch.settings) as bot:
        if launch.settings.url and not health.is_marked(data, bot.app.db.key):
            raise Refusal(
                f"{data} is not this household's data folder, where uploads, shares and keys are. "
                f"Start the bot once with {cmd('run')}, and mount its folder here at the same path."
            )
        log.info("Waiting for tasks.")
        await bot.worker.serve()
    return Reply()


@command("chat", "Talk to the bot in this terminal.", topic=TOPIC, where="terminal")
async def chat(launch: Launch, args: Arguments) -> Reply:
    # Not a default profile: each system account gets one of its own, and is told its name.
    caller = local_caller(launch.profile or getpass.getuser())
    async with open_bot(launch.settings) as bot:
        await enter(bot.app, caller, space=launch.space, creates=True)
        await Terminal(bot, caller, launch.space, Screen("/", launch.out, buttons=True)).chat()
    return Reply()


@command("setup", "Connect the bot to Discord and Matrix, step by step.", topic=TOPIC, where="terminal")
async def setup(launch: Launch, args: Arguments) -> Reply:
    from adapters.discord import setup as discord
    from adapters.matrix import setup as matrix
    from adapters.web import setup as web

    data, say = launch.settings.data, partial(print, file=sys.stderr)
    wiring.make_data_folder(launch.settings)
    steps: dict[str, Callable[[], Awaitable[dict[str, Any]]]] = {
        "discord": lambda: discord.walk_through(ask, say, launch.settings.discord),
        "matrix": lambda: matrix.walk_through(ask, say, launch.settings.matrix, data / "matrix"),
        "web": lambda: web.walk_through(ask, say, launch.settings.web),
    }
    saved = []
    for table, step in steps.items():
        again = table != "web" and getattr(launch.settings, table).configured
        question = f"{table.capitalize()} is set up. Go through it again?" if again else f"Set up {table.capitalize()}?"
        wanted = table == "web" or agrees(ask, question)
        if wanted and (values := await step()):
            settings.save(data, table, values)
            saved.append(table)
    text = f"Saved in {data / settings.FILE_NAME}. Start the bot with {cmd('run')}."
    return Reply(text if saved else "Nothing was changed.", data={"saved": saved})
