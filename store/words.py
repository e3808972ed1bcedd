"""Turning text into the words that a full-text index holds, and a question into words to look for."""

import re

_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff]+")
_WORD = re.compile(r"[^\W_]+")
MOST_TERMS = 60


def segment(text: str) -> str:
    """Spell Chinese and Japanese runs as overlapping pairs. Indexes depend on this staying the same."""
    return text if text.isascii() else _UNSPACED.sub(_pairs, text)


def _pairs(match: re.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[index : index + 2] for index in range(len(run)))} "


def terms(query: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(segment(query.lower()))))[:MOST_TERMS]
