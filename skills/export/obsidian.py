"""An Obsidian vault: the portrait, and linked notes for memories, people, projects and conversations."""

from collections.abc import Iterable, Iterator

from skills.export.contents import Holdings, Source, Topic, by_heading, topics_of
from skills.export.markdown import cited, noted, origin, portrayed
from skills.memory.portrait import HEADING, Line
from skills.memory.showing import limits
from skills.text.markup import address, escape, file_name, front_matter, mark, page, slug
from skills.text.strings import day
from store.records import Memory, Sensitivity


def _memory_path(memory: Memory) -> str:
    return f"Memories/{file_name(memory.text)} ({memory.id}).md"


def conversation_path(source: Source) -> str:
    return f"Conversations/{source.date} {file_name(source.conversation.title)} ({source.mark}).md".replace("/ ", "/")


def _topic_path(topic: Topic) -> str:
    name = file_name(topic.name)
    ending = "" if name == topic.name else f" ({mark(topic.name.casefold())})"
    return f"{'People' if topic.relation else 'Projects'}/{name}{ending}.md"


def _wiki(path: str, label: str) -> str:
    return f"[[{path.removesuffix('.md')}|{file_name(label)}]]"


def _listed(memories: Iterable[Memory]) -> str:
    return "\n".join(f"- {noted(each)} {_wiki(_memory_path(each), f'memory {each.id}')}" for each in memories)


def _sources(line: Line) -> str:
    return " ".join(_wiki(_memory_path(each), str(each.id)) for each in line.memories)


def _topic_links(topics: Iterable[Topic]) -> list[str]:
    return [_wiki(_topic_path(each), each.name) for each in topics]


def _memory(memory: Memory, holdings: Holdings, people: list[Topic], projects: list[Topic]) -> str:
    tags = ["hearthkeep/memory", f"kind/{memory.kind}"]
    tags += [f"project/{slug(each.name) or mark(each.name)}" for each in projects]
    if memory.sensitivity != Sensitivity.NONE:
        tags.append(f"sensitive/{memory.sensitivity}")
    quotes = []
    for evidence in memory.evidence:
        source = holdings.sources[evidence.conversation_id]
        quotes.append(f"- {cited(evidence, _wiki(conversation_path(source), source.conversation.title))}")
    about = _topic_links(people + projects)
    return page(
        front_matter(
            id=memory.id,
            kind=memory.kind,
            date=day(memory.said_at),
            confidence=round(memory.confidence, 2),
            project=memory.project,
            expires=day(memory.expires_at),
            ask_first=memory.ask_first,
            inferred=memory.inferred,
            pinned=memory.pinned,
            tags=tags,
        ),
        escape(memory.text),
        f"Limits: {escape(limits(memory))}" if limits(memory) else "",
        f"About: {', '.join(about)}" if about else "",
        "## Evidence",
        "\n".join(quotes),
    )


def _conversation(source: Source) -> str:
    conversation = source.conversation
    head = front_matter(
        source=conversation.source,
        conversation=conversation.key,
        date=source.date,
        url=address(conversation.url),
        tags=["hearthkeep/conversation"],
    )
    memories = _listed({memory.id: memory for memory, _ in source.quotes}.values())
    return page(head, f"# {escape(conversation.title)}", origin(source), "## Memories" if memories else "", memories)


def pages(holdings: Holdings) -> Iterator[tuple[str, str]]:
    people, projects = topics_of(holdings.people), topics_of(holdings.projects)
    for memory in holdings.memories:
        yield _memory_path(memory), _memory(memory, holdings, people[memory.id], projects[memory.id])
    for topic in holdings.people + holdings.projects:
        head = front_matter(relation=topic.relation, tags=[f"hearthkeep/{'person' if topic.relation else 'project'}"])
        yield _topic_path(topic), page(head, f"# {escape(topic.name)}", _listed(topic.memories))
    for source in holdings.sources.values():
        yield conversation_path(source), _conversation(source)
    drawn = portrayed(holdings.portrait().lines, _sources)
    yield "Portrait.md", page(front_matter(tags=["hearthkeep/portrait"]), "# Portrait", HEADING, *drawn)
    sections = {heading: _listed(memories) for heading, memories in by_heading(holdings.memories).items()}
    for heading, topics in (("People and pets", holdings.people), ("Projects", holdings.projects)):
        sections[heading] = "\n".join(f"- {each}" for each in _topic_links(topics))
    parts = (f"## {heading}\n\n{lines}" for heading, lines in sections.items() if lines)
    yield "Hearthkeep.md", page(front_matter(tags=["hearthkeep/index"]), "# Memories", "In short: [[Portrait]]", *parts)
