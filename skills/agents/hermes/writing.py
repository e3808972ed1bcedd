"""Changing a home's files without touching what Hermes wrote. All of this blocks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from skills.agents.hermes.fitting import Fit, digest, fit
from skills.core.ports.hermes import CAPS, NAME, Home, Ids, Ledger
from skills.memory.portrait import Rewording
from store.records import Memory

Wanted = Mapping[str, Mapping[str, Ids]]  # By file, then entry, in their order.
SkillFiles = Mapping[str, tuple[int, str]]  # By name: the memory's id and the text of SKILL.md.


@dataclass
class Changes:
    added: int = 0
    removed: list[str] = field(default_factory=list)  # Not those that only grew or moved.
    lost: list[str] = field(default_factory=list)  # Their labels and clauses that no entry has any more.
    skills_written: int = 0
    skills_removed: int = 0

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.skills_written or self.skills_removed)


class Files:
    """The two files as they are now."""

    def __init__(self, home: Home, ledger: Ledger) -> None:
        self.home = home
        self.ledger = ledger
        self.found = {name: home.entries(name) for name in CAPS}
        self.ours: dict[str, dict[str, Ids]] = {}
        self.theirs: dict[str, list[str]] = {}
        self.declined = dict(ledger.declined)
        self.worded = ledger.worded
        for name, entries in self.found.items():
            written = ledger.entries.get(name, {})
            known = written | ledger.arriving
            self.ours[name] = {each: known[digest(each)] for each in entries or () if digest(each) in known}
            self.theirs[name] = [each for each in entries or () if each not in self.ours[name]]
            # An emptied or deleted file is a fresh start, and after a crash an absence proves nothing.
            if entries and not ledger.arriving:
                present = set(map(digest, entries))
                self.declined |= {key: ids for key, ids in written.items() if key not in present}

    def fit(
        self, memories: Sequence[Memory], reworded: Sequence[Rewording], *, afresh: bool, mcp: bool | None = None
    ) -> Fit:
        """Work out what goes into these files.

        What Hermes has thrown out is offered again `afresh`, or once it is edited.
        `mcp` is whether Hermes is about to have the tools.
        """
        tools = bool(self.home.setting("mcp_servers", NAME)) if mcp is None else mcp
        recalls = tools or self.home.setting("memory", "provider") == NAME
        worded = {each.id: digest(each.text) for each in memories}
        thrown_out = () if afresh else {key for ids in self.declined.values() for key in ids}
        declined = {key for key in thrown_out if key in worded and self.worded.get(key, worded[key]) == worded[key]}
        result = fit(memories, self.home.caps(), self.theirs, declined, recalls=recalls, reworded=reworded)
        self.keep_declined({each.id for each in result.declined}.__contains__)
        self.worded = worded
        return result

    def keep_declined(self, stays: Callable[[int], bool]) -> None:
        self.declined = {key: left for key, ids in self.declined.items() if (left := tuple(filter(stays, ids)))}

    def going(self, wanted: Wanted) -> list[str]:
        return [each for name in CAPS for each in self.ours[name] if each not in wanted[name]]

    def changes(self, wanted: Wanted) -> Changes:
        staying = {part for name in CAPS for each in wanted[name] for part in _parts(each)}
        lost = {each: [part for part in _parts(each) if part not in staying] for each in self.going(wanted)}
        return Changes(
            sum(each not in self.ours[name] for name in CAPS for each in wanted[name]),
            [each for each, parts in lost.items() if parts],
            [part for parts in lost.values() for part in parts if len(part) > 3 and not _is_heading(part)],
        )

    def write(self, wanted: Wanted, *, create: bool = True) -> Changes:
        """Write the two files.

        Hermes's entries keep their places, and ours fill the others in order. The ledger is written first, so that a
        crash orphans none of ours.
        """
        ledger, changes = self.ledger, self.changes(wanted)
        written = {name: {digest(each): key for each, key in wanted[name].items()} for name in CAPS}
        if changes or self.going(wanted):
            ledger.arriving |= {key: value for name in CAPS for key, value in written[name].items()}
            ledger.arriving |= {digest(each): key for name in CAPS for each, key in self.ours[name].items()}
            self.home.keep(ledger)
        for name, before in self.found.items():
            coming = iter(wanted[name])
            kept = [next(coming, "") if each in self.ours[name] else each for each in before or ()]
            after = list(dict.fromkeys(filter(None, [*kept, *coming])))
            if after != before and (create or before is not None):
                self.home.write(name, after)
        ledger.entries, ledger.arriving, ledger.declined = written, {}, self.declined
        ledger.worded = {key: self.worded[key] for ids in ledger.known().values() for key in ids if key in self.worded}
        self.home.keep(ledger)
        # A backup would otherwise keep an entry after the ledger has stopped knowing it as ours.
        gone = set(self.going(wanted)).difference(*wanted.values())
        clean_backups(self.home, gone.__contains__)
        return changes


def _parts(entry: str) -> list[str]:
    """Its label, with the colon, and its clauses."""
    label, colon, body = entry.partition(": ")
    return [label + colon, *filter(None, body.split("; "))]


def _is_heading(part: str) -> bool:
    """Whether it is a label such as "Home: ", which says nothing of anyone."""
    return part.endswith(": ") and "(" not in part


def wanted_by(result: Fit) -> Wanted:
    return {name: {entry: each.ids for entry, each in sheet.ours.items()} for name, sheet in result.sheets.items()}


def clean_backups(home: Home, goes: Callable[[str], bool]) -> None:
    for name in home.backups():
        entries = home.entries(name) or []
        if (kept := [each for each in entries if not goes(each)]) != entries:
            home.write(name, kept)


def skill_changes(home: Home, ledger: Ledger, skills: SkillFiles) -> tuple[list[str], list[str]]:
    """The names to write and to remove. What Hermes has improved in a skill stays until the memory itself changes."""
    stale = [
        name
        for name, (memory_id, text) in skills.items()
        if ledger.skills.get(name) != (memory_id, digest(text)) or not home.has_skill(name)
    ]
    return stale, [name for name in ledger.skills if name not in skills]


def write_skills(home: Home, ledger: Ledger, skills: SkillFiles, changes: Changes) -> None:
    stale, gone = skill_changes(home, ledger, skills)
    remove_skills(home, ledger, gone, changes)
    if stale:
        ledger.skills |= {name: (skills[name][0], "") for name in stale}
        home.keep(ledger)
        for name in stale:
            home.write_skill(name, skills[name][1])
            ledger.skills[name] = (skills[name][0], digest(skills[name][1]))
        home.keep(ledger)
    changes.skills_written = len(stale)


def remove_skills(home: Home, ledger: Ledger, names: Sequence[str], changes: Changes) -> None:
    for name in names:
        home.remove_skill(name)
        del ledger.skills[name]
        home.keep(ledger)
    changes.skills_removed = len(names)
