"""From what a person names to all that has to go, including sentences that repeat it in other words."""

import asyncio
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

from skills.forget.plan import Mark, Plan, is_unstated, quotable
from skills.memory import portrait
from skills.memory.portrait import rewordings
from skills.text import fingerprints
from skills.text.echoes import Echo, errand
from skills.text.fingerprints import FILE_NAMES, Forgotten, Scope, branches, digest, digests, echo_fingerprint
from skills.text.matching import Needles, forms, tokens, words
from skills.text.never import Never
from skills.text.spans import FORGOTTEN, Span, around, overlaps, sentences
from skills.text.topics import TOPICS
from store.account import Holds
from store.database import SpaceTransaction
from store.records import Author, Memory, Sensitivity, Status
from store.traces import Said

OWN_SENTENCE = 8  # From this many words on, nobody types the same sentence again by chance.
OFTEN = 12  # A word in more conversations than this, and than one in fifty, is part of how the person talks.


@dataclass
class Target:
    memories: Sequence[int] = ()
    conversations: Sequence[int] = ()
    task: int | None = None
    topic: Needles = field(default_factory=Needles)
    # For the same thing in another space: the vendors' ids of conversations, and the fingerprints of their messages.
    keys: Collection[Scope] = ()
    copies: Collection[str] = ()
    stating: Mapping[str, list[Echo]] = field(default_factory=dict)

    def elsewhere(self, plan: Plan) -> "Target":
        keys = {(plan.headings[each].source, plan.headings[each].key) for each in plan.conversations}
        copies = plan.prints if keys or plan.whole else ()
        return Target(topic=plan.sought.named, keys=keys, copies=copies, stating=plan.stating)


async def plan_for(space_tx: SpaceTransaction, key: bytes, target: Target) -> Plan:
    traces = space_tx.traces
    plan = await Plan.of(space_tx)
    plan.task = target.task
    plan.take_conversations(target.conversations)
    plan.take_conversations(at for at, each in plan.headings.items() if (each.source, each.key) in target.keys)
    added = _brought(plan, await traces.arrivals()) if target.task else {}
    plan.take([*target.memories, *(each.id for each in plan.known.values() if target.topic.find(each.text))])
    plan.asked = set(plan.memories)
    earlier = {
        each: [change.before["text"] for change in await space_tx.memories.history(each) if "text" in change.before]
        for each in plan.asked
    }
    search = await asyncio.to_thread(_Search, plan, key, target, earlier)
    async for batch in traces.messages(
        at for at in plan.headings if at in plan.conversations or plan.root(at) in added
    ):
        await asyncio.to_thread(search.take_whole, batch, added)
    async for batch in traces.messages(plan.headings.keys() - plan.conversations):
        await asyncio.to_thread(search.read, batch)
    await asyncio.to_thread(search.conclude)
    await plan.widen(space_tx)
    for cell in (each for each in plan.cells if each.holds in (Holds.TYPED, Holds.DETAIL)):
        plan.prints.update(digest(key, each) for each in plan.sought.sentences(cell))
    # An agent's files hold the portrait, which tells a memory in other words, and a copy of them may be imported.
    active = [each for each in plan.known.values() if each.status == Status.ACTIVE]
    told = await asyncio.to_thread(portrait.tellings, list(plan.going), active, await rewordings.load(space_tx))
    plan.prints.update(fingerprints.portrait_fingerprint(key, each) for each in told)
    return plan


def _brought(plan: Plan, arrivals: Sequence[tuple[int, str, int | None]]) -> dict[int, set[str]]:
    """Take the conversations that the import brought whole. Of the others, give the keys of the messages it added."""
    added: dict[int, set[str]] = {}
    for conversation_id, key, task_id in arrivals:
        if task_id == plan.task:
            added.setdefault(plan.root(conversation_id), set()).add(key)
    shared = {root for at, key, _ in arrivals if (root := plan.root(at)) in added and key not in added[root]}
    plan.take_conversations(added.keys() - shared)
    return {root: added[root] for root in shared}


def _parts(text: str, spans: Sequence[Span] | None = None) -> Iterator[str]:
    return (text[start:end] for start, end in (sentences(text) if spans is None else around(text, spans)))


def _is_delicate(memory: Memory, texts: Sequence[str]) -> bool:
    """Whether it is about health, money, who the person is by origin, or a topic that a `never` rule can name."""
    marked = memory.sensitivity != Sensitivity.NONE or memory.topic == "background"
    return marked or any(map(Never(TOPICS).matches, texts))


class _Search:
    def __init__(self, plan: Plan, key: bytes, target: Target, earlier: dict[int, list[str]]) -> None:
        self.plan, self.key, self.topic = plan, key, target.topic
        self.quotes: dict[int, list[Span]] = {}
        self.echoes: dict[int, set[Echo]] = {}  # By the conversations in which the person states the fact.
        self.stating = plan.stating = deepcopy(dict(target.stating))
        self.wordings = [text for each in plan.asked for text in (plan.known[each].text, *earlier[each])]
        phrases = list(self.wordings)
        for memory in (plan.known[each] for each in plan.asked):
            quotes = [each.quote for each in memory.evidence]
            texts, about = [memory.text, *earlier[memory.id]], (memory.subject or "").partition(":")[2]
            echo = Echo(texts, quotes, about, delicate=_is_delicate(memory, texts))
            # "Too long" shows a pattern where it was said, and is no trace of it anywhere else.
            for quote in () if is_unstated(memory) else quotable(map(echo.own, quotes)):
                phrases.append(quote)
                self.stating.setdefault("".join(words(quote)), []).append(echo)
            for home in {plan.root(each.conversation_id) for each in memory.evidence}:
                self.echoes.setdefault(home, set()).add(echo)
            for each in memory.evidence:
                self.quotes.setdefault(each.message_id, []).append((each.start, each.start + len(echo.own(each.quote))))
        self.named = plan.sought.named = target.topic.adding(quotable(phrases))
        plan.take([each.id for each in plan.known.values() if self.named.find(each.text)])
        every = [each for echoes in (*self.echoes.values(), *self.stating.values()) for each in echoes]
        self.telling = Needles(word for each in every for word in each.telling)
        self.users: dict[str, set[int]] = {}
        self.found: list[tuple[Said, list[Span]]] = []
        self.copies = Forgotten(key, set(target.copies))  # Of the messages that go whole.
        self.kept: set[str] = set()  # Of those, the ones that another import brought as well.

    def _scope(self, said: Said) -> Scope:
        heading = self.plan.headings[said.conversation_id]
        return heading.source, heading.key

    def _message_prints(self, chat: list[Said], places: Collection[int]) -> set[str]:
        key, openings = self.key, fingerprints.openings(self.key, chat)
        prints = {fingerprints.message_fingerprint(key, self._scope(chat[0]), chat[at]) for at in places}
        if 0 in places:
            title = self.plan.headings[chat[0].conversation_id].title
            prints.add(fingerprints.title_fingerprint(key, title, openings[0]))
        return prints | {openings[at] for at in places}

    def take_whole(self, batch: list[list[Said]], added: dict[int, set[str]]) -> None:
        """Fingerprint the messages that go whole, by which their branches are known."""
        plan = self.plan
        for chat in batch:
            keys = None if chat[0].conversation_id in plan.conversations else added[plan.root(chat[0].conversation_id)]
            places = {at for at, each in enumerate(chat) if keys is None or each.key in keys}
            if keys is not None:
                plan.take_messages(chat, places)
            self.copies.fingerprints |= self._message_prints(chat, places)
            # An import has too many sentences to keep, and the fingerprints of its messages do the same work.
            for said in (each for each in chat if each.author == Author.PERSON and not plan.task):
                plan.prints.update(digest(self.key, s) for s in _parts(said.text) if len(tokens(s)) >= OWN_SENTENCE)

    def read(self, batch: list[list[Said]]) -> None:
        plan = self.plan
        for chat in batch:
            self._branch(chat)
            home = plan.root(chat[0].conversation_id)
            found = [(said, self.quotes.get(said.id, []) + self.named.find(said.text)) for said in chat]
            # A branch can have the quote without being evidence, and its replies take the fact up all the same.
            stated = (said.text[a:b] for said, must in found if said.author == Author.PERSON for a, b in must)
            if echoes := {echo for each in stated for echo in self.stating.get("".join(words(each)), ())}:
                self.echoes.setdefault(home, set()).update(echoes)
            for said, must in found:
                if must or said.id in plan.whole or home in self.echoes:
                    self.found.append((said, must))
                for (word,) in self.telling.topics_in(said.text) if self.telling else ():
                    self.users.setdefault(word, set()).add(said.conversation_id)

    def _branch(self, chat: list[Said]) -> None:
        """Take the messages that a conversation shares with one that goes, unless another import brought them."""
        plan, heading = self.plan, self.plan.headings[chat[0].conversation_id]
        places = self.copies.copies((heading.source, heading.key), heading.title, chat)
        # The title goes with the first message, even if nothing else is left of that.
        titled = heading.title != FORGOTTEN and heading.id not in plan.titles
        places = {
            at for at in places if chat[at].id not in plan.whole and (tokens(chat[at].text) or (titled and not at))
        }
        if not places:
            return
        plan.branches.add(plan.root(heading.id))
        if plan.task:
            # The first opening stays, as it only says that the others are worth working out.
            self.kept |= self._message_prints(chat, places) - {*fingerprints.openings(self.key, chat[:1])}
        else:
            plan.take_messages(chat, places)
            plan.prints |= self._message_prints(chat, places)

    def _mark(self, said: Said, must: list[Span]) -> Mark:
        text, echoes = said.text, self.echoes.get(self.plan.root(said.conversation_id), ())
        if said.id in self.plan.whole:
            return Mark(said, must)
        parts = sentences(text) if echoes else ()
        should = [(at + a, at + b) for at, end in parts for echo in echoes for a, b in echo.cuts(text[at:end])]
        # A topic takes whole sentences, whatever they go on to ask.
        facts = (each for each in around(text, must if echoes else ()) if not self.topic.find(text[each[0] : each[1]]))
        errands = (errand(text, each, lambda rest: any(e.touches(rest) for e in echoes)) for each in facts)
        return Mark(said, must, should, list(filter(None, errands)))

    def conclude(self) -> None:
        plan = self.plan
        common = {word for word, users in self.users.items() if len(users) > max(OFTEN, len(plan.headings) / 50)}
        barred: dict[int, set[str]] = {}
        for home, echoes in self.echoes.items():
            for echo in echoes:
                echo.discount(common)
            barred[home] = {word for echo in echoes for word in echo.telling}
            plan.telling |= barred[home]
        plan.settle(marks := [self._mark(*each) for each in self.found])
        errands = (each.said.text[a:b] for each in marks for a, b in each.errands if not overlaps((a, b), each.must))
        plan.prints.update(fingerprints.errand_fingerprint(self.key, each) for each in errands)
        for heading in (each for each in plan.headings.values() if each.id not in plan.conversations):
            # The title of a note to the bot is the bot's own, so it echoes nothing.
            echoes = self.echoes.get(plan.root(heading.id), set()) if heading.source != "hearthkeep" else set()
            echoed = any(each.heard_in(heading.title) or each.opens(heading.title) for each in echoes)
            if echoed or self.named.find(heading.title):
                plan.titles.add(heading.id)
        self._fingerprint()
        self._bar_words(barred)

    def _bar_words(self, barred: dict[int, set[str]]) -> None:
        """Fingerprint the words, to keep them out of a later export's continuations, branches and file names."""
        plan = self.plan
        topical = {word for topic in self.named.topics if len(topic) == 1 for word in forms(topic[0])}
        for each in plan.touched:
            barred.setdefault(plan.root(each), set()).update(topical)
        scopes: list[tuple[Scope, set[str]]] = [(FILE_NAMES, topical | plan.telling)]
        scopes += [((plan.headings[home].source, plan.headings[home].key), found) for home, found in barred.items()]
        for said in (each.said for each in plan.cuts.values() if each.said.author == Author.PERSON):
            # A branch that has any of the forgotten sentences has the first.
            if first := next((each for each in _parts(said.text) if digest(self.key, each) in plan.prints), None):
                scopes.append((branches(first), barred.pop(plan.root(said.conversation_id), set())))
        for scope, found in scopes:
            plan.prints.update(echo_fingerprint(self.key, *scope, word) for word in ("", *found) if found)

    def _fingerprint(self) -> None:
        plan, key = self.plan, self.key
        gone = [plan.headings[each] for each in plan.conversations]
        plan.prints.update(fingerprints.conversation_fingerprint(key, each.source, each.key) for each in gone)
        plan.prints |= self.copies.fingerprints - self.kept
        plan.prints.update(digest(key, each) for each in self.wordings)
        # The title of a conversation that goes only in part, or of its branch, is known by its first message.
        titles = {at: plan.headings[at].title for at in plan.titles}
        opened = {plan.cuts[each].said.conversation_id for each in plan.whole}
        texts = [form for at in titles.keys() - opened for form in (titles[at], fingerprints.unbranched(titles[at]))]
        # "Thanks a lot" must not vanish from every later import because a message that has it goes whole.
        for each in (each for at, each in plan.cuts.items() if at not in plan.whole):
            texts += _parts(each.said.text, each.spans)
        for memory in (plan.known[each] for each in plan.memories):
            # One that goes only for want of its quote may be learnt again from other words.
            if not self.named or self.named.find(memory.text):
                plan.prints.add(digest(key, memory.text))
            if memory.id in plan.asked or not is_unstated(memory):
                texts += [each.quote for each in memory.evidence]
        # A short sentence inside a longer quote, such as "Thanks.", is barred only if it gives something away.
        for part in {part for text in set(texts) for part in (text, *_parts(text))}:
            if len(found := tokens(part)) > 2 or found & plan.telling or self.named.find(part):
                plan.prints.add(digest(key, part))
        # What the person keeps must outlast the next merge, which goes by these fingerprints.
        for memory in (each for each in plan.known.values() if (gone or plan.whole) and each.id not in plan.memories):
            for quote in memory.evidence:
                if quote.conversation_id not in plan.conversations and quote.message_id not in plan.cuts:
                    plan.prints -= digests(key, quote.quote)
