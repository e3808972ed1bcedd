"""Plain Markdown: the portrait, one file of memories, and on request a file for each conversation."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from skills.export.contents import Holdings, Source, by_heading
from skills.memory.disclosure import line
from skills.memory.portrait import HEADING, Line
from skills.text.markup import escape, fenced, link, page, slug
from skills.text.strings import day
from store.records import Author, Conversation, Evidence, Memory

_SPEAKERS = {Author.PERSON: "You", Author.PASTED: "Pasted", Author.ASSISTANT: "Assistant"}
_WHO = {Author.PERSON: "", Author.PASTED: "pasted text", Author.ASSISTANT: "the assistant's words"}


def noted(memory: Memory) -> str:
    """The words, with their date and the limits that travel with them."""
    return escape(line(memory))


def portrayed(lines: Sequence[Line], sources: Callable[[Line], str] = lambda line: "") -> list[str]:
    """The portrait's sections. `sources` gives the Markdown that leads from a line back to its memories."""
    return [
        f"## {section}\n\n" + "\n".join(f"- {escape(each.text)} {sources(each)}".rstrip() for each in found)
        for section, found in groupby(lines, lambda each: each.section)
    ]


def numbers(line: Line) -> str:
    return f"({'memories' if line.ids[1:] else 'memory'} {', '.join(map(str, line.ids))})"


def cited(evidence: Evidence, where: str) -> str:
    about = ", ".join(filter(None, (_WHO[evidence.author], day(evidence.said_at), where)))
    return f"“{escape(evidence.quote)}” ({about})" if evidence.quote else f"From {about}"


def transcript(conversation: Conversation) -> str:
    """A conversation as Markdown.

    Each message is fenced, so that none can pose as another speaker or load a picture from outside.
    """
    return "\n" + page(
        *(f"## {_SPEAKERS[each.author]}\n\n{fenced(each.text, 'text')}" for each in conversation.messages)
    )


def conversation_path(source: Source) -> str:
    name = "-".join(filter(None, (source.date, slug(source.conversation.title), source.mark)))
    return f"conversations/{name}.md"


def origin(source: Source) -> str:
    conversation = source.conversation
    return "From " + ", ".join(filter(None, (link(escape(conversation.source), conversation.url), source.date))) + "."


def pages(holdings: Holdings) -> Iterator[tuple[str, str]]:
    def entry(memory: Memory) -> Iterator[str]:
        yield f"- {noted(memory)} (memory {memory.id})"
        for evidence in memory.evidence:
            source = holdings.sources[evidence.conversation_id]
            title = escape(source.conversation.title)
            where = f"[{title}]({conversation_path(source)})" if holdings.whole else link(title, evidence.url)
            yield f"  - {cited(evidence, where)}"

    sections = (
        f"## {heading}\n\n" + "\n".join(each for memory in memories for each in entry(memory))
        for heading, memories in by_heading(holdings.memories).items()
    )
    yield "portrait.md", page("# Portrait", HEADING, *portrayed(holdings.portrait().lines, numbers))
    yield "memories.md", page("# Memories", *sections)
    for source in holdings.sources.values() if holdings.whole else ():
        yield conversation_path(source), page(f"# {escape(source.conversation.title)}", origin(source))
