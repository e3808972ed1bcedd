"""Turning text into the words that a full-text index holds, and a question into words to look for."""

import re
import unicodedata

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_UNSPACED = re.compile(f"[\u3040-\u30ff{_HAN}]+")
_WORD = re.compile(r"[^\W_]+")
_OPEN_ENDED = re.compile(f"[\u3040-\u30ff{_HAN}]|[\uac00-\ud7af]+")
# Hiragana and these characters are the grammar between the words of a question.
_GRAMMAR = re.compile("[\u3040-\u309f的了是吗嗎呢吧我私你在和]+|什[么麼]|怎[么麼]|哪[里裡个個]?")
MOST_TERMS = 60
_COMMON = """a an the i me my mine myself we us our ours you your yours he him his she her hers it its they them their
    this that these those there here am is are was were be been being have has had having do does did doing will would
    shall should can could might must of in on at to for from by with as into about up out off than then and or but so
    because if when while which who whom whose what where how why also too very really just some any many much both each
    get got s m t d ll ve re im ive whats don didn doesn isn please"""
STOP_WORDS = frozenset(_COMMON.split())


def segment(text: str) -> str:
    """Spell Chinese and Japanese runs as overlapping pairs. Indexes depend on this staying the same."""
    return text if text.isascii() else _UNSPACED.sub(_pairs, text)


def unspaced(text: str) -> int:
    """How many of its characters are Chinese or Japanese."""
    return 0 if text.isascii() else sum(map(len, _UNSPACED.findall(text)))


def _pairs(match: re.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[index : index + 2] for index in range(len(run)))} "


def _asked(match: re.Match[str]) -> str:
    """The pairs of a run, and the characters that stand alone in it as words."""
    run = match[0]
    pairs = [run[index : index + 2] for index in range(len(run) - 1)]
    telling = [each for each in pairs if _GRAMMAR.sub("", each)]
    alone = [each for each in _GRAMMAR.split(run) if len(each) == 1]
    return f" {' '.join(alone + (telling or pairs) or [run])} "


def terms(query: str) -> list[str]:
    """The words worth looking for. Common ones count only in a question that has no others."""
    words = list(dict.fromkeys(_WORD.findall(_UNSPACED.sub(_asked, unicodedata.normalize("NFC", query).lower()))))
    return ([each for each in words if each not in STOP_WORDS] or words)[:MOST_TERMS]


def open_ended(term: str) -> bool:
    """Whether a term also matches what starts with it: one character starts a pair, and Korean adds its particles."""
    return bool(_OPEN_ENDED.fullmatch(term))
