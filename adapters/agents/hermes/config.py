"""Hermes's config.yaml, changed without losing a person's comments or order."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from adapters.agents.hermes.folder import Folder
from skills.core.errors import Refusal

FILE = "config.yaml"


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _load(folder: Folder) -> tuple[Any, str]:
    """The settings, and the file's text if it has nothing but comments."""
    text = folder.read(FILE) or ""
    try:
        document = _yaml().load(text)
    except (YAMLError, ValueError, RecursionError) as error:
        # The parser's own message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise Refusal(f"{folder.root / FILE} is not valid YAML{where}. Correct it, then try again.") from None
    if document is None:
        return {}, "".join(f"{line}\n" for line in text.splitlines() if line.lstrip().startswith("#"))
    if not isinstance(document, Mapping):
        raise Refusal(f"{folder.root / FILE} does not hold Hermes's settings. Correct it, then try again.")
    return document, ""


def get(folder: Folder, keys: Sequence[str]) -> Any:
    value, _ = _load(folder)
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def put(folder: Folder, keys: Sequence[str], value: Any) -> None:
    if get(folder, keys) == value:
        return
    document, comments = _load(folder)
    table = document
    for key in keys[:-1]:
        if table.get(key) is None:
            table[key] = {}
        if not isinstance(table[key], Mapping):
            raise Refusal(f"In {folder.root / FILE}, {key} should hold settings by name. Correct it, then try again.")
        table = table[key]
    if value is None:
        del table[keys[-1]]
    else:
        table[keys[-1]] = value
    _yaml().dump(document, written := io.StringIO())
    folder.write(comments + written.getvalue(), FILE, secret=True)
