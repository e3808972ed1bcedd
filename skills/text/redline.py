"""How a wording changed, with [-removed words-] and {+added ones+}, which every platform can show."""

import re
from difflib import SequenceMatcher

# Below this share of words in common, picking out a shared "I" and "the" only chops both sentences up.
LEAST_SHARED = 0.4
_EDGES = re.compile(r"^\W+|\W+$")


def _change(removed: list[str], added: list[str]) -> list[str]:
    return [
        f"{left}{' '.join(words)}{right}"
        for left, words, right in (("[-", removed, "-]"), ("{+", added, "+}"))
        if words
    ]


def redline(before: str, after: str) -> str:
    """Every difference between two wordings of one thing."""
    old, new = before.split(), after.split()
    return _marked(SequenceMatcher(None, old, new, autojunk=False), old, new)


def replacement(before: str, after: str) -> str:
    """The words in which one statement differs from another. Capitals and punctuation make no difference."""
    old, new = before.split(), after.split()
    bare_old, bare_new = ([_EDGES.sub("", word).casefold() for word in each] for each in (old, new))
    matcher = SequenceMatcher(None, bare_old, bare_new, autojunk=False)
    return _marked(matcher, old, new) if matcher.ratio() >= LEAST_SHARED else " ".join(_change(old, new))


def _marked(matcher: "SequenceMatcher[str]", old: list[str], new: list[str]) -> str:
    parts = []
    for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        removed, added = old[old_from:old_to], new[new_from:new_to]
        parts += added if tag == "equal" else _change(removed, added)
    return " ".join(parts)
