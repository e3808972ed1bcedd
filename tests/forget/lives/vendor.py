"""The words of a life, and the conversations that ChatGPT would export. Each sentence has a word of its own."""

import json
import re
import uuid
from dataclasses import dataclass

from tests.support.chatgpt import chat

LETTERS = "bcfhjkmnpvw"
# An index stores a word without the letters that it shares with the one before, so a word is known by its end.
WORD = re.compile(r"qx[a-z]{5}o")


@dataclass
class Talk:
    """Each turn is a message id, and the words of a fact, an errand and the reply."""

    key: str
    title: str
    turns: list
    branch: bool = False

    @property
    def words(self):
        return [self.title, *(word for _, *three in self.turns for word in three)]


class Vendor:
    def __init__(self, chance):
        self.chance = chance
        self.spelt = {}  # Each word in full.
        self.talks = []

    def word(self):
        letters = "".join(self.chance.choices(LETTERS, k=9))
        if (end := f"qx{letters[4:]}o") in self.spelt:
            return self.word()
        self.spelt[end] = f"{letters[:4]}{end}".title()
        return end

    def _turn(self):
        return str(uuid.UUID(int=self.chance.getrandbits(128))), self.word(), self.word(), self.word()

    def begin(self):
        self.talks.append(talk := Talk(f"chat{len(self.talks)}n", self.word(), [self._turn()]))
        return talk

    def go_on(self):
        (talk := self.chance.choice(self.talks)).turns.append(self._turn())
        return talk

    def branch(self):
        stem = self.chance.choice(self.talks)
        turns = [*stem.turns[: self.chance.randint(1, len(stem.turns))], self._turn()]
        self.talks.append(talk := Talk(f"chat{len(self.talks)}b", stem.title, turns, branch=True))
        return talk

    def exported(self, talk):
        name = self.spelt
        said = [f"I keep a {name[fact]}. Is {name[errand]} far?" for _, fact, errand, _ in talk.turns]
        export = chat(talk.key, *said, title=f"{'Branch · ' if talk.branch else ''}About {name[talk.title]}")
        ids = {}
        for number, (key, fact, _, reply) in enumerate(talk.turns):
            asked, answer = (f"{talk.key}-{2 * number + at}" for at in (0, 1))
            ids |= {asked: key, answer: str(uuid.uuid5(uuid.UUID(key), "answer"))}
            said = f"Feed the {name[fact]} daily. Visit {name[reply]}."
            said += f" In a warm room with enough light, a {name[fact]} lives for many years."  # Only its word is cut.
            export["mapping"][answer]["message"]["content"]["parts"] = [said]
        return json.loads(re.sub(rf"{talk.key}-\d+", lambda found: ids[found[0]], json.dumps(export)))
