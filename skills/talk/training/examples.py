"""The invented messages that the talk network learns from, and the variations that are drawn from them.

A file in examples/ holds the messages of one intent, one a line, with their arguments marked:

    remind me {on Friday} to [send the invoice] in my <work> space

Where a message to remember, recall or search has no [words] marked, the whole of it is the argument.
"""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from skills.talk.network import INTENTS, OTHER, SPACE, WHAT, WHEN

EXAMPLES = Path(__file__).with_name("examples")
Message = list[tuple[str, int]]  # Stretches of text, each with the part that it is.
Example = tuple[str, Message]

FEWEST = 70  # Rows of one intent in a pass.
FACTS, ERRANDS = 400, 200  # So many of the distiller's examples join a pass.
WHOLE = ("remember", "recall", "search", "history")
SMALL_TALK = ("greeting", "thanks", "chatter", "unclear")
# Intents that can take each other's arguments, so that no subject comes to stand for an intent.
POOLS = dict.fromkeys(("recall", "search", "history", "forget", "forget-topic", "forget-chat", "never"), "thing")
POOLS |= dict.fromkeys(("task-add", "task-done", "task-cancel", "snooze"), "chore")
OPENINGS = (
    *("hey ", "hey, ", "hi, ", "Hi! ", "hello, ", "ok ", "ok, ", "okay so ", "so ", "um ", "hmm, ", "right, ", "oh "),
    *("also ", "and ", "btw ", "sorry, ", "thanks. ", "thanks! also ", "great, now ", "hearthkeep, ", "hey bot "),
    *("morning! ", "one more thing, ", "yo ", "cool. ", "alright ", "hi there, "),
)
CLOSINGS = (
    " please",
    ", please",
    " pls",
    " thanks",
    ", thanks!",
    ". Thank you",
    " thx",
    " :)",
    " 🙏",
    " lol",
    ", cheers",
)
SHORT = {"you": "u", "your": "ur", "please": "plz", "about": "abt", "tomorrow": "tmrw", "are": "r", "what": "wat"}
SPACES = ("work", "personal", "home", "Work", "uni", "garden", "novel", "acme", "lab", "day job", "music", "admin")
_MARKS = {"[": WHAT, "{": WHEN, "<": SPACE}
_STATEMENT = re.compile(r"(?i)(?:i|im|ive|we)\b")
_ASKING = re.compile(r"(?i)(?:wh(?!oo|oa)|how|can |could |do |did |is |any)")
_QUESTION = re.compile(r"(?i)(?:wh|how\b|if\b|#?\d)")


def parsed(line: str, intent: str) -> Message:
    stretches = filter(None, re.split(r"(\[.+?\]|\{.+?\}|<.+?>)", line))
    message = [(each[1:-1], _MARKS[each[0]]) if each[0] in _MARKS else (each, OTHER) for each in stretches]
    return [(line, WHAT)] if intent in WHOLE and len(message) == 1 else message


def written() -> list[Example]:
    return [
        (intent, parsed(line, intent))
        for intent in INTENTS
        for line in (EXAMPLES / f"{intent}.txt").read_text("utf-8").splitlines()
        if not line.startswith("# ")
    ]


def _pool(intent: str, text: str, part: int) -> str | None:
    """Which words can stand in for these."""
    if part != WHAT:
        return {WHEN: "past" if intent == "import" else "when", SPACE: "space"}.get(part)
    if intent == "remember" or (POOLS.get(intent) == "thing" and _STATEMENT.match(text)):
        return "fact"
    return None if _QUESTION.match(text) else POOLS.get(intent, intent)


def _framed(message: Message) -> bool:
    """Whether words outside its arguments say what it is for."""
    return len(message) > 1 and any(part == OTHER and len(text.strip()) > 3 for text, part in message)


def _mistyped(text: str, chance: random.Random) -> str:
    def word(found: re.Match[str]) -> str:
        said, luck = found[0], chance.random()
        if said in SHORT and luck < 0.3:
            return SHORT[said]
        if len(said) < 4 or luck > 0.14:
            return said
        at = chance.randrange(1, len(said) - 1)
        slips = (
            said[at + 1],
            said[at + 1] + said[at],
            said[at] * 2 + said[at + 1],
            chance.choice("aeiosnr") + said[at + 1],
        )
        return said[:at] + chance.choice(slips) + said[at + 2 :]

    return re.sub("[A-Za-z]+", word, text)


def _varied(intent: str, message: Message, chance: random.Random) -> Message:
    """As another person might have typed it."""
    *head, (last, part) = message
    asks = last.endswith("?")
    # After a statement, the mark is all that makes it a question.
    needed = asks and intent == "recall" and not re.match(r"(?i)wh|how|do|can|could|is |am |did|have", message[0][0])
    message = [*head, (last.rstrip("?.!") if part != OTHER or len(last) > 3 or head else last, part)]
    ending = "?" if needed or (asks and chance.random() < 0.6) else chance.choice(("", "", "", "", ".", "!"))
    if not asks and intent != "remember" and _ASKING.match(message[0][0]):
        ending = chance.choice(("", "?"))
    if intent not in SMALL_TALK and not needed and chance.random() < 0.1:
        message.append((chance.choice(CLOSINGS), OTHER))
    message.append((ending, OTHER))
    if intent != "unclear" and chance.random() < (0.05 if intent in SMALL_TALK else 0.15):
        message.insert(0, (chance.choice(OPENINGS), OTHER))
    if chance.random() < 0.2:
        message = [(_mistyped(text, chance), part) for text, part in message]
    luck = chance.random()
    if luck < 0.3:
        return [(re.sub("['’,]", "", text.lower()) if luck < 0.15 else text.lower(), part) for text, part in message]
    first, part = message[0]
    return [(first[:1].upper() + first[1:] if luck > 0.7 else first, part), *message[1:]]


def draw(
    examples: Sequence[Example], facts: Sequence[str], errands: Sequence[str], chance: random.Random
) -> Iterator[Example]:
    """One pass: each example, and again with other arguments. `facts` and `errands` were said to an assistant."""
    pools: dict[str | None, list[str]] = {"fact": chance.sample(facts, 1000), "space": list(SPACES)}
    for intent, message in (each for each in examples if _framed(each[1])):
        for text, part in message:
            pools.setdefault(_pool(intent, text, part), []).append(text)

    def swapped(intent: str, message: Message) -> Message:
        named = ((text, part, _pool(intent, text, part)) for text, part in message)
        return [(chance.choice(pools[pool]) if pool else text, part) for text, part, pool in named]

    drawn = [("remember", [(each, WHAT)]) for each in chance.sample(facts, FACTS)]
    drawn += [("errand", [(each, OTHER)]) for each in chance.sample(errands, ERRANDS)]
    drawn += [("recall", [(each, WHAT), ("?", OTHER)]) for each in chance.sample(facts, FACTS // 10)]
    for intent in INTENTS:
        own = [message for each, message in examples if each == intent]
        rows = own + [swapped(intent, each) for each in own if _framed(each)]
        more = chance.choices(own, k=max(0, FEWEST - len(rows)))
        drawn += [(intent, each) for each in rows + [swapped(intent, each) if _framed(each) else each for each in more]]
    return ((intent, _varied(intent, message, chance)) for intent, message in drawn)
