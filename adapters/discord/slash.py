"""Slash commands, made from the host's declarations."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from discord import AppCommandOptionType as Option

from skills.core.chat import Parameter, Upload, Usage
from skills.core.replies import spell
from skills.text.strings import shorten, squeeze

MOST_CHOICES = 25
_TYPES = {
    "text": Option.string,
    "integer": Option.integer,
    "number": Option.number,
    "flag": Option.boolean,
    "file": Option.attachment,
}
_IN_SERVERS_AND_DIRECT_MESSAGES = {"type": 1, "contexts": [0, 1], "integration_types": [0]}


class SlashCommands:
    def __init__(self, usages: Sequence[Usage]) -> None:
        names = {usage.name for usage in usages}
        groups = {name.split()[0] for name in names if " " in name}
        self._usages: dict[str, Usage] = {}
        for usage in usages:
            name = usage.name
            if name in groups:
                # Discord cannot run a command that has subcommands, so it becomes one of them.
                name = next(f"{name} {word}" for word in ("show", "list", "run") if f"{name} {word}" not in names)
            self._usages[name] = usage
        self._names = {usage.name: name for name, usage in self._usages.items()}

    def __contains__(self, word: str) -> bool:
        return any(name.split()[0] == word for name in self._names)

    def declared(self) -> list[Any]:
        """The body of the request that registers them all."""
        commands: dict[str, dict[str, Any]] = {}
        for name, usage in self._usages.items():
            first, _, second = name.partition(" ")
            # Discord wants the required options first.
            parameters = sorted(usage.parameters, key=lambda parameter: not parameter.required)
            command = _described(second or first, usage.help) | {"options": [_option(each) for each in parameters]}
            if second:
                group = commands.setdefault(first, _described(first, f"The {first} commands.") | {"options": []})
                group["options"].append(command | {"type": Option.subcommand.value})
            else:
                commands[first] = command
        return [command | _IN_SERVERS_AND_DIRECT_MESSAGES for command in commands.values()]

    def read(self, data: Mapping[str, Any], upload: Callable[[Any], Upload]) -> tuple[str, dict[str, Any]]:
        """The command and arguments of an interaction."""
        name, options = data["name"], data.get("options", [])
        if options and options[0]["type"] == Option.subcommand.value:
            name, options = f"{name} {options[0]['name']}", options[0].get("options", [])
        # A client may still offer a command that is gone. The host says so.
        usage = self._usages.get(name, Usage(name, "", ()))
        parameters = {_option_name(parameter.name): parameter for parameter in usage.parameters}
        arguments = {}
        for option in options:
            parameter, value = parameters.get(option["name"]), option["value"]
            if option["type"] == Option.attachment.value:
                value = upload(data["resolved"]["attachments"][str(value)])
                value = [value] if parameter and parameter.many else value
            arguments[parameter.name if parameter else option["name"]] = value
        return usage.name, arguments

    def spell(self, words: str) -> str:
        """ "review --kind project" as it is typed on Discord: "/review kind:project"."""
        parts = words.split()
        for length in (2, 1):
            if name := self._names.get(" ".join(parts[:length])):
                parts = [name, *_named(parts[length:], self._usages[name])]
                break
        line = re.sub(r"--([a-z][\w-]*) (?!--)", r"\1:", " ".join(parts))
        return "/" + re.sub(r"--([a-z][\w-]*)", r"\1:True", line)


def _named(words: list[str], usage: Usage) -> list[str]:
    """Discord has no positional arguments, so those among `words` get their names."""
    positional = [parameter for parameter in usage.parameters if parameter.positional]
    for index, (parameter, word) in enumerate(zip(positional, words, strict=False)):
        if word.startswith(("-", "[")):
            break
        words[index] = f"{_option_name(parameter.name)}:{word}"
        if parameter.many:
            break
    return words


def _option_name(name: str) -> str:
    return name.rstrip("_").replace("_", "-")


def _described(name: str, help: str) -> dict[str, Any]:
    description = squeeze(spell(help, str, lambda words: f"/{words}"))
    return {"name": name, "description": shorten(description, 100) or name}


def _option(parameter: Parameter) -> dict[str, Any]:
    kind = Option.string if parameter.many and parameter.type != "file" else _TYPES[parameter.type]
    option = _described(_option_name(parameter.name), parameter.help)
    option |= {"type": kind.value, "required": parameter.required}
    if kind is Option.string and not parameter.many and 0 < len(parameter.choices) <= MOST_CHOICES:
        option["choices"] = [{"name": choice, "value": choice} for choice in parameter.choices]
    return option
