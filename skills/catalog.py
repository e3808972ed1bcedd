"""Loads every declaration: each module under skills whose name ends in "commands". They must be quick to import."""

import importlib
from functools import cache
from pathlib import Path

from skills.declare import COMMANDS, Command


@cache
def commands() -> dict[str, Command]:
    root = Path(__file__).parent
    for path in sorted(root.rglob("*commands.py")):
        importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
    return COMMANDS
