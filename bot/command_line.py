"""Runs one command from the command line, and prints its reply."""

import asyncio
import json
import logging
import os
import signal
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from adapters.console.screen import Screen
from bot import arguments, programs, settings
from bot.dispatch import system_refusal, typeable
from bot.process import Bot, open_bot
from bot.terminal import Terminal
from skills import registry
from skills.core import parsing
from skills.core.commands import Command
from skills.core.context import local_caller
from skills.core.errors import Refusal, log_fault
from skills.core.replies import Reply, cmd, spell
from skills.help.commands import listed, overview
from skills.linking.commands import how_to_link
from skills.memory.joining import find
from store.errors import StoreError
from store.records import Space

log = logging.getLogger(__name__)
PREFIX = "hearthkeep "
INTERRUPTED = 130


def load_commands() -> None:
    registry.commands()
    programs.load()


def run_and_exit() -> None:
    os.umask(0o077)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", level=logging.ERROR)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # A scheduler may start a command with one of them closed.
        setattr(sys, name, stream := getattr(sys, name) or Path(os.devnull).open(mode))  # noqa: SIM115
        stream.reconfigure(errors="replace" if mode == "r" else "backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(asyncio.run(run(sys.argv[1:])))
    except KeyboardInterrupt:
        print("\nStopped. Nothing was lost; run it again to go on.", file=sys.stderr)
        sys.exit(INTERRUPTED)
    except OSError as error:
        # Python would complain again while it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # That is a reader, such as `head`, that has seen enough.
            sys.exit(f"I cannot write the answer: {error.strerror}. The command itself has run.")


async def run(words: list[str]) -> int:
    load_commands()
    screen = Screen(PREFIX, sys.stderr, buttons=False)
    as_json = False
    try:
        if words[:1] in ([], ["--help"], ["-h"]):
            reply = overview(local=True)
        elif words == ["--version"]:
            from importlib.metadata import version

            reply = Reply(f"hearthkeep {version('hearthkeep')}")
        else:
            if words[1:] in (["--help"], ["-h"]) and words[0] not in registry.commands():
                words = ["help", words[0]]
            command = _command(words)
            values, common = arguments.parse(command.usage(local=True), words[len(command.name.split()) :])
            as_json = common.json
            reply = await _until_stopped(command, values, common, screen)
    except (Refusal, StoreError) as error:
        reply = Reply(str(error), refused=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        reply = Reply(system_refusal(error), refused=True)
    except EOFError:
        reply = Reply("That needs answers, and I got none. Run it again in a terminal.", refused=True)
    except Exception as error:
        reply = Reply(f"Something went wrong in the bot: fault {log_fault(log, 'a command', error)}.", refused=True)
    failed = reply.refused or reply.form is not None
    if as_json and (reply.data is not None or not failed):
        print(_json({"message": reply.text} if reply.data is None else reply.data), flush=True)
    # A task's report may hold warnings, which must not be lost on someone who asked for JSON.
    if failed or not as_json or screen.watched:
        screen.show(reply, sys.stderr if as_json or (failed and not reply.items) else sys.stdout)
    screen.clear()
    return int(failed)


def _json(value: Any) -> str:
    """With each mention of a command spelt out, wherever it stands."""

    def spelt(each: Any) -> Any:
        if isinstance(each, dict):
            return {name: spelt(inner) for name, inner in each.items()}
        if isinstance(each, list | tuple):
            return list(map(spelt, each))
        return spell(each, str, lambda words: f"`{PREFIX}{words}`") if isinstance(each, str) else each

    return json.dumps(spelt(value))


def _command(words: list[str]) -> Command:
    offered = {each.name: each for each in listed(local=True)}
    for name in (" ".join(words[:2]), words[0]):
        if name in offered:
            return offered[name]
    if words[0].startswith("-"):
        raise Refusal("Options come after the command's name, as in `hearthkeep memories --profile sam`.")
    raise parsing.unknown(words[0], offered)


async def _until_stopped(command: Command, values: dict[str, Any], common: Namespace, screen: Screen) -> Reply:
    work = asyncio.ensure_future(_perform(command, values, common, screen))
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGTERM, work.cancel)
    try:
        return await work
    except asyncio.CancelledError:
        if (this := asyncio.current_task()) and this.cancelling():
            raise
        # For a service, being asked to stop is the normal end. Any other command was cut short.
        return Reply() if programs.is_program(command.name) else Reply("Stopped. Run it again to go on.", refused=True)
    finally:
        loop.remove_signal_handler(signal.SIGTERM)


async def _perform(command: Command, values: dict[str, Any], common: Namespace, screen: Screen) -> Reply:
    caller = local_caller(common.profile or "")
    if programs.is_program(command.name):
        out = sys.stderr if common.json else sys.stdout
        launch = programs.Launch(settings.load(), common.profile, common.space, out)
        given = parsing.validated(command, typeable(caller, command, values), local=True)
        return await command.handler(launch, given)
    if command.needs_profile and not common.profile:
        raise Refusal("Say whose memory this is for, with --profile NAME. There is no default profile.")
    async with open_bot(settings.load()) as bot:
        before = await _spaces(bot, caller.name) if command.creates else []
        reply = await bot.host.run(caller, command.name, values, space=common.space)
        if command.creates:
            await _tell_what_was_made(bot, caller.name, before, screen)
        return await Terminal(bot, caller, common.space, screen).settle(reply, yes=common.yes)


async def _spaces(bot: Bot, name: str) -> list[Space]:
    async with bot.app.db.read() as tx:
        profile = await find(tx, name)
        return await tx.profiles.spaces(profile.id) if profile else []


async def _tell_what_was_made(bot: Bot, name: str, before: list[Space], screen: Screen) -> None:
    """A mistyped name makes a new profile or space, which must not pass unnoticed."""
    after = await _spaces(bot, name)
    if after and not before:
        advice = f" {how_to_link(name)}" if bot.settings.has_chat else ""
        screen.tell(Reply(f"Made a new profile, “{name}”.{advice}"))
    for space in after[len(before) or 1 :]:
        screen.tell(
            Reply(f"Made a new space, “{space.name}”. Name it with --space, or switch to it with {cmd('space')}.")
        )
