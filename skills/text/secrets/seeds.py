"""A wallet's seed phrase: twelve or more words in a row from the BIP-39 lists, however they are laid out."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import compress

from mnemonic import Mnemonic

from skills.text.secrets.scan import Cues, Scan, letters_of
from skills.text.spans import Span

_LISTS = [Mnemonic(each) for each in ("english", "spanish", "french", "italian", "portuguese")]
_VOCABULARIES = [set(letters_of(unicodedata.normalize("NFC", " ".join(each.wordlist))).split()) for each in _LISTS]
_WORDS = set().union(*_VOCABULARIES)
_IS_LISTED = _WORDS.__contains__
_LENGTHS = (24, 21, 18, 15, 12)
_WORD = re.compile(rb"[a-z]+")
_BETWEEN = re.compile(r"(?:[\s,;|\"'*`#-]|\d\d?[.):]?){1,20}+")
_WALLET = re.compile(r"(?i)seed|mnemonic|wallet|recover|phrase|ledger|trezor|metamask")
_CUES = Cues(("seed", "mnemonic", "recovery phrase"))
_AFTER_CUE = re.compile(r"[^\n:=]{0,30}?(?:[:=]|\b(?:is|are)\b:?)\s{0,4}[\"'“]?((?:[a-z]{3,9},? ){11,23}[a-z]{3,9})\b")


def find(scan: Scan) -> Iterator[Span]:
    if len(scan.words) >= 12 and _has_run(scan.words):
        for run in _runs(scan):
            yield from _phrase(scan.text, run)
    for _, _, end in scan.cues.get(_CUES, ()):  # A phrase that is called one may have a word or two misspelt.
        if (found := _AFTER_CUE.match(scan.text, end)) and len(
            set(letters_of(found[1]).split()) - _VOCABULARIES[0]
        ) < 4:
            yield found.span(1)


def _has_run(words: list[bytes]) -> bool:
    """A phrase holds one of every twelfth word, and at least six more on one side of it."""
    for at in compress(range(11, len(words), 12), map(_IS_LISTED, words[11::12])):
        if _WORDS.issuperset(words[at - 6 : at]) or (at + 7 <= len(words) and _WORDS.issuperset(words[at : at + 7])):
            return True
    return False


def _runs(scan: Scan) -> Iterator[list[re.Match[bytes]]]:
    run: list[re.Match[bytes]] = []
    for word in _WORD.finditer(scan.letters):
        if run and not (word[0] in _WORDS and _BETWEEN.fullmatch(scan.text, run[-1].end(), word.start())):
            yield run
            run = []
        if word[0] in _WORDS:
            run.append(word)
    yield run


def _phrase(text: str, run: list[re.Match[bytes]]) -> Iterator[Span]:
    """The stretch whose checksum is right, as the words beside it may be on the list too. Failing that, all."""
    words = {each[0] for each in run}
    if len(run) < 12:
        return
    for language, vocabulary in zip(_LISTS, _VOCABULARIES, strict=True):
        if len(words - vocabulary) > len(run) - 12:
            continue
        length = next(each for each in _LENGTHS if each <= len(run))
        stretches = [run[at : at + length] for at in range(len(run) - length + 1)] if len(run) < 30 else []
        right = [each for each in stretches if language.check(" ".join(text[slice(*w.span())] for w in each).lower())]
        meant = len(run) in _LENGTHS or _WALLET.search(text, max(0, run[0].start() - 200), run[-1].end() + 100)
        if right or (meant and len(words) > 8):  # One word said over and over is no phrase.
            yield (right or [run])[0][0].start(), (right or [run])[-1][-1].end()
            return
