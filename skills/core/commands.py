"""A command is declared once. Slash commands, typed commands, the command line and the help all come from that."""

import inspect
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.fields import FieldInfo

from skills.core.app import App
from skills.core.chat import Parameter, Usage
from skills.core.context import Context
from skills.core.replies import Button, Reply


class Mark(Enum):
    POSITIONAL = "typed without its name; the last one takes the rest of the line"
    HIDDEN = "set only by buttons"
    LOCAL_ONLY = "names something on this machine, so chat may not set it"
    FILE = "a Path at the terminal, an Upload in chat"


POSITIONAL, HIDDEN, LOCAL_ONLY, FILE = Mark


@dataclass(frozen=True)
class ChoicesFrom:
    """Marks a field whose choices only an adapter knows. Chat offers them, and the handler checks them."""

    find: Callable[[App], Iterable[str]]


class Arguments(BaseModel):
    """The base of a command's arguments. Describe each field, and mark it with Annotated[..., POSITIONAL] and so on."""

    model_config = ConfigDict(extra="forbid", defer_build=True, str_strip_whitespace=True)


def _words(value: Any) -> Any:
    joined = " ".join(map(str, value)) if isinstance(value, list) else value
    return joined.replace(",", " ").split() if isinstance(joined, str) else value


Id = Annotated[int, BeforeValidator(lambda value: value.lstrip("#") if isinstance(value, str) else value)]
Ids = Annotated[list[Id], BeforeValidator(_words)]
Yes = Annotated[bool, Field(description="Go on without asking.")]
# A field named `space` makes the command run in that space instead of the selected one.
InSpace = Annotated[str | None, Field(description="The space to use instead of the selected one.")]

Handler = Callable[[Any, Any], Awaitable[Reply]]
Where = Literal["everywhere", "terminal", "buttons"]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Command:
    name: str
    help: str
    handler: Handler
    arguments: type[Arguments]
    context: type
    where: Where
    creates: bool
    topic: str

    @property
    def needs_profile(self) -> bool:
        return self.context is Context

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        fields = self.arguments.model_fields
        return tuple(_parameter(name, field) for name, field in fields.items() if HIDDEN not in field.metadata)

    def marked(self, mark: Mark) -> set[str]:
        return {name for name, field in self.arguments.model_fields.items() if mark in field.metadata}

    def choices(self, app: App, name: str) -> tuple[str, ...]:
        marks = self.arguments.model_fields[name].metadata
        return tuple(choice for mark in marks if isinstance(mark, ChoicesFrom) for choice in mark.find(app))

    def usage(self, *, local: bool) -> Usage:
        barred = set() if local else self.marked(LOCAL_ONLY)
        parameters = tuple(each for each in self.parameters if each.name not in barred)
        return Usage(self.name, self.help, parameters, self.topic)


def _parameter(name: str, field: FieldInfo) -> Parameter:
    kind: Any = field.annotation
    many = False
    while get_origin(kind) in (Union, UnionType, Annotated, list):
        many |= get_origin(kind) is list
        kind = next(each for each in get_args(kind) if each is not NoneType)
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    if isinstance(kind, type) and issubclass(kind, Enum):
        choices = tuple(member.value for member in kind)
    types: dict[Any, Literal["integer", "number", "flag"]] = {int: "integer", float: "number", bool: "flag"}
    plain = Parameter(
        name, field.description or name, "text", field.is_required(), POSITIONAL in field.metadata, many, choices
    )
    if FILE in field.metadata:
        return replace(plain, type="file")
    return plain if many or kind not in types else replace(plain, type=types[kind])


COMMANDS: dict[str, Command] = {}


def command(
    name: str, help: str, *, topic: str, where: Where = "everywhere", creates: bool = False
) -> Callable[[H], H]:
    """Declare `async def handler(ctx: Context, args: SomeArguments) -> Reply`.

    With `ctx: Visit` it needs no profile. `where` is who may call it: "terminal" is the operator alone, and "buttons"
    is not listed or typed. `creates` lets it make a profile or space that the command line names for the first time.
    """

    def declare(handler: H) -> H:
        context, arguments = (each.annotation for each in inspect.signature(handler).parameters.values())
        if name in COMMANDS:
            raise ValueError(f"{name} is declared twice")
        COMMANDS[name] = Command(name, help, handler, arguments, context, where, creates, topic)
        return handler

    return declare


def question(reply: Reply, label: str, name: str, **arguments: Any) -> Reply:
    """Turn a preview into a question, whose button runs command `name` with yes=True."""
    buttons = (Button(label, name, arguments | {"yes": True}, "yes"), Button("Cancel", "dismiss", style="no"))
    return replace(reply, buttons=buttons, question=True)
