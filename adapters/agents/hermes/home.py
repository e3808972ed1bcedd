"""A Hermes home on this machine."""

import json
import os
import re
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from adapters.agents.hermes import config, sessions
from adapters.agents.hermes.folder import Folder, make_home
from skills.core.errors import Blocked, Refusal
from skills.core.ports.hermes import CAPS, DELIMITER, MEMORY, NAME, USER, Ledger
from skills.core.ports.hermes_queue import Queue

LEDGER = ".hearthkeep.json"
_CODEC = TypeAdapter(Ledger)
_CAP_SETTINGS = {USER: "user_char_limit", MEMORY: "memory_char_limit"}
_USAGE = ("skills", ".usage.json")
# Looser than Hermes, so that an editor's stray spaces or a last delimiter cannot run two entries together.
_BETWEEN = re.compile(r"^[ \t]*§[ \t]*$", re.MULTILINE)
_SKILL_NAME = re.compile(r"[a-z0-9][a-z0-9._-]*")
_MANIFEST = f"name: {NAME}\ndescription: Recalls each speaker's approved memories from Hearthkeep.\n"


class HermesHome:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = Folder(path)
        self.foreign = self.folder.foreign

    @property
    def queue(self) -> Queue:
        from adapters.agents.hermes.pending import Pending  # Slow to load.

        return Pending(self)

    def ledger(self) -> Ledger:
        try:
            ledger = _CODEC.validate_json(self.folder.read(LEDGER) or "{}")
        except ValidationError:
            ledger = None
        if not ledger or not all(map(_SKILL_NAME.fullmatch, ledger.skills)):
            raise Refusal(
                f"{self.path / LEDGER} is damaged, so I cannot tell my entries from Hermes's. "
                "Delete it, take my entries out of its memory files, and try again."
            )
        return ledger

    def keep(self, ledger: Ledger | None) -> None:
        if ledger:
            self.folder.write(json.dumps(_CODEC.dump_python(ledger), indent=1, sort_keys=True) + "\n", LEDGER)
        else:
            self.folder.remove(LEDGER)

    def caps(self) -> dict[str, int]:
        table = self.setting("memory")
        given = {name: str(table.get(key)) for name, key in _CAP_SETTINGS.items()} if isinstance(table, Mapping) else {}
        return CAPS | {name: int(value) for name, value in given.items() if value.isdecimal()}

    @contextmanager
    def memory_locks(self) -> Iterator[None]:
        with self.folder.locked("memories", f"{USER}.lock"), self.folder.locked("memories", f"{MEMORY}.lock"):
            yield

    def entries(self, name: str) -> list[str] | None:
        if (text := self.folder.read("memories", name)) is None:
            return None
        pieces = (each.strip() for each in _BETWEEN.split(text))
        return list(dict.fromkeys(filter(None, pieces)))

    def write(self, name: str, entries: Sequence[str]) -> None:
        self.folder.write(DELIMITER.join(entries), "memories", name)

    def backups(self) -> list[str]:
        return [each.name for name in CAPS for each in self.folder.path("memories").glob(f"{name}.bak.*")]

    def has_skill(self, name: str) -> bool:
        return self.folder.path("skills", NAME, name, "SKILL.md").is_file()

    def write_skill(self, name: str, text: str) -> None:
        self.folder.write(text, "skills", NAME, name, "SKILL.md")

    def remove_skill(self, name: str) -> None:
        self.delete_skill("skills", NAME, name)

    def refresh_skills(self) -> None:
        """Delete the cache of names and descriptions, which Hermes makes again."""
        self.folder.remove(".skills_prompt_snapshot.json")

    def is_pinned(self, name: str) -> bool:
        return isinstance(record := self._usage().get(name), dict) and bool(record.get("pinned"))

    def delete_skill(self, *parts: str) -> None:
        """Its name and description are also in Hermes's usage file."""
        self.folder.remove(*parts)
        self.refresh_skills()
        if (name := parts[-1]) in self._usage():
            with self.folder.locked("skills", ".usage.json.lock"):
                kept = {key: record for key, record in self._usage().items() if key != name}
                self.folder.write(json.dumps(kept, indent=2), *_USAGE)

    def _usage(self) -> dict[str, Any]:
        with suppress(ValueError):
            if isinstance(usage := json.loads(self.folder.read(*_USAGE) or "{}"), dict):
                return usage
        return {}

    def skill_uses(self) -> dict[str, tuple[int, float]]:
        uses = {}
        for name, record in self._usage().items():
            with suppress(KeyError, TypeError, ValueError):
                uses[name] = int(record["use_count"]), datetime.fromisoformat(record["last_used_at"]).timestamp()
        return uses

    def setting(self, *keys: str) -> Any:
        return config.get(self.folder, keys)

    def configure(self, keys: Sequence[str], value: Any) -> None:
        config.put(self.folder, keys, value)

    def install_plugin(self, settings: Mapping[str, Any]) -> Path:
        source = Path(__file__).with_name("plugin.py").read_text(encoding="utf-8")
        self.folder.write(json.dumps(settings, indent=1) + "\n", "plugins", NAME, "settings.json", secret=True)
        self.folder.write(_MANIFEST, "plugins", NAME, "plugin.yaml")
        self.folder.write(source, "plugins", NAME, "__init__.py")
        return self.path / "plugins" / NAME

    def remove_plugin(self) -> None:
        self.folder.remove("plugins", NAME)

    def sessions_holding(self, texts: Collection[str]) -> int:
        return sessions.count_containing(self.folder.path("state.db"), texts)

    def copy_sessions(self, to: Path, is_own: Callable[[Mapping[str, Any]], bool], since: float, after: float) -> int:
        return sessions.copy(self.folder.path("state.db"), to, is_own, since, after)


class Homes:
    def usual_home(self) -> Path:
        return Path(os.environ.get("HERMES_HOME") or "~/.hermes").expanduser()

    @asynccontextmanager
    async def open(self, path: Path, *, to_write: bool = False, create: bool = False) -> AsyncIterator[HermesHome]:
        try:
            if create:
                make_home(path)
            if not path.is_dir():
                raise Blocked("no_home", f"There is no Hermes home at {path}. Start Hermes once, or name its folder.")
            home = HermesHome(path)
            async with home.folder.locked_async(".hearthkeep.lock") if to_write else nullcontext():
                yield home
        except OSError as error:
            fix = (
                "Run Hearthkeep as the user that Hermes runs as" if isinstance(error, PermissionError) else "Mend that"
            )
            said = f"I cannot use {error.filename or path}: {error.strerror}. {fix}, then try again."
            raise Blocked("hermes_files", said) from error
