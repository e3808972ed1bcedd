"""The command line's parser, made from the declarations."""

import argparse
from typing import Any, NoReturn

from skills.core.chat import Parameter, Usage
from skills.core.errors import Refusal
from skills.core.parsing import flag_name

COMMON = ("profile", "space", "json", "yes")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def _add(parser: Parser, parameter: Parameter, last: bool) -> None:
    choices = f" One of: {', '.join(parameter.choices)}." if parameter.choices else ""
    options: dict[str, Any] = {"help": (parameter.help + choices).replace("%", "%%"), "default": None}
    if parameter.positional:
        # The last text may be typed without quotes.
        several = parameter.many or (last and parameter.type == "text")
        parser.add_argument(parameter.name, nargs="*" if several else "?", metavar=parameter.name.upper(), **options)
    else:
        action = "store_true" if parameter.type == "flag" else "append" if parameter.many else "store"
        parser.add_argument(flag_name(parameter), dest=parameter.name, action=action, **options)


def parse(usage: Usage, words: list[str]) -> tuple[dict[str, Any], argparse.Namespace]:
    """The command's own arguments, and the options that every command takes."""
    parser = Parser(prog=f"hearthkeep {usage.name}", description=usage.help, allow_abbrev=False)
    own = [each for each in usage.parameters if each.name not in COMMON]
    positional = [each for each in own if each.positional]
    for parameter in own:
        _add(parser, parameter, parameter in positional[-1:])
    parser.add_argument("--profile", help="Whose memory to use: a profile's name, or an account such as discord:123.")
    parser.add_argument("--space", help="The space to use instead of the selected one.")
    parser.add_argument("--json", action="store_true", help="Print one JSON value.")
    parser.add_argument("--yes", action="store_true", help="Answer every question with “go on”.")
    # Intermixed parsing cannot honour "--", which is how text that starts with a hyphen is given.
    parsed = parser.parse_args(words) if "--" in words else parser.parse_intermixed_args(words)
    values = {}
    for each in usage.parameters:
        if (value := getattr(parsed, each.name)) not in (None, []):
            values[each.name] = " ".join(value) if isinstance(value, list) and not each.many else value
    return values, parsed
