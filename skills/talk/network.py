"""What the talk network is shown, and what it answers. A change here needs it retrained."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skills.core.ports.networks import Encoder
from skills.text.vectors import Vectors

# Each has a file of examples in training/examples/.
INTENTS = (
    *("remember", "recall", "search", "history", "profile", "memories", "why"),
    *("review", "approve", "reject", "approve-all", "reject-all", "undo", "undo-import"),
    *("forget", "forget-topic", "forget-chat", "erase-me", "never", "dream"),
    *("task-add", "task-done", "task-cancel", "snooze", "board", "timezone"),
    *("import", "import-dry", "guide", "upload", "status", "stats", "conversations", "export"),
    *("help", "privacy", "agents", "link", "whoami", "space", "household"),
    *("greeting", "thanks", "chatter", "errand", "unclear"),
)
PARTS = OTHER, WHAT, WHEN, SPACE = range(4)  # What a word can be. These outputs follow those of the intents.
LONGEST = 64  # Pieces. How a message begins says what it is for.
Spell = Callable[[str], Sequence[int]]
Span = tuple[int, int]
_GENEROUS = 1.5  # Added to the log-odds of each word of WHAT: one too many does less harm than one too few.
_WORD = re.compile(r"\w{1,40}(?:['’]\w{1,12})?|[^\w\s]")


class Shown(NamedTuple):
    pieces: list[int]
    types: list[int]  # Whether the word has a capital.
    words: dict[int, Span]  # Where each word is in the text, by its first piece.


@dataclass(frozen=True)
class Heard:
    text: str
    chances: dict[str, float]  # Of each intent.
    what: str = ""  # What to remember, find, forget or do.
    when: str = ""
    space: str = ""
    source: str = ""  # Of exports, if it names one.


def shown(text: str, spell: Spell) -> Shown:
    row = Shown([spell("[CLS]")[0]], [0], {})
    for word in _WORD.finditer(text):
        pieces = spell(word[0])
        if len(row.pieces) + len(pieces) >= LONGEST:
            break
        if pieces:
            row.words[len(row.pieces)] = word.span()
            row.pieces.extend(pieces)
            row.types.extend([int(word[0][0].isupper())] * len(pieces))
    return Shown([*row.pieces, spell("[SEP]")[0]], [*row.types, 0], row.words)


def hear(text: str, encoder: Encoder) -> Heard:
    """It blocks."""
    row = shown(text, encoder.spell)
    return heard(text, row, encoder.run("talk", [row])[0])


def heard(text: str, row: Shown, outputs: Vectors) -> Heard:
    chances = dict(zip(INTENTS, map(float, _shares(outputs[:, : len(INTENTS)].mean(axis=0))), strict=True))
    if not row.words:
        return Heard(text, chances)
    spans, parts = list(row.words.values()), _shares(outputs[list(row.words), len(INTENTS) :])
    spans[-1] = (spans[-1][0], len(text))  # What was not read goes with the last word that was.

    def words(first: int, after: int) -> str:
        while first < after < len(spans) and spans[after][0] == spans[after - 1][1] and parts[after, OTHER] < 0.9:
            after += 1  # Never end inside "4:30" or "Europe/Oslo".
        return text[spans[first][0] : spans[after - 1][1]].strip() if first < after else ""

    first, after = _likeliest(parts[:, WHAT], _GENEROUS)
    # A day may come before what is to be done, and its hour after.
    earlier, later = _likeliest(parts[:first, WHEN]), _likeliest(parts[after:, WHEN])
    when = f"{words(*earlier)} {words(after + later[0], after + later[1])}".strip()
    return Heard(text, chances, words(first, after), when, words(*_likeliest(parts[:, SPACE])))


def _shares(scores: Vectors) -> Vectors:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Vectors = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def _likeliest(chances: Vectors, leaning: float = 0) -> Span:
    """The unbroken run of words that is likeliest to be one part, so that no word drops out of its middle."""
    sums = np.concatenate([[0], np.cumsum(np.log((chances + 1e-3) / (1 - chances + 1e-3)) + leaning)])
    after = int(np.argmax(sums - np.minimum.accumulate(sums)))
    return int(np.argmin(sums[: after + 1])), after
