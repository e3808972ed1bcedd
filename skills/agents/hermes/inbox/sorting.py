"""What is to become of each waiting write, as far as that can be told without a model."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum

from skills.agents.hermes import links
from skills.agents.hermes.fitting import digest as entry_digest
from skills.agents.hermes.fitting import length
from skills.agents.hermes.inbox.notes import Notes
from skills.agents.hermes.scanner import objection
from skills.agents.hermes.writing import Files
from skills.core.app import App
from skills.core.ports.hermes import NAME, Home
from skills.core.ports.hermes_queue import Write
from skills.memory.gate import LONGEST_MEMORY
from skills.memory.intake import Intake
from skills.text.fingerprints import digest
from skills.text.strings import checksum
from store.agents import Link

BARRED = "It has words that you forgot, or that a never rule keeps out, so I do not show it."


class Fate(Enum):
    """Each value is its label in a report."""

    MEMORY = "New memories to review"
    CARD = "Changes to review"
    BEHIND = "Waiting for an earlier change"
    KNOWN = "Cleared, as known already"
    REFUSED = "Cleared, as you rejected or forgot them"
    LEFT = "Left alone"


@dataclass(frozen=True)
class Waiting:
    write: Write
    key: str
    fingerprint: str  # The same when Hermes asks for the same again.
    version: str  # Of its edits, so that an approval is of exactly what was shown.
    fate: Fate
    why: str = ""  # For one that is left alone.
    ours: bool = False  # It changes an entry that we wrote.


@dataclass(frozen=True)
class Survey:
    waiting: list[Waiting]
    entries: set[str]  # The fingerprints of all that the memory files hold.
    intake: Intake


def new_text(write: Write) -> list[str]:
    """The lines that it would bring in."""
    old = {line for each in write.edits for line in (each.before or "").splitlines()}
    return [line for each in write.edits for line in (each.after or "").splitlines() if line not in old]


def _objection(write: Write, files: Files) -> str:
    """Why it is not for us to apply."""
    if write.skills:
        if files.home.setting("skills", "guard_agent_created"):
            return "Hermes is set to scan the skills that it writes, which I cannot do."
        if any(each.after is None and each.file.startswith(f"skills/{NAME}/") for each in write.edits):
            return "It removes a skill of mine, which goes when you remove its memory."
        return ""
    if any(objection(each.after or "") for each in write.edits):
        return "Hermes's scanner would block it."
    # Our entries do not count, as they make way.
    own = length(each for each in write.entries if each not in files.ours[write.target])
    if own > max(files.home.caps()[write.target], length(files.theirs[write.target])):
        return f"It would overfill {write.target}."
    return ""


class Sorter:
    """Its methods block."""

    def __init__(self, app: App, link: Link, notes: Notes, intake: Intake, rejected: Collection[str]) -> None:
        self.app, self.link, self.notes, self.intake, self.rejected = app, link, notes, intake, rejected

    @classmethod
    async def of(cls, app: App, link: Link) -> "Sorter":
        async with app.db.reading(link.space_id) as space_tx:
            notes, intake = await Notes.of(space_tx, link), await Intake.of(app, space_tx)
            return cls(app, link, notes, intake, await space_tx.fingerprints.all("rejected"))

    def _digest(self, *parts: object) -> str:
        return digest(self.app.db.key, checksum(repr(parts)))

    def survey(self, home: Home) -> Survey:
        # The queue first: Hermes writes an approved entry before it takes the request out.
        writes, files = home.queue.writes(), Files(home, home.ledger())
        entries = {digest(self.app.db.key, each) for found in files.found.values() for each in found or ()}
        waiting: list[Waiting] = []
        for write in writes if links.owns(self.app, self.link, files.ledger) else ():
            key, fingerprint = self._digest(self.link.id, write.record), self._digest(write.request)
            fate, why = self._fate(write, key, fingerprint, files, waiting)
            ours = any(entry_digest(e.before or "") in files.ledger.entries.get(e.file, ()) for e in write.edits)
            waiting.append(Waiting(write, key, fingerprint, self._digest(write.edits), fate, why, ours))
        return Survey(waiting, entries, self.intake)

    def _fate(self, write: Write, key: str, fingerprint: str, files: Files, earlier: list[Waiting]) -> tuple[Fate, str]:
        ahead = [each for each in earlier if each.fate in (Fate.CARD, Fate.BEHIND)]
        if fingerprint in self.rejected:
            return Fate.REFUSED, ""
        if any(each.fingerprint == fingerprint for each in ahead):
            return Fate.KNOWN, ""
        if write.fault:
            # As when Hermes makes a skill, and then a file in it.
            behind = any(set(each.write.skills) & set(write.skills) for each in ahead)
            return Fate.BEHIND if behind else Fate.LEFT, write.fault
        brought = "\n".join(new_text(write))
        if key in self.notes.barred or self.intake.never.matches(brought):
            return Fate.LEFT, BARRED
        if write.additions and max(map(len, write.additions)) <= LONGEST_MEMORY:
            return Fate.MEMORY, ""
        if not write.edits:
            return Fate.KNOWN, ""
        why = BARRED if self.intake.forgotten.holds(brought) else _objection(write, files)
        return Fate.LEFT if why else Fate.CARD, why


async def survey(app: App, link: Link, home: Home) -> Survey:
    return await asyncio.to_thread((await Sorter.of(app, link)).survey, home)
