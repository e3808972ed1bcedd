"""Custom instructions are written to last, so each sentence of them is kept, with or without an "always"."""

from collections.abc import Callable

from skills.distil.builtin import grammar
from skills.distil.builtin.frames import Frame
from skills.distil.builtin.grammar import Opening
from skills.distil.builtin.judging import DOUBTED, SURE
from skills.distil.builtin.passages import Clause, Sentence, Turn
from skills.distil.builtin.words import CLASS_OF
from skills.text.english import ME, among
from store.records import Kind

LONGEST = 3000  # A longer text is a pasted prompt rather than a few wishes.
LIKELY = 0.6  # The least confidence in a sentence that someone wrote to last.
_DESCRIBING = among("been as name age location role job occupation nickname")
_OF_PEOPLE = frozenset({"ROLE", "KIN", "PET", "HEALTH"})


def standing_fact(
    sentence: Sentence, turn: Turn, kind_of: Callable[[Clause], Kind]
) -> list[tuple[Clause, list[Clause], Kind, float]]:
    """The sentence as one fact, with its kind and confidence, unless it is a heading, a question or an example."""
    clauses = [clause for clause in sentence.clauses if clause.words]
    if turn.foreign or sum(len(clause.words) for clause in clauses) < 2 or sentence.text.endswith(("?", ":")):
        return []
    if sentence.text.startswith("#") or all(Frame.QUOTED in clause.frames for clause in clauses):
        return []
    seed = max(clauses, key=lambda clause: clause.chance)
    kind = kind_of(seed) if _describes(clauses[0]) else Kind.INSTRUCTION
    own = kind is Kind.INSTRUCTION or not ME.isdisjoint(clauses[0].words)
    if own and seed.frames <= {Frame.HANDED_OVER, Frame.OWN} and len(turn.text) <= LONGEST:
        return [(seed, clauses, kind, max(seed.chance, SURE))]
    return [(seed, clauses, kind, min(max(seed.chance, LIKELY), DOUBTED))]


def _describes(clause: Clause) -> bool:
    """In this box a sentence with no subject is an order: "Speak directly" does not mean "I speak directly"."""
    first = grammar.core(clause.words)[0]
    if clause.opening in (Opening.SELF, Opening.MINE) or first in _DESCRIBING or grammar.is_participle(first):
        return True
    # "Nurse, two kids" has no verb at all.
    people = _OF_PEOPLE.intersection(map(CLASS_OF.get, clause.words[:3]))
    return (
        clause.opening is Opening.OTHER
        and bool(people)
        and not {"you", "youre", "a", "an", "my", "the"} & {*clause.words[:3]}
    )
