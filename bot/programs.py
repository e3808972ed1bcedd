"""The operator's commands that take over the process, or that must work without an open database."""

import importlib
from dataclasses import dataclass
from typing import TextIO

from bot.settings import Settings
from skills.core.commands import COMMANDS

MODULES = ("bot.agent_commands", "bot.run_commands", "bot.upkeep_commands")


@dataclass(frozen=True)
class Launch:
    """A command that takes this instead of a Context is handed the settings, and opens what it needs itself."""

    settings: Settings
    profile: str | None
    space: str | None
    out: TextIO  # For what a person reads. With --json that is standard error.


def load() -> None:
    for module in MODULES:
        importlib.import_module(module)


def is_program(name: str) -> bool:
    return COMMANDS[name].context is Launch
