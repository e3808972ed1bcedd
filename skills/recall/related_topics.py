"""The topics that a fact bears on, from the list beside this file."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from skills.text.wording import stem

LISTING = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
LONGEST_PHRASE = 3
_WORD = re.compile(r"[^\W_]+")


def _stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, _WORD.findall(text.lower())))


@cache
def _by_phrase() -> dict[tuple[str, ...], list[str]]:
    found = defaultdict(list)
    for line in LISTING.splitlines():
        if line and not line.startswith("#"):
            phrases, topics = line.split(": ")
            for phrase in phrases.split():
                found[_stems(phrase)].append(topics)
    return dict(found)


def related_topics(text: str) -> list[str]:
    stems = _stems(text)
    phrases = (stems[at : at + length] for at in range(len(stems)) for length in range(1, LONGEST_PHRASE + 1))
    return list(dict.fromkeys(topics for phrase in phrases for topics in _by_phrase().get(phrase, ())))
