"""How a message without a prefix is read: as the command that it starts with, or as plain language."""

import asyncio
import os
import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from skills.core import parsing
from skills.core.app import App
from skills.core.commands import FILE, Command
from skills.core.errors import Refusal
from skills.core.ports.exports import source_named
from skills.help.commands import listed
from skills.memory.gate import LONGEST_MEMORY
from skills.talk.reading import Reading, reading_of

if TYPE_CHECKING:
    from skills.talk.network import Heard

LONGEST = LONGEST_MEMORY + 100  # Characters. A longer message is a paste.
_OPTION = re.compile(r"(?<!\S)(?:--|—|–)[a-z]")
_ORDINARY_WORD = re.compile(r"[A-Za-z][a-z']*[?!.]*|\W+")
_SENTENCE_OPENINGS = ("remember that", "remember to", "never mind")


@dataclass(frozen=True)
class Typed:
    """A line that starts with a command's name."""

    command: Command
    values: dict[str, Any] = field(default_factory=dict)
    mistake: Refusal | None = None  # Why the rest are not its arguments.
    certain: bool = False  # It cannot be a sentence.


async def listen(app: App, text: str) -> "Heard":
    from skills.talk.network import hear  # It loads NumPy.

    heard = await asyncio.to_thread(hear, text, app.ports.networks().english)
    return replace(heard, source=source_named(text, app.ports.exports().SOURCES))


def as_typed(line: str, *, local: bool) -> Typed | None:
    offered = {each.name: each for each in listed(local=local)}
    name, rest = parsing.split_name(line, offered)
    if not name:
        return None
    command, has_option = offered[name], bool(_OPTION.search(rest))
    if rest.strip() == "--help":
        return Typed(offered["help"], {"command": name}, certain=True)
    try:
        values = parsing.parse(command.usage(local=local), rest, local=local)
        parsing.validated(command, values, local=local)
    except Refusal as mistake:
        return Typed(command, mistake=mistake, certain=has_option)
    first = next((each for each in command.parameters if each.name in values), None)
    # Numbers and choices are strict, so words that pass for them are no sentence.
    strict = not first or bool(first.choices) or first.type == "integer" or bool(re.fullmatch(r"[#\d, ]+", rest))
    if name == "help":
        strict = not rest or any(rest.lower().lstrip("/!") in (each, each.split()[0]) for each in offered)
    one_word = len(rest.split()) == 1 and name != "help"
    code = one_word and (not _ORDINARY_WORD.fullmatch(rest) or (command.topic == "Find" and rest != "please"))
    return Typed(command, values, certain=strict or has_option or code or " " in name)


async def read(app: App, text: str) -> Reading:
    """Raises a Refusal for what is clearly a command, and is mistyped."""
    prefixed = text[:1] in ("/", "!") and text[1:2].isalpha()
    typed = as_typed(text[prefixed:], local=False)
    if prefixed and not typed:
        raise parsing.unknown(text[1:].split()[0].lower(), [each.name for each in listed(local=False)])
    if typed and (prefixed or typed.certain):
        if typed.mistake:
            raise typed.mistake
        return Reading(typed.command.name, typed.values)
    if len(text) > LONGEST:
        return Reading(intent="paste")
    reading = reading_of(await listen(app, text))
    if typed and not typed.mistake and typed.command.topic == "Find" and reading.command != typed.command.name:
        named_outright = typed.command.name in ("recall", "search", "ask") and reading.intent != "remember"
        if reading.choices or named_outright:
            return Reading(typed.command.name, typed.values)
    return reading


async def is_command(app: App, line: str) -> bool:
    """Whether a line of the terminal chat is a command. Scripts type there, so one that fits a command is one."""
    if not (typed := as_typed(line, local=True)):
        return len(line.split()) < 3 and line.split()[0].lower() in _families() and not (await read(app, line)).command
    if typed.certain:
        return True
    name, words = typed.command.name, line.lower().split()
    files = [each for field in typed.command.marked(FILE) for each in typed.values.get(field, ())]
    missing = not all(os.path.exists(os.path.expanduser(each)) for each in files)  # noqa: PTH110, PTH111
    if typed.mistake or missing or name in ("help", "forget", "link"):
        reading = await read(app, line)
        return not reading.command and (bool(reading.choices) or len(words) < 3)
    if name == "never" and len(words) > 3:  # "Never suggest recipes with nuts" is no rule for imports.
        return (await read(app, line)).intent != "remember"
    is_question = line.endswith("?") and typed.command.topic != "Find"
    return not is_question and " ".join(words[:2]) not in _SENTENCE_OPENINGS


def _families() -> set[str]:
    """First words such as "task", which name several commands."""
    return {each.name.split()[0] for each in listed(local=True)}
