"""Gathers the judged clauses of a sentence into facts, each with the words that belong to it."""

from collections.abc import Callable

from skills.distil.builtin import grammar
from skills.distil.builtin.grammar import Opening
from skills.distil.builtin.passages import Clause, Sentence
from skills.distil.builtin.words import ASKING, among
from store.records import Kind

_LEANING = among("who which where whose called named including especially mostly mainly such not or except")
_CONDITIONS = among("if when whenever unless until before after for in on from going any every each")
_LIMITS = among("but if unless only except until even provided not or")
_REVERSALS = among("not no never quit stopped now anymore longer gave left sold only except unless dont cant doesnt")


def gather(sentence: Sentence, least: float, kind_of: Callable[[Clause], Kind]) -> list[tuple[Clause, list[Clause]]]:
    """For each fact, in order, its likeliest clause and all of its clauses."""
    clauses = sentence.clauses
    facts = []
    taken: set[int] = set()
    for place in sorted(range(len(clauses)), key=lambda each: -clauses[each].chance):
        if clauses[place].chance < least:
            break
        if place in taken:
            continue
        kind = kind_of(clauses[place])
        first = last = place
        while first and first - 1 not in taken and _needs(clauses[first], clauses[first - 1], kind):
            first -= 1
        while (
            last + 1 < len(clauses)
            and last + 1 not in taken
            and _goes_on(clauses[first : last + 1], clauses[last + 1 :], kind)
        ):
            last += 1
        taken.update(range(first, last + 1))
        facts.append((clauses[place], clauses[first : last + 1]))
    return sorted(facts, key=lambda fact: fact[0].start)


def _needs(clause: Clause, previous: Clause, kind: Kind) -> bool:
    if not previous.words or not clause.words or previous.text.endswith(":"):
        return False
    before, opening = previous.opening, clause.opening
    if kind is Kind.INSTRUCTION or kind is Kind.PROCEDURE:
        return grammar.core(previous.words)[0] in _CONDITIONS or (previous.chance >= 0.3 and clause.joins >= 0.3)
    if before is Opening.REQUEST:
        return False
    if previous.chance >= 0.4 and clause.joins >= 0.5:
        return True
    if opening in (Opening.SELF, Opening.MINE):
        return previous.words[:2] in (["as", "a"], ["as", "an"]) or (
            clause.words[0] == "but" and "used" in previous.words
        )
    leans = clause.words[0] in _LEANING or clause.words[0] in ("and", "but", "that") or opening is Opening.PRONOUN
    return (leans or clause.joins >= 0.5) and before in (Opening.SELF, Opening.MINE)


def _goes_on(run: list[Clause], rest: list[Clause], kind: Kind) -> bool:
    clause = rest[0]
    if not clause.words:
        return False
    said = "".join(each.text for each in run)
    first, opening = clause.words[0], clause.opening
    if said.count("(") > said.count(")") or said.count('"') % 2:
        return True
    if clause.text.endswith("?") and (opening is not Opening.SELF and clause.joins < 0.9):
        return False
    if kind is Kind.INSTRUCTION:
        # A rule without its limits would allow more than the person did.
        limits = first in _LIMITS or clause.words[:3] in (["as", "long", "as"], ["so", "long", "as"])
        unfinished = (
            len(run) == 1
            and len(run[0].words) < 7
            and said.endswith(",")
            and grammar.core(run[0].words)[0] in _CONDITIONS
        )
        remark = opening in (Opening.SELF, Opening.MINE) or first in ("youve", "youre")
        return limits or unfinished or (not remark and max(clause.joins, clause.chance) >= 0.4)
    # In "my mum lives alone and can't drive" the second half has no other subject.
    if first == "and" and opening is Opening.BARE and clause.chance >= 0.5 and run[0].opening is not Opening.SELF:
        return True
    if kind is Kind.PROCEDURE and any("then" in each.words for each in rest):
        return True
    if first in ("if", "so") and clause.joins < 0.8:
        return False
    if opening is Opening.REQUEST and (clause.joins < 0.7 or first in ASKING):
        return False
    if first in ("but", "though", "although") and not _REVERSALS.isdisjoint(clause.words):
        if "used" in run[0].words or (opening is not Opening.SELF and len(clause.words) < 7):
            return True
    if clause.joins >= 0.5 or said.endswith(":"):
        return True
    # "My sister, Ana, lives in Porto" has not reached its verb yet.
    if said.endswith(",") and len(run[0].words) < 5 and run[0].opening is Opening.MINE:
        if not grammar.has_verb([word for each in run for word in each.words]):
            return True
    return clause.joins >= 0.2 and (first in _LEANING or (said.endswith(",") and _is_item(clause)))


def _is_item(clause: Clause) -> bool:
    """An item of a list, or a few words that describe what came before."""
    found = clause.words
    if clause.opening not in (Opening.OTHER, Opening.BARE) or grammar.has_verb(found):
        return False
    return (
        found[0] in ("a", "an", "and")
        or "and" in found
        or "or" in found
        or (len(found) <= 4 and not clause.text.islower())
    )
