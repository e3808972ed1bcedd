"""What may leave a space as readable files, with the people, projects and conversations that it links to."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field, replace

from skills.core.context import Context
from skills.memory.disclosure import Leaving, leaving, permission
from skills.memory.portrait import Portrait, Rewording, assemble, rewordings
from skills.recall.people import people
from skills.recall.profile import HEADINGS, projects
from skills.text.markup import mark
from skills.text.strings import day
from store.bound import chunks
from store.records import Conversation, Evidence, Form, Memory, Status

BATCH = 50
UNTITLED = "A conversation"


@dataclass
class Topic:
    """A person or a project."""

    name: str
    memories: list[Memory]
    relation: str = ""


@dataclass
class Source:
    conversation: Conversation  # Without its messages.
    quotes: list[tuple[Memory, Evidence]] = field(default_factory=list)

    @property
    def mark(self) -> str:
        return mark(self.conversation.source, self.conversation.key)

    @property
    def date(self) -> str:
        return day(self.conversation.started_at) or ""


@dataclass
class Holdings:
    leaving: Leaving
    people: list[Topic]
    projects: list[Topic]
    sources: dict[int, Source]
    whole: bool  # Whether conversations go in full.
    reworded: Sequence[Rewording] = ()

    @property
    def memories(self) -> list[Memory]:
        return self.leaving.memories

    def portrait(self) -> Portrait:
        return assemble(self.memories, reworded=self.reworded)


def by_heading(memories: Sequence[Memory]) -> dict[str, list[Memory]]:
    return {heading: found for kind, heading in HEADINGS.items() if (found := [m for m in memories if m.kind == kind])}


def topics_of(topics: Sequence[Topic]) -> dict[int, list[Topic]]:
    found = defaultdict(list)
    for topic in topics:
        for memory in topic.memories:
            found[memory.id].append(topic)
    return found


async def gather(ctx: Context, *, sensitive: bool, whole: bool) -> Holdings:
    async with ctx.read() as space_tx:
        going = await leaving(space_tx)
        if sensitive:
            going = Leaving(sorted(going.memories + going.withheld, key=lambda each: each.id), [])
        # Also those that wait or were rejected: most memories about health or money are held for review.
        every = [] if sensitive or whole else await space_tx.memories.all(Status)
        held = list(filter((await permission(space_tx)).guards, every))
        quoted = sorted({each.conversation_id for memory in going.memories for each in memory.evidence})
        conversations = await space_tx.conversations.get(quoted, brief=True)
        conversations += await space_tx.conversations.newest(brief=True) if whole else []
        reworded = await rewordings.load(space_tx)
    sources = {each.id: Source(each) for each in conversations}
    _blank_withheld(going, held, sources)
    for memory in going.memories:
        for evidence in memory.evidence:
            sources[evidence.conversation_id].quotes.append((memory, evidence))
    known = {memory.id: memory for memory in going.memories}
    persons = [
        Topic(each.name or f"My {each.relation}", [known[key] for key in each.memories], each.relation)
        for each in people(going.memories)
    ]
    works = [Topic(name, [known[key] for key in ids]) for name, ids in projects(going.memories).items()]
    return Holdings(going, _by_name(persons), _by_name(works), sources, whole, reworded)


def _by_name(topics: list[Topic]) -> list[Topic]:
    return sorted(topics, key=lambda each: each.name.casefold())


def _blank_withheld(going: Leaving, staying: Sequence[Memory], sources: dict[int, Source]) -> None:
    """Blank the quotes and titles that would give away a memory which is held back."""
    held = defaultdict(list)
    for evidence in (each for memory in staying for each in memory.evidence):
        held[evidence.message_id].append(evidence)
        if source := sources.get(evidence.conversation_id):
            source.conversation.title = UNTITLED
    for memory in going.memories:
        memory.evidence = [
            replace(each, quote="")
            if any(each.start < h.end and h.start < each.end for h in held[each.message_id])
            else each
            for each in memory.evidence
        ]


async def in_full(ctx: Context, ids: Sequence[int]) -> AsyncIterator[Conversation]:
    """Load conversations with their messages, a few at a time, so that a huge history is never all in memory."""
    for some in chunks(ids, BATCH):
        async with ctx.read() as space_tx:
            found = {each.id: each for each in await space_tx.conversations.get(some)}
        for key in filter(found.__contains__, some):
            yield found[key]


async def transcripts(ctx: Context, holdings: Holdings) -> AsyncIterator[Conversation]:
    """The conversations to export whole. Never summaries: they list memories that the person has not approved."""
    chats = [key for key, each in holdings.sources.items() if each.conversation.form != Form.SUMMARY]
    async for conversation in in_full(ctx, chats if holdings.whole else []):
        yield conversation
