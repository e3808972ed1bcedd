"""Gathers the judged clauses of a sentence into facts, each with the words that belong to it."""

from collections.abc import Callable, Iterator

from skills.distil.builtin import grammar
from skills.distil.builtin.grammar import Opening
from skills.distil.builtin.passages import Clause, Sentence
from skills.distil.builtin.words import among

LIKELY = 0.25  # Enough for a clause that leans on a fact to go with it.
_LEANING = among("who which where whose called named with including especially mostly mainly like such not or except")
_CONDITIONS = among("if when whenever unless until before after for in on from going any every each")
_REVERSALS = among("not no never quit stopped now anymore longer gave left sold only except unless dont cant doesnt")


def gather(
    sentence: Sentence, least: float, is_rule: Callable[[Clause], bool]
) -> Iterator[tuple[Clause, list[Clause]]]:
    """For each fact, its likeliest clause and all of its clauses."""
    clauses = sentence.clauses
    free = place = 0
    while place < len(clauses):
        seed = clauses[place]
        if seed.chance < least:
            place += 1
            continue
        rule = is_rule(seed)
        first, last = place, place
        while first > free and _needs(clauses[first], clauses[first - 1], rule):
            first -= 1
        while last + 1 < len(clauses) and _goes_on(clauses[first : last + 1], clauses[last + 1], rule):
            last += 1
        run = clauses[first : last + 1]
        yield max(run, key=lambda clause: clause.chance), run
        free = place = last + 1


def _needs(clause: Clause, previous: Clause, rule: bool) -> bool:
    if not previous.words or not clause.words or previous.text.endswith(":"):
        return False
    before = grammar.opening(previous.words)
    if rule:
        return grammar.core(previous.words)[0] in _CONDITIONS or previous.chance >= LIKELY
    if before is Opening.REQUEST:
        return False
    opening = grammar.opening(clause.words)
    if opening in (Opening.SELF, Opening.MINE):
        return previous.words[:2] in (["as", "a"], ["as", "an"]) or (
            clause.words[0] == "but" and "used" in previous.words
        )
    leans = clause.words[0] in _LEANING or clause.words[0] in ("and", "but", "that") or opening is Opening.PRONOUN
    return leans and before in (Opening.SELF, Opening.MINE)


def _goes_on(run: list[Clause], clause: Clause, rule: bool) -> bool:
    if not clause.words:
        return False
    said = "".join(each.text for each in run)
    first, opening = clause.words[0], grammar.opening(clause.words)
    if said.count("(") > said.count(")") or said.count('"') % 2:
        return True
    if rule:
        # A rule without its limits would allow more than the person did.
        limits = first in (
            "but",
            "if",
            "unless",
            "only",
            "except",
            "until",
            "even",
            "as",
            "not",
            "and",
            "or",
            "just",
            "no",
        )
        return not clause.text.endswith("?") and (limits or clause.chance >= LIKELY or _is_item(clause))
    if opening is Opening.REQUEST or "you" in clause.words or clause.text.endswith("?") or first in ("so", "if"):
        return False
    if first in ("but", "though", "although") and not _REVERSALS.isdisjoint(clause.words):
        return (
            clause.chance >= LIKELY or "used" in run[0].words or opening is not Opening.SELF and len(clause.words) < 7
        )
    if opening in (Opening.SELF, Opening.MINE):
        return said.endswith(":") or len(run[0].words) < 3 > len(run) and run[0].words[0] in ("my", "our")
    if said.endswith(":") or first in _LEANING or first == "then" or clause.chance >= LIKELY:
        return True
    # "My sister, Ana, lives in Porto" has not reached its verb yet.
    if run[0].words[0] in ("my", "our") and not grammar.has_verb([word for each in run for word in each.words]):
        return True
    return said.endswith(",") and _is_item(clause)


def _is_item(clause: Clause) -> bool:
    """An item of a list, or a few words that describe what came before."""
    found = clause.words
    if grammar.opening(found) not in (Opening.OTHER, Opening.BARE) or grammar.has_verb(found):
        return False
    return found[0] in ("a", "an", "and") or "and" in found or "or" in found or len(found) <= 4
