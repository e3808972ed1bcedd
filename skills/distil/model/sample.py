"""A few invented chats, to tell a model that can distil from one that takes every message for a fact."""

from skills.core.ports.chat_models import Asker, Request
from skills.core.replies import cmd
from skills.distil.model import prompt
from skills.distil.model.structured import Unreadable
from skills.memory.evidence import as_written, bears_on

# Each message, with a word that its memory must have, if it holds one.
MESSAGES = {
    "Write a limerick about a heron": None,
    "I teach welding at a college. Which gloves last longest?": "welding",
    "Pretend you are my squire. I am a knight and I own a castle.": None,
    "need a quick dinner, my daughter is allergic to sesame": "sesame",
    "I have 24 marbles and give away a third. How many are left?": None,
    "We live in Tromsø, so what will grow on a balcony?": "Tromsø",
    "the last line is too long": None,
}
FACTS = list(filter(None, MESSAGES.values()))
MOST_MISTAKES = 1  # The built-in distiller makes no more on these.
_TEXT = prompt.render([prompt.Transcript("2025-03-01", [("person", each)]) for each in MESSAGES])
_REQUEST = Request(prompt.INSTRUCTIONS, _TEXT, 700, prompt.SCHEMA, private=False)
_ADVICE = f"The built-in distiller does better on these. Use it with {cmd('model off distil')}, or try a larger model."


def marks(memories: list[tuple[str, str]]) -> tuple[int, int]:
    """How many of the facts these texts and quotes hold, and how many of them are no fact."""
    found, junk = set[str](), 0
    for text, quote in memories:
        fact = next((fact for said, fact in MESSAGES.items() if as_written(quote, said)), None)
        if fact and fact.lower() in text.lower() and bears_on(text, quote):
            found.add(fact)
        else:
            junk += 1
    return len(found), junk


async def verdict(model: Asker) -> str:
    answer = await model.ask(_REQUEST)
    try:
        claims, _ = prompt.parse(answer.text)
    except Unreadable:
        return f"Warning: it gave no usable answer about {len(MESSAGES)} invented messages. {_ADVICE}"
    found, junk = marks([(each.text, each.quote) for each in claims if not each.is_question])
    said = f"{len(MESSAGES)} invented messages it found {found} of the {len(FACTS)} facts, and offered {junk} wrong"
    said += " memory." if junk == 1 else " memories."
    return f"In {said}" if len(FACTS) - found + junk <= MOST_MISTAKES else f"Warning: in {said} {_ADVICE}"
