"""Gathers the judged clauses of a sentence into facts, each with the words that belong to it."""

from collections.abc import Callable

from skills.distil.builtin import grammar
from skills.distil.builtin.grammar import Opening
from skills.distil.builtin.judging import holds_secret
from skills.distil.builtin.passages import Clause, Sentence
from skills.text.english import ASKING, among
from store.records import Kind

_LEANING = among("who which where whose called named including especially mostly mainly such not or except")
_CONDITIONS = among("if when whenever unless until before after for in on from going any every each")
_LIMITS = among("but if unless only except until even provided not or")
_LEAVING = among("left quit stop stopped sold off finished dropped ditched gave given retired")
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
    if not previous.words or not clause.words or previous.text.endswith(":") or holds_secret(previous.text):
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
    said = "".join(each.text for each in run)
    if not clause.words or holds_secret(clause.text):
        return False
    if said.count("(") > said.count(")") or said.count('"') % 2:
        return True
    if clause.text.endswith("?") and clause.opening is not Opening.SELF and clause.joins < 0.9:
        return False
    if kind is Kind.INSTRUCTION:
        return _completes_rule(run, clause)
    if kind is Kind.PROCEDURE and any("then" in each.words for each in rest):
        return True
    first = clause.words[0]
    if _replaces(run, clause):
        return True
    if first in ("if", "so") and clause.joins < 0.8:
        return False
    if clause.opening is Opening.REQUEST and (clause.joins < 0.7 or first in ASKING):
        return False
    if clause.joins >= 0.5 or said.endswith(":") or _reverses(run, clause) or _shares_subject(run, clause):
        return True
    return clause.joins >= 0.2 and (first in _LEANING or (said.endswith(",") and _is_item(clause)))


def _completes_rule(run: list[Clause], clause: Clause) -> bool:
    # A rule without its limits would allow more than the person did.
    if clause.words[0] in _LIMITS or clause.words[1:3] == ["long", "as"]:
        return True
    only_a_condition = len(run) == 1 and len(run[0].words) < 7 and grammar.core(run[0].words)[0] in _CONDITIONS
    if only_a_condition and run[0].text.endswith(","):
        return True
    remark = clause.opening in (Opening.SELF, Opening.MINE) or clause.words[0] in ("youve", "youre")
    return not remark and max(clause.joins, clause.chance) >= 0.4


def _reverses(run: list[Clause], clause: Clause) -> bool:
    """Half of "I used to smoke but I quit" would be untrue."""
    if clause.words[0] not in ("but", "though", "although") or _REVERSALS.isdisjoint(clause.words):
        return False
    return not {"used", "was", "were"}.isdisjoint(run[0].words) or (
        clause.opening is not Opening.SELF and len(clause.words) < 7
    )


def _replaces(run: list[Clause], clause: Clause) -> bool:
    """Half of "she left the bank and is a teacher" would miss the point."""
    if all(_LEAVING.isdisjoint(each.words) for each in run) or clause.text.endswith("?"):
        return False
    same_subject = clause.words[0] == "and" and grammar.has_verb(clause.words[1:2])
    return same_subject or ("now" in clause.words and len(clause.words) < 10 and clause.opening is not Opening.REQUEST)


def _shares_subject(run: list[Clause], clause: Clause) -> bool:
    if run[0].opening is Opening.SELF:
        return False
    # "My mum lives alone and can't drive."
    if clause.words[0] == "and" and clause.opening is Opening.BARE:
        return clause.chance >= 0.5
    # "My sister, Ana, lives in Porto" has not reached its verb yet.
    waiting = run[0].opening is Opening.MINE and len(run[0].words) < 5 and run[-1].text.endswith(",")
    return waiting and not any(grammar.has_verb(each.words) for each in run)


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
