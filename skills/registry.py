"""The features that are loaded, in order. It is the order of the help within a topic, and of each hook's calls."""

import importlib
from collections.abc import Callable
from functools import cache

from skills.core import hooks
from skills.core.commands import COMMANDS, Command

# Each with its modules that declare a command or use a hook. Every start imports these, so they must be quick to load.
FEATURES = {
    "help": ("commands",),
    "linking": ("commands",),
    "agents": ("hermes.jobs", "commands", "permissions", "hermes.commands", "hermes.inbox.commands"),
    "board": ("commands",),
    "commitments": ("commands",),
    "distil": ("commands", "model.commands"),
    "dream": ("commands",),
    "export": ("commands", "copies"),
    "forget": ("commands", "sweep"),
    "identity": ("commands", "household_commands", "status_commands"),
    "ingest": ("never_commands", "commands", "route_commands", "undo_commands"),
    "procedures": ("commands", "pin_commands"),
    "review": ("commands", "memory_commands", "page_commands", "card_commands"),
    "recall": ("about_commands", "commands", "source_commands", "conversation_commands"),
    "servers": ("commands", "forgetting", "pushing"),
    "share": ("commands",),
    "talk": ("commands",),
    "timeline": ("commands",),
}
MODULES = [f"skills.{feature}.{module}" for feature, modules in FEATURES.items() for module in modules]


@cache
def commands() -> dict[str, Command]:
    """Load every feature."""
    for module in MODULES:
        importlib.import_module(module)
    # A module that imports a later one has made that one declare first.
    for name in sorted(COMMANDS, key=lambda name: _place(COMMANDS[name].handler)):
        COMMANDS[name] = COMMANDS.pop(name)
    for chore in sorted(hooks.CHORES, key=_place):
        hooks.CHORES[chore] = hooks.CHORES.pop(chore)
    for functions in hooks.CALLED_IN_TURN:
        functions.sort(key=_place)
    return COMMANDS


def _place(function: Callable[..., object]) -> int:
    module = function.__module__
    if module in MODULES:
        return MODULES.index(module)
    if module.startswith("skills."):
        raise LookupError(f"{module} declares {function.__name__}, so it must be listed in {__name__}")
    return len(MODULES)  # The operator's commands, in bot.
