"""From what a person names to all that has to go."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from skills.board.jobs import BOT
from skills.fingerprints import digest, digests
from skills.forget.echoes import Echo
from skills.forget.fingerprints import FILE_NAMES, Scope, branches, conversation_print, echo_print
from skills.forget.plan import Plan, quotable
from skills.forget.spans import FORGOTTEN, Span, overlaps, sentences
from skills.forget.words import Needles, forms, tokens
from store.database import Own
from store.records import Author
from store.traces import Said, Traces

OWN_SENTENCE = 8  # From this many words on, nobody types the same sentence again by chance.
OFTEN = 12  # A word in more conversations than this, and than one in fifty, is part of how the person talks.


@dataclass
class Target:
    memories: Sequence[int] = ()
    conversations: Sequence[int] = ()
    task: int | None = None
    topic: Needles = field(default_factory=Needles)


async def plan_for(own: Own, key: bytes, target: Target) -> Plan:
    traces = Traces(own.tx.connection, own.space_id)
    plan = await Plan.of(traces)
    plan.task = target.task
    imported = [each.id for each in plan.headings.values() if target.task and each.task_id == target.task]
    plan.take_conversations([*target.conversations, *imported])
    plan.take([*target.memories, *(each.id for each in plan.known.values() if target.topic.find(each.text))])
    plan.asked = set(plan.memories)
    wordings = [
        change.before["text"]
        for each in plan.asked
        for change in await own.memories.history(each)
        if "text" in change.before
    ]
    search = await asyncio.to_thread(_Search, plan, key, target, wordings)
    async for batch in traces.messages():
        await asyncio.to_thread(search.read, batch)
    await asyncio.to_thread(search.conclude)
    await find_on_board(own, plan)
    return plan


class _Search:
    def __init__(self, plan: Plan, key: bytes, target: Target, wordings: list[str]) -> None:
        self.plan, self.key = plan, key
        self.quotes: dict[int, list[Span]] = {}
        self.echoes: dict[int, list[Echo]] = {}
        for memory in (plan.known[each] for each in plan.asked):
            wordings += [memory.text, *(each.quote for each in memory.evidence)]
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
        """A later export would have them again: where a conversation goes on or is branched, and in a file's name."""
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
            plan.prints.update(echo_print(self.key, *scope, word) for word in ("", *found) if found)

    def _fingerprint(self) -> None:
        plan, key = self.plan, self.key
        gone = [plan.headings[each] for each in plan.conversations]
        plan.prints.update(conversation_print(key, each.source, each.key) for each in gone)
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
    """Tasks, buttons and files may also repeat whatever goes along with what was named."""
    texts = [plan.known[each].text for each in plan.memories | plan.reworded.keys()]
    titles = {plan.headings[each].title for each in plan.conversations | plan.titles.keys()}
    plan.wordings = plan.needles.adding(quotable(texts))
    plan.derived = plan.wordings.adding(quotable(titles))


async def find_on_board(own: Own, plan: Plan) -> None:
    """A commitment's task is left out, as it follows its memory."""
    for task in (each for each in await own.tasks.all() if each.memory_id not in plan.memories):
        if not task.kind and plan.wordings.holds(task.title):
            plan.board.add(("tasks", task.id))
    comments = await Traces(own.tx.connection, own.space_id).comments(but_by=BOT)
    plan.board.update(("comments", key) for key, text in comments.items() if plan.wordings.holds(text))
