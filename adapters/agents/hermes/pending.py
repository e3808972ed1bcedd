"""Hermes's approval queue: a JSON file for each write, in pending/memory and pending/skills."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from adapters.agents.hermes.replaying import MAIN, Inapplicable, MemoryStep, Skills, SkillStep, in_memory
from skills.core.errors import Refusal
from skills.core.ports.hermes import MEMORY, USER
from skills.core.ports.hermes_queue import Write
from skills.text.matching import strings
from skills.text.strings import checksum

if TYPE_CHECKING:
    from adapters.agents.hermes.home import HermesHome

UNKNOWN = "It is in a format that I do not know."


class _Record(BaseModel):
    summary: str = ""
    created_at: float = Field(gt=0, lt=2**32)
    payload: dict[str, Any]


class _MemoryBatch(BaseModel):
    target: Literal["memory", "user"] = "memory"
    operations: list[MemoryStep] = Field(min_length=1)


class _SkillBatch(BaseModel):
    operations: list[SkillStep] = Field(min_length=1)


def _as_batch(payload: dict[str, Any], step: type[BaseModel], shared: str) -> dict[str, Any]:
    """A key that is new to us might change what the write means."""
    batch = payload.get("action") == "batch"
    known = {"action", "operations"} if batch else set(step.model_fields)
    if {key for key, value in payload.items() if value is not None} - known - {shared}:
        raise Inapplicable(UNKNOWN)
    return payload if batch else payload | {"operations": [payload]}


class Pending:
    def __init__(self, home: "HermesHome") -> None:
        self.home = home
        self.folder = home.folder

    def _records(self) -> list[tuple[str, Path]]:
        folders = [(kind, self.folder.path("pending", kind)) for kind in ("memory", "skills")]
        # Not glob, which takes a folder that may not be read for an empty one.
        listed = [(kind, path) for kind, folder in folders if folder.is_dir() for path in sorted(folder.iterdir())]
        return [(kind, path) for kind, path in listed if path.suffix == ".json"]

    def stamp(self) -> str:
        names = [f"{kind}/{path.name}" for kind, path in self._records()]
        return checksum("\n".join(names)) if names else ""

    def writes(self) -> list[Write]:
        skills = Skills(self.folder)
        found = (self._read(kind, path, skills) for kind, path in self._records())
        return sorted(filter(None, found), key=lambda each: each.made_at)

    def _read(self, kind: str, path: Path, skills: Skills) -> Write | None:
        write = Write(re.sub(r"[^\w-]", "_", path.stem, flags=re.ASCII)[:64], ("pending", kind, path.name))
        try:
            if (text := self.folder.read(*write.record)) is None:
                return None  # Hermes has just dealt with it.
            write = replace(write, words=(text,))
            record = _Record.model_validate_json(text)
            write = replace(
                write,
                made_at=record.created_at,
                request=checksum(json.dumps(record.payload, sort_keys=True)),
                words=(record.summary, *strings(record.payload)),
                summary=record.summary,
            )
            if kind == "memory":
                return self._of_memory(write, record.payload)
            steps = _SkillBatch.model_validate(_as_batch(record.payload, SkillStep, "name")).operations
            write = replace(write, skills=tuple(dict.fromkeys(each.name for each in steps)))
            if any(each.action == "delete" and self.home.is_pinned(each.name) for each in steps):
                raise Inapplicable("Its skill is pinned in Hermes.")
            return replace(write, edits=tuple(skills.edits(steps)))
        except ValidationError:
            return replace(write, fault=UNKNOWN)
        except Inapplicable as why:
            return replace(write, fault=str(why))
        except (Refusal, OSError):
            return replace(write, fault="It, or a file that it changes, is no text file that I may read.")

    def _of_memory(self, write: Write, payload: dict[str, Any]) -> Write:
        batch = _MemoryBatch.model_validate(_as_batch(payload, MemoryStep, "target"))
        file, steps = USER if batch.target == "user" else MEMORY, batch.operations
        entries, edits = in_memory(file, self.home.entries(file) or (), steps)
        added = [each.text.strip() for each in steps] if all(each.action == "add" for each in steps) else []
        additions = tuple(dict.fromkeys(added))
        return replace(write, target=file, additions=additions, entries=tuple(entries), edits=tuple(edits))

    def apply(self, write: Write) -> None:
        if write.target:
            self.home.write(write.target, write.entries)
        else:
            self._change_skills(write)
        self.remove(write)

    def _change_skills(self, write: Write) -> None:
        for edit in write.edits:
            path = PurePosixPath(edit.file)
            if edit.after is not None:
                self.folder.write(edit.after, *path.parts)
            elif path.name == MAIN and path.parent.name in write.skills:
                self.home.delete_skill(*path.parent.parts)
            else:
                self.folder.remove(*path.parts)
        self.home.refresh_skills()

    def remove(self, write: Write, *, but: Sequence[str] = ()) -> None:
        if not but:
            self.folder.remove(*write.record)
        elif text := self.folder.read(*write.record):
            record = json.loads(text)
            record["payload"]["operations"] = [{"action": "add", "content": each} for each in but]
            record["summary"] = f"add to {write.target}: {'; '.join(but)[:120]}"
            self.folder.write(json.dumps(record, ensure_ascii=False, indent=2), *write.record)
