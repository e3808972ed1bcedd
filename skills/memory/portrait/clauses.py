"""Each memory as a clause under a label, and the order in which clauses earn their place."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from skills.memory.portrait import ageing, outline, standing, voice
from skills.memory.portrait.outline import SLOTS
from skills.memory.portrait.people import About, Cast, plain
from skills.memory.portrait.tidying import is_question, tidied
from skills.memory.showing import last_said
from skills.text.strings import day
from skills.text.wording import read
from store.records import SELF, Destination, Kind, Memory

# What the label says already.
_LEAD_INS = {
    "name": r"(?:full |complete |real |legal )?name(?: is|'s) |called ",
    "home": r"lives in (?=[A-Z])",
    "job": r"works as (?:an? )?",
    "answers": r"(?i:(?:from now on|from here on(?: out)?|going forward|in (?:the )?future|please),? )+",
}
_FROM_NOW_ON = re.compile(r",? (?:from now on|from here on(?: out)?|going forward|please)$")
PLAIN_LENGTH = 45  # Characters. A longer clause takes the room of two, and is seldom worth two.
ECHO = 0.8  # What a clause is worth when a better one on its line names the same thing, or it is a question.


@dataclass(frozen=True)
class Heading:
    """What the clauses of one line have in common."""

    label: str
    section: str
    place: float  # Within its section.
    fall: float
    source: Memory | None = None  # The memory that gave a person's label its name.
    alone: str = ""  # The line, if no clause has anything to add to the label.


@dataclass(frozen=True)
class Clause:
    heading: Heading
    text: str  # Empty if the label says it all.
    memories: tuple[Memory, ...]
    score: float
    core: bool = False
    leads: bool = False
    over: bool = False

    @property
    def memory(self) -> Memory:
        return self.memories[0]


def names(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name.casefold())}(?!\w)", text.casefold()))


def clause_of(memory: Memory, about: About | None, now: float, newest: float, project: str | None = None) -> Clause:
    topic, whole = outline.topic_of(memory), plain(memory.text)
    about = None if project else about
    english = voice.is_english(whole)
    said = about.rest if about and about.rest is not None and english else whole
    said = tidied(said, order=topic == "answers") if english else said
    aged = ageing.aged(said, memory, now, english=english, of_person=bool(about))
    introduces = about and about.mention and about.mention.name and english
    if aged.over and introduces and not (memory.pinned or memory.expires_at):
        aged = ageing.Aged("")  # Her exam is over, but she is still their daughter.
    if about:
        heading, text = _person(about), _of_person(aged.text, about, memory) if english else None
    else:
        heading = _project(project) if project else _own(topic)
        text = _of_owner(aged.text, topic, trim=not project) if english else None
    asks = english and topic != "answers" and is_question(whole)
    if text is None or asks:
        text = voice.quoted(whole if about and about.rest is not None else aged.text)
    notes = [f"as of {aged.as_of}"] if aged.as_of and text else []
    notes += ["only in this project"] if memory.project and memory.kind == Kind.INSTRUCTION else []
    notes += [f"until {day(memory.expires_at)}"] if memory.expires_at else []
    notes += ["ask first"] if memory.ask_first else []
    relation = about.person.kind if about else SELF
    value = outline.worth(memory, relation)
    if project:
        value = SLOTS["project"].worth * (1 if memory.kind in (Kind.PROJECT, Kind.INSTRUCTION) else 0.6)
    defines = topic == memory.topic and standing.defines(said, topic)
    score = outline.weighed(value, outline.freshness(memory, newest))
    if not defines and topic not in ("name", "answers", "allergy"):
        score *= min(1.0, PLAIN_LENGTH / max(1, len(text))) ** 0.25 * (ECHO if asks else 1)
    core = relation in outline.AT_HOME and value >= SLOTS["pet"].worth if about else SLOTS[topic].core and not project
    return Clause(
        heading,
        f"{text} ({', '.join(notes)})".strip() if notes else text,
        (memory,),
        score,
        core=core or memory.pinned,
        leads=defines or (topic == "project" and bool(project)),
        over=aged.over and not memory.pinned,
    )


def _own(topic: str) -> Heading:
    slot = SLOTS[topic]
    return Heading(slot.label, slot.section, 1 + list(SLOTS).index(topic), slot.fall)


def _project(name: str) -> Heading:
    return Heading(f"Project {plain(name)}", outline.PROJECTS, 0, 0.85)


def _person(about: About) -> Heading:
    person = about.person
    section = outline.HOUSEHOLD if person.kind in outline.AT_HOME else outline.OTHERS
    place = -outline.CLOSENESS.get(person.kind, outline.DISTANT) + (0 if person.name else 0.001)
    alone = f"{person.described.capitalize() or 'Knows'}: {person.name}" if person.name else ""
    return Heading(person.label, section, place, 0.9, person.source, alone)


def _of_owner(text: str, topic: str, *, trim: bool) -> str | None:
    if topic == "answers":
        text = _FROM_NOW_ON.sub("", re.sub(f"^{_LEAD_INS[topic]}(?=\\S)", "", text))
        return voice.as_order(text)
    said = voice.of_self(text)
    if said and trim and topic in _LEAD_INS:
        said = re.sub(f"^(?:{_LEAD_INS[topic]})", "", said)
    return said and re.sub("^was (?=born )", "", said)


def _of_person(text: str, about: About, memory: Memory) -> str | None:
    if (said := voice.of_other(text) if text else "") is None or about.rest is None:
        return said
    said = re.sub(r"^(?:is (?:an? (?!(?:bit|little|lot|few) ))?|are |(?:s?he )?was (?=born ))(?=\S)", "", said)
    parts = []
    if mention := about.mention:
        if birth := ageing.born(mention.sort, memory):
            parts.append(birth)
        elif mention.sort and mention.sort not in about.person.described:
            parts.append(mention.described)
    said = ", ".join(filter(None, (*parts, said)))
    return said if said or about.person.name else None


def clauses(memories: Sequence[Memory], now: float, first: Collection[int] = ()) -> list[Clause]:
    """A clause for each memory, the most deserving first.

    Age is counted from the newest memory and not from today, so that the order changes only when a memory does.
    """
    memories = sorted((each for each in memories if each.destination != Destination.ARCHIVE), key=lambda m: m.id)
    cast, newest = Cast(memories), max((last_said(each) or 0.0 for each in memories), default=0.0)
    projects = {each.project.casefold(): each.project for each in memories if each.project}

    def project_of(memory: Memory) -> str | None:
        if memory.project or memory.kind not in (Kind.PROJECT, Kind.DECISION, Kind.ENVIRONMENT):
            return projects.get((memory.project or "").casefold())
        folded = memory.text.casefold()
        return next((name for key, name in projects.items() if key in folded and names(folded, key)), None)

    lines = defaultdict(list)
    for memory in memories:
        clause = clause_of(memory, cast.about(memory), now, newest, project_of(memory))
        lines[clause.heading.label].append(clause)
    found = [each for line in lines.values() for each in _in_turn(_overtaken(line))]
    found = _one_project_at_a_time(found)
    return sorted(found, key=lambda c: (not c.memory.pinned, c.memory.id not in first, -c.score, c.memory.id))


def _overtaken(line: list[Clause]) -> list[Clause]:
    """Mark as over a home or a job that a later one succeeds, and whatever a later clause says has ended."""
    changes = [each.memory for each in line if each.leads and not each.over and standing.is_change(each.memory)]
    endings = [(each.memory, what) for each in line for what in standing.ended_by(each.memory)]
    openings = [(each.memory, words) for each in line for words in standing.restated_by(each.memory)]

    def is_overtaken(clause: Clause) -> bool:
        old = clause.memory
        if old.pinned or old.topic in ("allergy", "name"):
            return False
        successors = [new for new, words in openings if old.text.lower().startswith(words)]
        if clause.leads and standing.is_sole(old):
            successors += [new for new in changes if new.topic == old.topic]
        if endings and not (said := read(old.text)).negative and not standing.ended_by(old):
            successors += [new for new, what in endings if what <= said.stems]
        return any(standing.is_later(new, old) for new in successors)

    return [replace(each, over=True) if is_overtaken(each) else each for each in line]


def _in_turn(line: list[Clause]) -> list[Clause]:
    """Each further clause of a line is worth less. The first about a person is worth knowing that they exist."""
    found = [each for each in line if each.over]
    ordered = sorted((each for each in line if not each.over), key=lambda c: (not c.leads, -c.score))
    rank, named = 0, set[str]()
    for each in ordered:
        heading, score, core = each.heading, each.score, each.core
        if heading.place < 0 and each is ordered[0]:
            score = max(score, -heading.place * (1 if heading.source else 0.9))
            core = heading.section == outline.HOUSEHOLD
        if each.memory.topic != "allergy" and each.text:
            things = standing.things(each.text.partition(" (")[0])
            score *= heading.fall**rank
            if things & named and not each.leads and heading.section != outline.ORDERS:
                score *= ECHO
            rank, named = rank + 1, named | things
        found.append(replace(each, score=score, core=each.memory.pinned or (core and score >= outline.LEAST_IN_CORE)))
    return found


def _one_project_at_a_time(found: list[Clause]) -> list[Clause]:
    """Each further project is worth less too, or fifty of them would crowd out the rest of a life."""
    best: dict[str, float] = {}
    for each in found:
        if each.heading.section == outline.PROJECTS and not each.heading.place and not each.over:
            best[each.heading.label] = max(each.score, best.get(each.heading.label, 0))
    ranks = {label: rank for rank, label in enumerate(sorted(best, key=lambda label: -best[label]))}
    fall = SLOTS["project"].fall
    return [replace(each, score=each.score * fall ** ranks.get(each.heading.label, 0)) for each in found]
