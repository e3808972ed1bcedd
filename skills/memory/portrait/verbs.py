"""English verbs, as far as turning "I live" into "lives" needs them. A verb that is not listed is never conjugated."""

from skills.text.english import FINITE, among

# Those that are seldom nouns, so that one after "and" is a second verb.
_PLAIN = among("""accept add adore allow apply ask attend avoid bake believe belong borrow bring build buy carry choose
    collect commute compete depend deliver deploy despise detest develop dislike draw earn eat edit employ enjoy expect
    feel find follow forget get give go grow hate hear identify intend keep know learn leave lend listen live loathe
    maintain make manage meditate mend operate organise organize oversee owe pray prefer prepare provide refuse rely
    remember reside see sell send serve sew sing sit speak specialise specialize spend suffer supervise take teach tell
    tend think translate try understand use want wear weigh write""")
_OR_NOUNS = among("""bank bike book breed brew call care chair change charge check clean climb coach code cook
    coordinate count cover crochet cycle dance deal design drink drive drop exercise farm fast feed finish fish fix fly
    focus foster freelance garden handle head help hike hold homeschool hope host hunt invest jog join knit lead
    lecture lift like look love mentor mix move name need paint pay photograph pick plan play practice practise print
    program race raise react read record rent repair report retire review ride row run sail save share shoot shop ski
    sleep smoke stand start stay stick stop store stream struggle study support surf swim switch talk test track train
    travel turn tutor type visit volunteer wake walk wash watch weave work own""")
_IRREGULAR = {"am": "is", "are": "is", "have": "has", "do": "does", "go": "goes", "were": "was"} | {
    "don't": "doesn't",
    "haven't": "hasn't",
    "aren't": "isn't",
    "weren't": "wasn't",
}
MODALS = among("can can't cannot could couldn't will won't would wouldn't shall should shouldn't must might may")
_PAST = among("""was wasn't were had hadn't did didn't ate became began bought broke brought built came caught chose
    drank drew drove fell felt flew forgot found gave got grew heard held hung kept knew learnt led left lost made met
    paid quit ran rode said sang sat saw sent slept sold spent spoke stood swam swore taught thought threw told took
    tore went woke won wore wrote""")
_ENDS_IN_ED = among("need feed breed bleed speed proceed succeed exceed shed embed weed seed shred bed red")
_ADVERBS = among("""always never also still only just now often sometimes already even ever seldom once almost rather
    first then no longer much""")


def is_past(word: str) -> bool:
    return word in _PAST or (word.islower() and word.endswith("ed") and word not in _ENDS_IN_ED)


def is_present(word: str) -> bool:
    """Whether it can be a verb in the form that follows "I"."""
    return word in _PLAIN or word in _OR_NOUNS or word in _IRREGULAR


def may_be_noun(word: str) -> bool:
    return word in _OR_NOUNS


def is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.islower() and word.endswith("ly") and not is_present(word) and word != "family")


def third(word: str) -> str | None:
    """The form that follows "she", of a verb that follows "I". None if it is not known for one."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word in MODALS or is_past(word):
        return word
    if not is_present(word):
        return None
    if word.endswith("y") and word[-2] not in "aeiou":
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("s", "sh", "ch", "x")) else f"{word}s"


_THIRD = frozenset(filter(None, map(third, (*_PLAIN, *_OR_NOUNS, *_IRREGULAR)))) | FINITE


def is_finite(word: str) -> bool:
    """Whether it can be the verb of "my son ..."."""
    return word in _THIRD or word in MODALS or is_past(word)


def is_common(word: str) -> bool:
    """Whether it is a form of a listed verb that is seldom a noun."""
    forms = (word, word.removesuffix("s"), word.removesuffix("ing"), f"{word.removesuffix('ing')}e")
    return word in _PAST or any(each in _PLAIN for each in forms)
