"""Ways to call each command, made from its declaration alone. A new command is swept without a line being added."""

from enum import Enum
from typing import Annotated, get_args

from pydantic import TypeAdapter, ValidationError

from skills.core.commands import FILE, HIDDEN, LOCAL_ONLY
from skills.core.parsing import flag_name
from skills.registry import commands

_SPARE = ("2999-01-01", 100, 100_000, True, {})


def in_chat():
    return [command for command in commands().values() if command.where == "everywhere"]


def _choices(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return [member.value for member in annotation]
    nested = (([part] if isinstance(part, str) else _choices(part)) for part in get_args(annotation))
    return [choice for found in nested for choice in found]


def _values(field, handles):
    """Those of her words and numbers that the field takes, or else anything that it takes."""
    adapter = TypeAdapter(Annotated[field.annotation, field])

    def takes(value):
        try:
            adapter.validate_python(value)
        except ValidationError:
            return False
        return True

    if field.annotation is bool:
        return [True]
    hers = [*handles.words, *handles.numbers]
    for group in (_choices(field.annotation), hers, [[each] for each in hers], _SPARE):
        if taken := list(filter(takes, group)):
            # Text may also stand for a number, as in "forget 3".
            return taken + [str(handles.numbers[0])] * (taken[0] == handles.words[0])
    return []


def attempts(command, handles, *, hidden=False):
    """Sets of arguments. The first is the plainest, and each of the others differs from it in one place."""
    barred = {FILE, LOCAL_ONLY} if hidden else {FILE, LOCAL_ONLY, HIDDEN}
    fields = {
        name: field
        for name, field in command.arguments.model_fields.items()
        if not any(mark is each for mark in barred for each in field.metadata)
    }
    values = {name: _values(field, handles) for name, field in fields.items()}
    positional = {parameter.name for parameter in command.parameters if parameter.positional}
    plainest = {}
    for name, field in fields.items():
        assert values[name] or not field.is_required(), f"Teach the canary a value for {name} of {command.name}."
        if values[name] and (field.is_required() or name in positional):
            plainest[name] = values[name][0]
    found = [plainest, {name: value for name, value in plainest.items() if fields[name].is_required()}]
    found += [plainest | {name: value} for name in fields for value in values[name]]
    return [each for index, each in enumerate(found) if each not in found[:index]]


def words(value):
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def line(command, arguments):
    """The attempt as a person types it."""
    parts = [command.name]
    for parameter in sorted(command.parameters, key=lambda each: not each.positional):
        if parameter.name in arguments:
            parts += [] if parameter.positional else [flag_name(parameter)]
            parts += [] if parameter.type == "flag" else [f'"{words(arguments[parameter.name])}"']
    return " ".join(parts)
