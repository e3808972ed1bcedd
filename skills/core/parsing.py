"""Reading a typed command. Unlike a shell, it leaves apostrophes and spacing in the last argument alone."""

import difflib
import os
import re
import shlex
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from skills.core.chat import Parameter, Usage
from skills.core.commands import Arguments, Command
from skills.core.errors import Refusal
from skills.core.replies import cmd

_QUOTED = r'"([^"\n]*)"(?=\s|$)|“([^“”\n]*)”(?=\s|$)'
_WORD = re.compile(rf"{_QUOTED}|(\S+)")
# Phones turn two hyphens into a dash. A quoted phrase matches as a whole, so that nothing inside it is an option.
_OPTION = re.compile(rf"(?<!\S)(?:(?:--|—|–)([a-z][a-z_-]*)(=|\s+|$)|{_QUOTED})")
# In place of pydantic's words, by the start of its error's type.
MISTAKES = {
    "missing": "is missing",
    "string_too_short": "is empty",
    "too_short": "is missing",
    "int_": "must be a whole number",
    "float_": "must be a number",
    "date_": "must be a day, like 2026-03-31",
}


def flag_name(parameter: Parameter) -> str:
    return "--" + parameter.name.rstrip("_").replace("_", "-")


def synopsis(usage: Usage) -> str:
    words = [usage.name]
    for each in usage.parameters:
        word = "|".join(each.choices) if 0 < len(each.choices) <= 4 else each.name.rstrip("_").upper()
        if each.many:
            word += "..."
        if not each.positional:
            word = flag_name(each) + (f" {word}" if each.type != "flag" else "")
        words.append(word if each.required else f"[{word}]")
    return " ".join(words)


def split_name(line: str, names: Collection[str]) -> tuple[str | None, str]:
    """The command that a line starts with, if any, and the rest."""
    for length in (2, 1):
        words = line.split(maxsplit=length)
        if (name := " ".join(words[:length]).lower()) in names:
            return name, "".join(words[length:])
    return None, line


def unknown(name: str, names: Collection[str]) -> Refusal:
    if family := [each for each in names if each.split()[0] == name]:
        return Refusal(f"Say which: {', '.join(map(cmd, family))}.")
    near = difflib.get_close_matches(name, names, n=1)
    return Refusal("I have no such command. " + (f"Did you mean {cmd(near[0])}?" if near else f"See {cmd('help')}."))


def _take(text: str) -> tuple[str, str]:
    """The first word or quoted phrase, and what follows."""
    match = _WORD.search(text)
    return (match[match.lastindex or 0], text[match.end() :]) if match else ("", "")


def paths(text: str) -> list[str]:
    """File names as a terminal pastes them: quoted, with backslashes, or one by itself with its spaces."""
    if not os.path.exists(text := text.strip()):  # noqa: PTH110  Unlike Path's, it never raises.
        with suppress(ValueError):
            return shlex.split(text)
    return [text]


def parse(usage: Usage, text: str, *, local: bool) -> dict[str, Any]:
    """Read a command's arguments from a line. At the terminal, files are typed by name; otherwise they are attached."""
    options = {flag_name(each)[2:]: each for each in usage.parameters if not each.positional}
    values: dict[str, Any] = {}
    rest = ""
    while match := _OPTION.search(text):
        option = options.get((match[1] or "").replace("_", "-"))
        rest += text[: match.start() if option else match.end()]
        text = text[match.end() :]
        if option and option.type == "flag" and match[2] != "=":
            values[option.name] = True
        elif option:
            values[option.name], text = _take(text)
    rest = (rest + text).strip()
    positional = [each for each in usage.parameters if each.positional and (local or each.type != "file")]
    for each in positional:
        if not rest.strip():
            break
        if each.many and each.type == "file":
            values[each.name], rest = paths(rest), ""
        elif each is positional[-1] and each.type == "text":
            word, after = _take(rest)
            values[each.name], rest = rest.strip() if after.strip() else word, ""
        else:
            values[each.name], rest = _take(rest)
    if rest.strip():
        raise Refusal(f"I did not expect “{_take(rest)[0][:40]}”. Write it as {cmd(synopsis(usage))}.")
    return values


def validated(command: Command, values: Mapping[str, Any], *, local: bool) -> Arguments:
    try:
        return command.arguments.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]).rstrip("_").replace("_", " ") if first["loc"] else "that"
        known = next((words for start, words in MISTAKES.items() if first["type"].startswith(start)), None)
        problem = f"“{name}” {known}" if known else f"“{name}”: {first['msg'].removeprefix('Value error, ')}"
        raise Refusal(f"{problem}. Write it as {cmd(synopsis(command.usage(local=local)))}.") from None
