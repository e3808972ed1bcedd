"""The portrait: who someone is, in labelled lines that each lead back to their memories. It needs no model.

The caller chooses which memories may go in. `now` is seconds since the epoch, and defaults to the clock.
"""

import re
import time
from collections.abc import Collection, Sequence
from dataclasses import replace

from skills.memory.disclosure import is_contact
from skills.memory.portrait.clauses import Clause, clause_of, clauses
from skills.memory.portrait.lines import Line, Measure, Portrait, fill
from skills.memory.portrait.people import Cast
from skills.memory.portrait.rewordings import Rewording, applied
from skills.text.portraits import HEADING, claims
from store.records import Memory

__all__ = ["HEADING", "Clause", "Line", "Portrait", "Rewording"]

BUDGET, CORE_BUDGET = 3500, 1500


def ranked(
    memories: Sequence[Memory],
    *,
    now: float | None = None,
    first: Collection[int] = (),
    reworded: Sequence[Rewording] = (),
) -> list[Clause]:
    """A clause for each memory that is not archived: the pinned, those named as `first`, then by importance."""
    found = clauses(memories, time.time() if now is None else now, first)
    return applied(found, reworded) if reworded else found


def is_on_request(clause: Clause) -> bool:
    """Whether it is a contact detail, which an agent gets only when it asks."""
    return is_contact(clause.memory) and not clause.memory.pinned


def assemble(
    memories: Sequence[Memory],
    budget: int | None = BUDGET,
    *,
    measure: Measure = len,
    now: float | None = None,
    first: Collection[int] = (),
    contact: bool = False,
    reworded: Sequence[Rewording] = (),
) -> Portrait:
    def wanted(clause: Clause) -> bool:
        return contact or clause.memory.id in first or not is_on_request(clause)

    return fill(ranked(memories, now=now, first=first, reworded=reworded), budget, measure, wanted)


def core(
    memories: Sequence[Memory],
    budget: int | None = CORE_BUDGET,
    *,
    measure: Measure = len,
    now: float | None = None,
    reworded: Sequence[Rewording] = (),
) -> Portrait:
    """Only what an assistant must never get wrong: name, instructions, allergies, diet, household, home and work."""
    return fill(
        ranked(memories, now=now, reworded=reworded),
        budget,
        measure,
        lambda each: each.core and not is_on_request(each),
    )


def _alone(memory: Memory, now: float | None) -> Clause:
    now = time.time() if now is None else now
    return clause_of(memory, Cast([memory]).about(memory), now, now, memory.project)


def importance(memory: Memory, now: float | None = None) -> float:
    """From 0 to 1: how much one memory, whatever its status, would matter to the portrait."""
    clause = _alone(memory, now)
    return 1.0 if memory.pinned else 0.0 if clause.over else clause.score


def is_core(memory: Memory) -> bool:
    return _alone(memory, None).core


def line_of(memory: Memory, now: float | None = None) -> str:
    """One memory as a line of its own."""
    clause = _alone(memory, now)
    return Line(clause.heading, (clause,)).text


def retelling(memory: Memory) -> str:
    """The words by which a memory is known again in a copy of the portrait, which may have none of its own phrases."""
    clause = _alone(memory, None)
    words = re.sub(r" \([^()]*\)$", "", clause.text)
    return words if " " in words else Line(clause.heading, (replace(clause, text=words),)).text


def tellings(going: Sequence[Memory], among: Sequence[Memory], reworded: Sequence[Rewording]) -> set[str]:
    """The claims and labels by which a portrait drawn from `among` may have told the memories that are `going`."""
    ids, found = {each.id for each in going}, set[str]()
    drawn = ranked(among) + (ranked(among, reworded=reworded) if reworded else []) if going else []
    for clause in [*drawn, *(_alone(each, None) for each in going)]:
        heading = clause.heading
        if heading.source and heading.source.id in ids:
            found.add(heading.label)
        for memory in (each for each in clause.memories if each.id in ids):
            found.update(claims(Line(heading, (clause,)).text), claims(f"{heading.label}: {memory.text}"))
    return found
