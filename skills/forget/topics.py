"""Reading the topic that a person typed."""

import re
from itertools import product

from skills.distil.wording import FILLERS
from skills.errors import Refusal
from skills.forget.echoes import EVERYDAY
from skills.forget.words import Needles, words
from skills.ingest import never
from skills.ingest.topics import TOPICS

# Adding an ending is left to the search. These take one off or change it, from a stem too long to be another word.
_INFLECTIONS = (
    (r"(.{2,}[^s])s", ("",)),
    (r"(.{2,}(?:s|x|z|ch|sh))es", ("",)),
    (r"(.{3,})(?:y|ies|ied)", ("y", "ies", "ied")),
    (r"(.{5,})(?:ed|ing)", ("", "e", "ing")),
    (r"(.{4,})e", ("ing",)),
)
_MOST_INFLECTED = 3  # Words of one topic. Their forms multiply.


def read(text: str) -> Needles:
    topics: list[tuple[str, ...]] = []
    for part in filter(str.strip, text.replace("，", ",").split(",")):
        found = words(part)
        found = [word for word in found if word not in FILLERS] or found * part.strip().istitle()
        if len("".join(found)) < 2 and "".join(found).isascii():
            topics = []
            break
        # Only what was typed in lower case: James is not a kind of jam.
        plain = re.findall(r"\b[a-z]+\b", part)[:_MOST_INFLECTED]
        topics += product(*(_kin(word) if word in plain else [word] for word in dict.fromkeys(found)))
    if not topics:
        raise Refusal("That would match nearly everything. Give a name, or a word that tells the topic apart.")
    if len(text) <= 100 and (field := never.rule(text)) in TOPICS:
        return Needles(subject=never.Never([field]).matches)
    return Needles(topics=topics)


def _kin(word: str) -> set[str]:
    stems = ((found[1], endings) for rule, endings in _INFLECTIONS if (found := re.fullmatch(rule, word)))
    return {word} | ({stem + ending for stem, endings in stems for ending in endings} - EVERYDAY - FILLERS)
