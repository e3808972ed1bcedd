"""Examples that are made by putting known facts in other surroundings, so that only the surroundings can decide."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skills.distil.builtin.training.corpus import EXAMPLES, Chat, Mark, parse
from skills.distil.builtin.windows import Turn

MEANT, NOT_MEANT = "◆", "◇"
FILLINGS = 5  # Of each frame, in one pass.
_FIRST_PERSON = re.compile(r"(?:I|My|We|Our)\b[^{]{8,70}")
_THIRD_PERSON = re.compile(r"(?i)(?:he|she|they)(?:['’]?s)?\b")


def framed(chats: Sequence[Chat], chance: random.Random) -> Iterator[Chat]:
    facts = defaultdict[str, list[Mark]](list)
    for chat in (each for each in chats if each.source != "real"):
        for mark in (each for each in chat.marks if each.wording and each.labels[0] != "instruction"):
            said = chat.turns[mark.turn].text[mark.start : mark.end]
            text = (said if mark.wording == "=" else mark.wording).rstrip(".!")
            if chat.language != "en" or _FIRST_PERSON.fullmatch(text):
                facts[chat.language].append(replace(mark, wording=text))
    for language, own in facts.items():
        lines = (EXAMPLES / "frames" / f"{language}.txt").read_text("utf-8").splitlines()
        for frame in parse(lines, language) * FILLINGS:
            yield _filled(frame, own, chance)
    yield from _orphans(chats)


def _filled(frame: Chat, facts: Sequence[Mark], chance: random.Random) -> Chat:
    chat = Chat(language=frame.language)
    for number, turn in enumerate(frame.turns):
        text = ""
        for part in re.split(f"([{MEANT}{NOT_MEANT}])", turn.text):
            if part in (MEANT, NOT_MEANT):
                fact = chance.choice(facts)
                mark = replace(fact, turn=number, start=len(text), end=len(text) + len(fact.wording))
                if part == MEANT:
                    chat.marks.append(mark)
                else:
                    chat.lures.append(replace(mark, labels=["drop"], wording=None))
                part = fact.wording
            text += part
        chat.turns.append(Turn(text))
    return chat


def _orphans(chats: Sequence[Chat]) -> Iterator[Chat]:
    """What was a fact about "she" is none without the turn that says who she is."""
    for chat in chats:
        for mark in chat.marks:
            text = chat.turns[mark.turn].text
            if mark.turn and mark.start < 6 and _THIRD_PERSON.match(text, mark.start) and "{" in (mark.wording or ""):
                yield Chat([Turn(text[: mark.end])], lures=[Mark(0, mark.start, mark.end, ["drop"])])
