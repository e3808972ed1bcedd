"""Slash commands, made from the host's declarations."""

import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import Any

from discord import AppCommandOptionType as Option
from discord import AppCommandType
from discord.app_commands import Choice

from adapters.discord import layout
from adapters.discord.markdown import fitted
from skills.core.chat import Parameter, Suggestion, Upload, Usage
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
_IN_SERVERS_AND_DIRECT_MESSAGES = {"contexts": [0, 1], "integration_types": [0]}
Suggest = Callable[[str, str, str, str | None], Awaitable[Sequence[Suggestion]]]
REMEMBER_THIS = "Remember this"
_LONGEST_CHOICE = 100
# Discord's apps at times send a suggestion's label in place of its value.
_LABELLED = re.compile(r"((?:#\d+ )+)· .*", re.DOTALL)
_CHOSEN = re.compile(r"(?:#?\d+[, ]+)*")


class SlashCommands:
    def __init__(self, usages: Sequence[Usage]) -> None:
        self._usages = layout.paths(usages)
        self._paths = {usage.name: path for path, usage in self._usages.items()}

    def declared(self) -> list[Any]:
        """The body of the request that registers them all."""
        root: dict[str, Any] = {"options": []}
        groups = {"": root}
        for path, usage in self._usages.items():
            *above, name = path.split()
            parent = root
            for depth in range(1, len(above) + 1):
                if (key := " ".join(above[:depth])) not in groups:
                    described = _described(above[depth - 1], layout.DESCRIPTIONS.get(key, usage.help))
                    groups[key] = described | {"type": Option.subcommand_group.value, "options": []}
                    parent["options"].append(groups[key])
                parent = groups[key]
            # Discord wants the required options first.
            options = [_option(each) for each in sorted(usage.parameters, key=lambda each: not each.required)]
            parent["options"].append(
                _described(name, usage.help) | {"type": Option.subcommand.value, "options": options}
            )
        commands = [each | {"type": AppCommandType.chat_input.value} for each in root["options"]]
        if "remember" in self._paths:
            commands.append({"name": REMEMBER_THIS, "type": AppCommandType.message.value})
        return [command | _IN_SERVERS_AND_DIRECT_MESSAGES for command in commands]

    def _options(self, data: Mapping[str, Any]) -> tuple[Usage, list[tuple[Parameter | None, Any]]]:
        path, options = data["name"], data.get("options", [])
        while options and options[0]["type"] in (Option.subcommand.value, Option.subcommand_group.value):
            path, options = f"{path} {options[0]['name']}", options[0].get("options", [])
        # A client may still offer a command under the name that it had before, or one that is gone.
        usage = self._usages.get(self._paths.get(path, path), Usage(path, "", ()))
        parameters = {_option_name(parameter.name): parameter for parameter in usage.parameters}
        return usage, [(parameters.get(option["name"]), option) for option in options]

    def read(self, data: Mapping[str, Any], upload: Callable[[Any], Upload]) -> tuple[str, dict[str, Any]]:
        """The command and arguments of an interaction."""
        usage, options = self._options(data)
        arguments = {}
        for parameter, option in options:
            value = option["value"]
            if option["type"] == Option.attachment.value:
                value = upload(data["resolved"]["attachments"][str(value)])
                value = [value] if parameter and parameter.many else value
            elif parameter and parameter.suggested and (labelled := _LABELLED.fullmatch(str(value))):
                value = labelled[1].replace("#", "").strip()
            arguments[parameter.name if parameter else option["name"]] = value
        if usage.name == "help" and arguments.get("command"):
            arguments["command"] = self.line(arguments["command"].lstrip("/")) or arguments["command"]
        return usage.name, arguments

    async def complete(self, data: Mapping[str, Any], suggest: Suggest) -> list[Choice[str]]:
        """What to offer for the option that is being typed. In a list of ids, the next one is added to those before."""
        usage, options = self._options(data)
        parameter, focused = next(each for each in options if each[1].get("focused"))
        if not parameter:
            return []
        typed = str(focused["value"])
        chosen = _CHOSEN.match(typed) if parameter.many else None
        before, typed = (re.findall(r"\d+", chosen[0]), typed[chosen.end() :]) if chosen else ([], typed)
        space = next(
            (option["value"] for _, option in options if option["name"] == "space" and option is not focused), None
        )
        choices = []
        for each in await suggest(usage.name, parameter.name, typed, space):
            ids = [*before, each.value]
            label = "".join(f"#{one} " for one in ids) + f"· {each.words}" if each.words else each.value
            if each.value not in before and len(value := " ".join(ids)) <= _LONGEST_CHOICE:
                choices.append(Choice(name=fitted(label, _LONGEST_CHOICE), value=value))
            if len(choices) == MOST_CHOICES:
                break
        return choices

    def line(self, typed: str) -> str | None:
        """What followed a slash in an ordinary message, as a line for the host. None if it starts with no command."""
        path, rest = next(((path, rest) for path, rest in _splits(typed) if path in self._usages), ("", ""))
        if not path:
            known = {name.split()[0] for name in self._paths}
            return typed if "".join(typed.lower().split()[:1]) in known else None
        usage = self._usages[path]
        named = {_option_name(each.name): each for each in usage.parameters}
        first, *pairs = re.split(rf"(?<!\S)({'|'.join(map(re.escape, named)) or '$^'}):", rest)
        if first.strip() or not pairs:
            return f"{usage.name} {rest}".strip()
        # It was copied from one of the bot's messages, which name each argument as Discord does.
        values = {name: value.strip() for name, value in zip(pairs[::2], pairs[1::2], strict=True)}
        words = [values[name] for name, each in named.items() if name in values and each.positional]
        words += [f'--{name}="{value}"' for name, value in values.items() if not named[name].positional]
        return " ".join([usage.name, *words])

    def spell(self, words: str) -> str:
        """ "memories --kind project" as it is typed on Discord: "/memory list kind:project"."""
        for name, rest in _splits(words):
            if path := self._paths.get(name):
                words = " ".join([path, *_named(rest.split(), self._usages[path])])
                break
        else:
            family = [path for name, path in self._paths.items() if name.startswith(f"{words} ")]
            words = family[0].rpartition(" ")[0] if family else words
        line = re.sub(r"--([a-z][\w-]*) (?!--)", r"\1:", words)
        return "/" + re.sub(r"--([a-z][\w-]*)", r"\1:True", line)


def _splits(line: str) -> Iterator[tuple[str, str]]:
    """Each start of a line that could be a command's name, the longest first, with what follows it."""
    for length in (3, 2, 1):
        words = line.split(maxsplit=length)
        yield " ".join(words[:length]).lower(), "".join(words[length:])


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
    # An id is text, since Discord lets nobody type words into a number.
    is_text = parameter.suggested or (parameter.many and parameter.type != "file")
    kind = Option.string if is_text else _TYPES[parameter.type]
    option = _described(_option_name(parameter.name), parameter.help)
    option |= {"type": kind.value, "required": parameter.required}
    if parameter.suggested:
        option["autocomplete"] = True
    elif kind is Option.string and not parameter.many and 0 < len(parameter.choices) <= MOST_CHOICES:
        option["choices"] = [{"name": choice, "value": choice} for choice in parameter.choices]
    return option
