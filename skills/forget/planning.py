"""From what a person names to all that has to go, including sentences that repeat it in other words."""

import asyncio
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from skills.core.jobs import BOT
from skills.forget.plan import Plan, is_unstated, quotable
from skills.text.fingerprints import (
    FILE_NAMES,
    Scope,
    branches,
    conversation_fingerprint,
    digest,
    digests,
    echo_fingerprint,
)
from skills.text.matching import Needles, forms, is_unspaced, tokens
from skills.text.spans import FORGOTTEN, Span, overlaps, sentences
from skills.text.wording import DENIALS, FILLERS, listed, read, stem
from store.database import SpaceTransaction
from store.records import Author, Memory
from store.traces import Said

# Alone, none of these gives anything away, however seldom a small history uses it.
EVERYDAY = listed(
    """able add after again ago almost already always another answer anything around ask away back bad before begin
    best better between big bring build buy call change check choose come day decide different down during each early
    easy else end enjoy enough even ever every everything example far feel few find first full give go good great
    happy hard hate help high home idea important instead keep kind know large last late later learn least leave less
    let life list little live long look love low main make many mean mind month more morning most move much name near
    need new next nice night number off often old once one only open other part people place plan point prefer
    problem put question rather read ready real recent recently remember right run same say see seem set several short
    show side simple small something sometimes soon start stay step stop sure take talk tell thing think through time
    today together tomorrow try turn two three type under until use usual usually want way week while whole without
    word work write year yes yesterday yet don didn doesn isn aren wasn won haven dont didnt doesnt isnt arent wasnt
    wont cant ive whenever actual bit four five six"""
)
_EVERYDAY_STEMS = frozenset(map(stem, EVERYDAY))
_HIRAGANA = re.compile("[\u3040-\u309f]")

OWN_SENTENCE = 8  # From this many words on, nobody types the same sentence again by chance.
OFTEN = 12  # A word in more conversations than this, and than one in fifty, is part of how the person talks.


def _carries_meaning(word: str) -> bool:
    if is_unspaced(word):
        return not _HIRAGANA.search(word) and FILLERS.isdisjoint(word)
    return len(word) > 2 and word not in FILLERS and word not in DENIALS


class Echo:
    """The words by which a memory is recognised when it is said in another way."""

    def __init__(self, memory: Memory) -> None:
        texts = [memory.text, *(each.quote for each in memory.evidence)]
        self.names = {name for text in texts for name in read(text).names}
        found = self._said = {word for text in texts for word in tokens(text)}
        self._words = {each for each in found if _carries_meaning(each) or (len(each) > 1 and each in self.names)}
        self._stems = set(map(stem, self._words))
        self.telling = {word for word in self._words if stem(word) not in _EVERYDAY_STEMS or stem(word) in self.names}
        self._claimed = tokens(memory.text)
        self.discount(())

    @property
    def marks(self) -> set[str]:
        """The telling words of the fact itself. Its quote may also hold those of an errand."""
        return {word for word in self.telling if word in self._claimed or stem(word) in self.names} or self.telling

    def discount(self, common: Collection[str]) -> None:
        """Drop from the telling words those that this person uses all the time, unless they are names."""
        self.telling = {word for word in self.telling if word not in common or stem(word) in self.names}
        self._roots = set(map(stem, self.telling))
        # A long word is still itself with another ending, or inside a compound.
        self._cores = {word[: max(6, len(word) - 2)] for word in self.telling if len(word) > 5}

    def heard_in(self, sentence: str) -> bool:
        found = tokens(sentence)
        stems = set(map(stem, found))
        if stems & self._roots or any(core in each for core in self._cores for each in found):
            return True
        shared = len(stems & self._stems)
        # A title is often the first words of the quote, cut off anywhere.
        opening = len(found) > 3 and len(found - self._said) <= 1
        return shared >= max(2, 0.6 * len(self._stems)) or (opening and shared > 0)


@dataclass
class Target:
    memories: Sequence[int] = ()
    conversations: Sequence[int] = ()
    task: int | None = None
    topic: Needles = field(default_factory=Needles)


async def plan_for(space_tx: SpaceTransaction, key: bytes, target: Target) -> Plan:
    traces = space_tx.traces
    plan = await Plan.of(traces)
    plan.task = target.task
    imported = [each.id for each in plan.headings.values() if target.task and each.task_id == target.task]
    plan.take_conversations([*target.conversations, *imported])
    plan.take([*target.memories, *(each.id for each in plan.known.values() if target.topic.find(each.text))])
    plan.asked = set(plan.memories)
    wordings = [
        change.before["text"]
        for each in plan.asked
        for change in await space_tx.memories.history(each)
        if "text" in change.before
    ]
    search = await asyncio.to_thread(_Search, plan, key, target, wordings)
    async for batch in traces.messages():
        await asyncio.to_thread(search.read, batch)
    await asyncio.to_thread(search.conclude)
    await find_on_board(space_tx, plan)
    return plan


class _Search:
    def __init__(self, plan: Plan, key: bytes, target: Target, wordings: list[str]) -> None:
        self.plan, self.key = plan, key
        self.quotes: dict[int, list[Span]] = {}
        self.echoes: dict[int, list[Echo]] = {}
        for memory in (plan.known[each] for each in plan.asked):
            # "Too long" shows a pattern where it was said, and is no trace of it anywhere else.
            wordings += [memory.text, *(each.quote for each in memory.evidence if not is_unstated(memory))]
            echo = Echo(memory)
            for home in {plan.root(each.conversation_id) for each in memory.evidence}:
                self.echoes.setdefault(home, []).append(echo)
            for each in memory.evidence:
                self.quotes.setdefault(each.message_id, []).append((each.start, each.end))
        plan.needles = target.topic.adding(quotable(wordings))
        plan.take([each.id for each in plan.known.values() if plan.needles.find(each.text)])
        self.telling = Needles(word for echoes in self.echoes.values() for each in echoes for word in each.telling)
        self.users: dict[str, set[int]] = {}
        self.found: list[tuple[Said, list[Span]]] = []

    def read(self, batch: list[Said]) -> None:
        plan = self.plan
        for said in batch:
            if said.conversation_id in plan.conversations:
                # An import has too many to keep, and the ids of its conversations do the same work.
                if said.author == Author.PERSON and not plan.task:
                    parts = (said.text[start:end] for start, end in sentences(said.text))
                    plan.prints.update(digest(self.key, each) for each in parts if len(tokens(each)) >= OWN_SENTENCE)
                continue
            must = self.quotes.get(said.id, []) + plan.needles.find(said.text)
            if plan.task and said.task_id == plan.task and said.text != FORGOTTEN:
                must = [(0, len(said.text))]
            if must or plan.root(said.conversation_id) in self.echoes:
                self.found.append((said, must))
            for (word,) in self.telling.topics_in(said.text):
                self.users.setdefault(word, set()).add(said.conversation_id)

    def _echoes_in(self, text: str, conversation_id: int) -> list[Span]:
        echoes = self.echoes.get(self.plan.root(conversation_id), ())
        return [(a, b) for a, b in (sentences(text) if echoes else ()) if any(e.heard_in(text[a:b]) for e in echoes)]

    def conclude(self) -> None:
        plan = self.plan
        common = {word for word, users in self.users.items() if len(users) > max(OFTEN, len(plan.headings) / 50)}
        barred: dict[int, set[str]] = {}
        for home, echoes in self.echoes.items():
            for echo in echoes:
                echo.discount(common)
            barred[home] = {word for echo in echoes for word in echo.telling}
            plan.telling.update(*(echo.marks for echo in echoes))
        plan.settle([(said, must, self._echoes_in(said.text, said.conversation_id)) for said, must in self.found])
        for heading in plan.headings.values():
            # The title of a note to the bot is the bot's own, so it echoes nothing.
            echoed = heading.source != "hearthkeep" and self._echoes_in(heading.title, heading.id)
            if heading.id not in plan.conversations and (echoed or plan.needles.find(heading.title)):
                plan.titles[heading.id] = FORGOTTEN
        self._fingerprint()
        self._bar_words(barred)
        widen(plan)

    def _bar_words(self, barred: dict[int, set[str]]) -> None:
        """Fingerprint the words, to keep them out of a later export's continuations, branches and file names."""
        plan = self.plan
        words = {word for topic in plan.needles.topics if len(topic) == 1 for word in forms(topic[0])}
        for each in plan.touched:
            barred.setdefault(plan.root(each), set()).update(words)
        scopes: list[tuple[Scope, set[str]]] = [(FILE_NAMES, words | plan.telling)]
        scopes += [((plan.headings[home].source, plan.headings[home].key), found) for home, found in barred.items()]
        for said in (each.said for each in plan.cuts.values() if each.said.author == Author.PERSON):
            parts = (said.text[start:end] for start, end in sentences(said.text))
            # A branch that has any of the forgotten sentences has the first.
            if first := next((each for each in parts if digest(self.key, each) in plan.prints), None):
                scopes.append((branches(first), barred.pop(plan.root(said.conversation_id), set())))
        for scope, found in scopes:
            plan.prints.update(echo_fingerprint(self.key, *scope, word) for word in ("", *found) if found)

    def _fingerprint(self) -> None:
        plan, key = self.plan, self.key
        gone = [plan.headings[each] for each in plan.conversations]
        plan.prints.update(conversation_fingerprint(key, each.source, each.key) for each in gone)
        texts = [plan.headings[each].title for each in plan.titles]
        for each in plan.cuts.values():
            text = each.said.text
            parts = [text[a:b] for a, b in sentences(text) if overlaps((a, b), each.spans)]
            # "Thanks a lot" must not vanish from every later import because this one is taken back.
            texts += [part for part in parts if not plan.task or len(tokens(part)) >= OWN_SENTENCE]
        for memory in (plan.known[each] for each in plan.memories):
            # One that goes only for want of its quote may be learnt again from other words.
            if memory.id in plan.asked or not plan.needles or plan.needles.find(memory.text):
                plan.prints.add(digest(key, memory.text))
            if memory.id in plan.asked or not is_unstated(memory):
                texts += [each.quote for each in memory.evidence]
        # A short sentence inside a longer quote, such as "Thanks.", is barred only if it gives something away.
        for text in texts:
            for part in (text, *(text[start:end] for start, end in sentences(text))):
                if len(found := tokens(part)) > 2 or found & plan.telling or plan.needles.find(part):
                    plan.prints.add(digest(key, part))
        # What the person keeps must outlast the next merge, which goes by these fingerprints.
        for memory in (each for each in plan.known.values() if plan.conversations and each.id not in plan.memories):
            for quote in (each for each in memory.evidence if each.conversation_id not in plan.conversations):
                plan.prints -= digests(key, quote.quote)


def widen(plan: Plan) -> None:
    """Add the wordings and titles that go to what is looked for in tasks, buttons and files."""
    texts = [plan.known[each].text for each in plan.memories | plan.reworded.keys()]
    titles = {plan.headings[each].title for each in plan.conversations | plan.titles.keys()}
    plan.wordings = plan.needles.adding(quotable(texts))
    plan.derived = plan.wordings.adding(quotable(titles))


async def find_on_board(space_tx: SpaceTransaction, plan: Plan) -> None:
    """Add the tasks and comments that hold the words. A commitment's task is left, as it follows its memory."""
    for task in (each for each in await space_tx.tasks.all() if each.memory_id not in plan.memories):
        if not task.kind and plan.wordings.holds(task.title):
            plan.board.add(("tasks", task.id))
    comments = await space_tx.traces.comments(but_by=BOT)
    plan.board.update(("comments", key) for key, text in comments.items() if plan.wordings.holds(text))
