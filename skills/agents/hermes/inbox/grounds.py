"""Finding the words of the home's owner that led Hermes to a write."""

import asyncio
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from skills.agents.hermes.learning import own_sessions
from skills.core.app import App
from skills.core.disk import UPLOADS
from skills.core.errors import Unavailable
from skills.core.ports.hermes import Home
from skills.core.ports.hermes_queue import Write
from skills.ingest.batches import Order, batches
from skills.memory.evidence import LONGEST_QUOTE, adds_to, bears_on
from skills.memory.intake import Intake
from skills.text.fingerprints import Forgotten
from skills.text.never import Never
from skills.text.sentences import split
from skills.text.wording import listed, read
from store.agents import Link
from store.records import DAY, Author, Conversation, Profile

BEFORE, AFTER = DAY, 600.0  # How long before and after a write its words are looked for.
LONGEST_MESSAGE = 4000  # More than this is mostly pasted.
MOST_CLAIMS = 20
CLAIM_ONLY = "It is only the agent's claim: I found no words of yours that bear it out."
UNREAD = "It is only the agent's claim, as I could not read Hermes's conversations."
_TAKING_BACK = listed("forget remove delete drop wrong outdated anymore")


@dataclass(frozen=True)
class Grounds:
    remark: str
    quote: str = ""
    said_at: float | None = None
    forgotten: bool = False
    never: bool = False  # A rule keeps the quote out.


def clauses(text: str) -> list[str]:
    return [part for start, end in split(text) for part in re.split(r";\s+", text[start:end])]


def _passages(text: str) -> Iterator[str]:
    """Its sentences, then its runs of two and three."""
    spans = split(text[:LONGEST_MESSAGE])
    for more in range(3):
        runs = zip(spans, spans[more:], strict=False)
        yield from (text[first[0] : last[1]] for first, last in runs if last[1] - first[0] <= LONGEST_QUOTE)


def _takes_back(entry: str, quote: str) -> bool:
    old, said = read(entry), read(quote)
    shared = old.stems & said.stems
    about_it = bool(shared & old.names) or 2 * len(shared) >= max(1, len(old.stems))
    return about_it and (said.negative != old.negative or not _TAKING_BACK.isdisjoint(said.words))


class Words:
    """The owner's own messages to Hermes around some writes. Nothing of them is stored here. Its methods block."""

    def __init__(self, chats: Sequence[Conversation] | None, intake: Intake) -> None:
        self.intake = intake
        self.nothing = Grounds(UNREAD if chats is None else CLAIM_ONLY)
        said = [(each, chat) for chat in chats or () for each in chat.messages if each.author == Author.PERSON]
        self.said = sorted(said, key=lambda each: -(each[0].said_at or 0))

    @classmethod
    async def around(
        cls, app: App, profile: Profile, link: Link, home: Home, writes: Sequence[Write], intake: Intake
    ) -> "Words":
        async with app.db.read() as tx:
            is_own = await own_sessions(tx, link)
        since = min(each.made_at for each in writes) - BEFORE
        # Only secrets are taken out, since a write that rests on forgotten words has to be recognised.
        blanking = Intake(Never(()), Forgotten(app.db.key, set()))

        def load() -> list[Conversation]:
            with tempfile.TemporaryDirectory(dir=app.folder(profile, UPLOADS)) as scratch:
                if not home.copy_sessions(copy := Path(scratch, "state.db"), is_own, since, since):
                    return []
                order = Order(app.ports.exports().read_all, [(copy, copy.name)], Path(scratch), blanking, 250_000)
                return [each for batch in batches(order) for each in batch.conversations]

        try:
            return cls(await asyncio.to_thread(load), intake)
        except Unavailable:
            return cls(None, intake)

    def for_text(self, text: str, at: float, parts: Sequence[str] = ()) -> Grounds:
        """The latest words that say it all, or else some of it, or one of its `parts`."""
        whole = "Your own words bear it out."
        if found := self._find(
            text, at, lambda claim, quote: bears_on(claim, quote) and not adds_to(claim, quote), whole
        ):
            return found
        partly = "Your own words bear out part of it. The rest is the agent's claim."
        claims = list(dict.fromkeys(parts or [text, *clauses(text)]))[:MOST_CLAIMS]
        return next(filter(None, (self._find(each, at, bears_on, partly) for each in claims)), self.nothing)

    def against(self, entry: str, at: float) -> Grounds:
        return self._find(entry, at, _takes_back, "You seem to have asked for it.") or self.nothing

    def _find(self, claim: str, at: float, fits: Callable[[str, str], bool], remark: str) -> Grounds | None:
        stems = read(claim).stems
        for message, chat in self.said:
            near = at - BEFORE <= (message.said_at or 0) <= at + AFTER
            if not near or stems.isdisjoint(read(message.text[:LONGEST_MESSAGE]).stems):
                continue
            if quote := next((each for each in _passages(message.text) if fits(claim, each)), None):
                never = self.intake.never.matches(quote)
                kept = Intake(Never(()), self.intake.forgotten).admit(left := deepcopy(chat))
                forgotten = not (kept and any(quote in each.text for each in left.messages if each.key == message.key))
                return Grounds(remark, "" if never or forgotten else quote, message.said_at, forgotten, never)
        return None
