"""What the head sees of a clause: its words, their shape, its neighbours and its frame, and what it means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol, runtime_checkable

import numpy as np

from skills.core.ports.embedder import Embedder
from skills.distil.builtin import grammar
from skills.distil.builtin.anchors import Anchor
from skills.distil.builtin.passages import Clause, Sentence, Turn
from skills.distil.builtin.words import CLASS_OF
from skills.text.english import GRAMMAR, ME
from skills.text.vectors import Vectors

_JOINING = grammar.JOINERS | {"if", "when"}


@runtime_checkable
class ReadsParts(Protocol):
    def embed_parts(self, texts: Sequence[Sequence[str]]) -> tuple[Vectors, Vectors]:
        """For texts cut between words: a row for each text, and a row for each part as read in its text."""


@dataclass(slots=True)
class Meanings:
    sentences: Vectors
    clauses: Vectors | None  # None if the embedder gives whole texts only.


def embed(turns: Sequence[Turn], embedder: Embedder) -> Meanings:
    """A row for each sentence and clause of these turns. One pass gives both, and repeats are embedded once."""
    sentences = [sentence for turn in turns for sentence in turn.sentences]
    distinct = {sentence.text: sentence for sentence in sentences}
    rows = {text: row for row, text in enumerate(distinct)}
    order = [rows[sentence.text] for sentence in sentences]
    if not isinstance(embedder, ReadsParts):
        return Meanings(embedder.embed(list(distinct))[order], None)
    # A closing full stop changes no meaning, and is one token in forty.
    texts = [[clause.text.removesuffix(".") for clause in each.clauses] for each in distinct.values()]
    wholes, parts = embedder.embed_parts(texts)
    firsts = np.cumsum([0, *(len(each.clauses) for each in distinct.values())]).tolist()
    return Meanings(wholes[order], parts[[part for row in order for part in range(firsts[row], firsts[row + 1])]])


def clauses_of(turns: Sequence[Turn]) -> list[Clause]:
    return [clause for turn in turns for sentence in turn.sentences for clause in sentence.clauses]


def dense(turns: Sequence[Turn], sentences: Vectors, clauses: Vectors) -> Vectors:
    """For each clause: its own meaning, how that differs from its sentence's, and what came before in the turn."""
    owners = [n for n, each in enumerate(s for turn in turns for s in turn.sentences) for _ in each.clauses]
    before = np.zeros_like(clauses)
    first = 0
    for turn in turns:
        last = first + sum(len(sentence.clauses) for sentence in turn.sentences)
        if last - first > 1:
            before[first + 1 : last] = (clauses[first] + clauses[first : last - 1]) / 2
        first = last
    return np.hstack([clauses, clauses - sentences[owners], before / 2])


def cues(turns: Sequence[Turn], *, every: bool = True) -> Iterator[list[str]]:
    """For each clause, the names of all that is true of it.

    The first character gives the sort: ! a pattern, # a trait, ~ a shape, ^ the opening, | and > the words on either
    side, @ the frame, < a word earlier in the turn. The rest are its own words and pairs of words.
    Without `every`, a sentence that nothing ties to the person gets empty lists, which halves the work.
    """
    for turn in turns:
        setting = _setting(turn)
        previous: list[str] = []
        for number, sentence in enumerate(turn.sentences):
            if not every and all(clause.anchor is Anchor.NONE for clause in sentence.clauses):
                for clause in sentence.clauses:
                    previous += clause.words
                    yield []
                continue
            where = [*setting, f"@sentence {_rough(number)}"]
            if sentence.text.endswith("?"):
                where.append("#in question")
            for place, clause in enumerate(sentence.clauses):
                following = sentence.clauses[place + 1].words if place + 1 < len(sentence.clauses) else ["$"]
                yield [
                    *_own(clause),
                    *clause.patterns,
                    f"#tied by {clause.anchor}",
                    *where,
                    *_form(clause, sentence, place),
                    *(f"@{frame}" for frame in clause.frames),
                    *(f"@later {frame}" for frame in turn.frames.anywhere - clause.frames),
                    *(f"<{word}" for word in previous[-25:]),
                    *(f"|{word}" for word in previous[-1:] if place),
                    ">" + " ".join(following[:1]),
                    ">>" + " ".join(following[:2]),
                ]
                previous += clause.words


def _own(clause: Clause) -> list[str]:
    found, opening = clause.words, clause.opening
    core = grammar.core(found)
    shape = ["^"]
    for word in core:
        form = CLASS_OF.get(word) or (word if word in GRAMMAR else _ending(word))
        if form != shape[-1]:
            shape.append(form)
    shape.append("$")
    plain = [word for word in core if word not in "!:"]
    names = [*(word for word in found if word != "!"), *(f"{a} {b}" for a, b in pairwise(["^", *plain]))]
    names += [f"~{a} {b}" for a, b in pairwise(shape)]
    names += [f"~{a} {b} {c}" for a, b, c in zip(shape, shape[1:], shape[2:], strict=False)]
    names += [f"#has {form}" for form in shape if form.isupper()]
    names += [f"#opens {shape[1]}", f"#words {_rough(len(core))}", "^^" + " ".join(core[:3])]
    names += [f"#{opening}", f"#{opening}, {'no me' if ME.isdisjoint(core) else 'me'}"]
    names += [f"#{opening}, {form}" for form in shape if form.isupper()]
    if grammar.is_standing(found):
        names.append("#standing")
    if "you" in core or "your" in core:
        names.append("#you")
    return names


def _form(clause: Clause, sentence: Sentence, place: int) -> Iterator[str]:
    if place:
        mark = sentence.clauses[place - 1].text[-1]
        yield f"#{clause.opening} after {mark if mark in ',;:' else 'a word'}"
        yield f"#{'a' if grammar.has_verb(clause.words) else 'no'} verb"
    if ME.isdisjoint(clause.words):
        yield f"#{clause.opening}, {'informal' if clause.informal else 'formal'}"
    if place and clause.words and clause.words[0] in _JOINING:
        yield f"#joined {clause.words[0]}"
    if any(word[0].isupper() and word[1:2].islower() for word in clause.text.split()[1:]):
        yield "#name"
    if clause.text.endswith(("?", ":")):
        yield f"#ends {clause.text[-1]}"
    if not sentence.text[0].isalpha():
        yield "#listed"


def _setting(turn: Turn) -> list[str]:
    return [
        "@later turn" if turn.earlier else "@first turn",
        f"@length {_rough(len(turn.text) // 60)}",
        *(f"@earlier {frame}" for frame in turn.frames.carried),
    ]


def _ending(word: str) -> str:
    if word[0].isdigit():
        return "NUMBER"
    if len(word) > 4 and word.endswith(("ing", "ed", "ly")):
        return "ING" if word[-1] == "g" else word[-2:].upper()
    return word if word in "?!:" else "_"


def _rough(number: int) -> int:
    return min(number.bit_length(), 5)
