"""The requests in Hermes's approval queue, and what Hermes would make of each. Nothing here changes a file."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from adapters.agents.hermes.folder import Folder
from skills.core.ports.hermes import DELIMITER
from skills.core.ports.hermes_queue import Edit

Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9._-]*$", max_length=64)]
MAIN = "SKILL.md"
LONGEST_FILE = 100_000
LONGEST_DESCRIPTION = 1024
_SUPPORT = ("references", "templates", "scripts", "assets")
_FRONT_MATTER = re.compile(r"\ufeff?---(.*?)\n---\s*\n\s*\S", re.DOTALL)
_INCOMPLETE = "It lacks a part that it needs."


class Inapplicable(Exception):
    """The message says why, and quotes nothing."""


class MemoryStep(BaseModel):
    action: Literal["add", "replace", "remove", "patch"]
    content: str | None = None
    new_text: str | None = None
    old_text: str | None = None
    matched_entry: str | None = None  # Newer versions name the whole entry that they meant.

    @property
    def text(self) -> str:
        return self.content or self.new_text or ""


class SkillStep(BaseModel):
    action: Literal["create", "edit", "patch", "delete", "write_file", "remove_file"]
    name: Name
    category: Name | Literal[""] | None = None
    content: str | None = None
    file_path: str | None = None
    file_content: str | None = None
    old_string: str | None = None
    new_string: str | None = None
    replace_all: bool | None = None
    absorbed_into: str | None = None


def _meant(step: MemoryStep, entries: Sequence[str]) -> str:
    if not (old := (step.old_text or "").strip()):
        raise Inapplicable(_INCOMPLETE)
    whole = [each for each in entries if each == (step.matched_entry or old)]
    found = whole if whole or step.matched_entry else [each for each in entries if old in each]
    if len(found) != 1:
        raise Inapplicable("It fits several entries." if found else "The entry that it changes is no longer there.")
    return found[0]


def _patched(text: str, old: str, new: str, *, everywhere: bool = False) -> str:
    if old not in text:
        raise Inapplicable("The text that it changes is not there word for word.")
    if text.count(old) > 1 and not everywhere:
        raise Inapplicable("The text that it changes is there several times.")
    return text.replace(old, new)


def in_memory(file: str, before: Sequence[str], steps: Sequence[MemoryStep]) -> tuple[list[str], list[Edit]]:
    """The entries after all the steps, and how they differ."""
    slots: list[tuple[str | None, str | None]] = [(each, each) for each in before]
    for step in steps:
        now = list(dict.fromkeys(after for _, after in slots if after))
        text = None if step.action == "remove" else step.text.strip()
        if text == "":
            raise Inapplicable(_INCOMPLETE)
        if step.action == "add":
            slots += [] if text in now else [(None, text)]
            continue
        old = _meant(step, now)
        if step.action == "patch":
            text = _patched(old, step.old_text or "", step.text).strip()
        slots = [(first, text if last == old else last) for first, last in slots]
    edits = [Edit(file, first, last) for first, last in slots if first != last]
    if any(line.strip() == DELIMITER.strip() for each in edits for line in (each.after or "").splitlines()):
        raise Inapplicable("It has the line that divides entries in it.")
    return list(dict.fromkeys(after for _, after in slots if after)), edits


def _is_skill(text: str) -> bool:
    found = _FRONT_MATTER.match(text)
    try:
        head = YAML(typ="safe").load(found[1]) if found else None
    except (YAMLError, ValueError, RecursionError):
        return False
    if not isinstance(head, dict) or "name" not in head:
        return False
    return isinstance(head.get("description"), str) and len(head["description"]) <= LONGEST_DESCRIPTION


class Skills:
    """The skills of a home, as they were when first asked for."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder

    @cached_property
    def _places(self) -> dict[str, list[PurePosixPath]]:
        root, places = self.folder.path("skills"), dict[str, list[PurePosixPath]]()
        for main in root.rglob(MAIN):
            parts = main.parent.relative_to(root).parts
            aside = any(each.startswith(".") for each in parts) or any(each in _SUPPORT for each in parts[1:])
            if parts and not aside:
                places.setdefault(parts[-1], []).append(PurePosixPath("skills", *parts))
        return places

    def edits(self, steps: Sequence[SkillStep]) -> list[Edit]:
        places, files = dict(self._places), dict[PurePosixPath, str | None]()
        for step in steps:
            if step.action == "create":
                if step.name in places:
                    raise Inapplicable("A skill of that name exists already.")
                places[step.name] = [PurePosixPath("skills", step.category or "", step.name)]
            if len(found := places.get(step.name, [])) != 1:
                raise Inapplicable("Several skills have that name." if found else "Its skill is not in this home.")
            if step.action == "delete":
                if step.absorbed_into and step.absorbed_into not in places.keys() - {step.name}:
                    raise Inapplicable("The skill that was to take its place is not there.")
                files |= dict.fromkeys(self._files(found[0]))
                continue
            path = self._path(found[0], step)
            files[path] = _after(step, files[path] if path in files else self.folder.read(*path.parts))
            if path == found[0] / MAIN and not _is_skill(files[path] or ""):
                raise Inapplicable("It would leave a SKILL.md that Hermes does not accept.")
        edits = (Edit(str(path), self.folder.read(*path.parts), after) for path, after in files.items())
        return [each for each in edits if each.before != each.after]

    def _files(self, skill: PurePosixPath) -> Iterator[PurePosixPath]:
        root = self.folder.path(*skill.parts)
        for path in sorted(root.rglob("*")):
            if path.is_symlink() or (path.name == MAIN and path.parent != root):
                raise Inapplicable("Its folder holds a link or another skill.")
            if path.is_file() and "__pycache__" not in path.parts:
                yield skill / path.relative_to(root).as_posix()

    def _path(self, skill: PurePosixPath, step: SkillStep) -> PurePosixPath:
        given = PurePosixPath(MAIN if _is_rewrite(step) else step.file_path or MAIN)
        supports = len(given.parts) > 1 and given.parts[0] in _SUPPORT and ".." not in given.parts
        if (supports or given.parts == (MAIN,)) and str(given).isprintable():
            path = skill / given
            if self.folder.path(*path.parts) == self.folder.path("skills").joinpath(*path.parts[1:]):
                return path
        raise Inapplicable("It names a link, or a file outside the skill's own folders.")


def _is_rewrite(step: SkillStep) -> bool:
    return step.action in ("create", "edit") or (step.action == "patch" and not step.old_string)


def _after(step: SkillStep, now: str | None) -> str | None:
    if _is_rewrite(step) or step.action == "write_file":
        text = step.content if _is_rewrite(step) else step.file_content
    elif now is None:
        raise Inapplicable("The file that it changes is no longer there.")
    elif step.action == "remove_file":
        return None
    elif step.old_string and step.new_string is not None:
        text = _patched(now, step.old_string, step.new_string, everywhere=bool(step.replace_all))
    else:
        text = None
    if text is None:
        raise Inapplicable(_INCOMPLETE)
    if len(text) > LONGEST_FILE:
        raise Inapplicable(f"It would make a file of over {LONGEST_FILE:,} characters.")
    return text
