"""GBrain pages: for the person, the people they speak of and their projects, each with facts and a timeline."""

import re
from collections.abc import Iterable, Iterator, Sequence

from skills.export.contents import Holdings, Topic, topics_of
from skills.export.markdown import noted, numbers, portrayed
from skills.memory.portrait import Line
from skills.memory.showing import limits
from skills.text.markup import address, escape, front_matter, link, mark, page, slug
from skills.text.strings import day
from store.records import Kind, Memory

ME = "people/me"
_COLUMNS = "# claim kind confidence visibility notability valid_from valid_until source context"
_KINDS = {
    Kind.PREFERENCE: "preference",
    Kind.INSTRUCTION: "preference",
    Kind.DECISION: "commitment",
    Kind.TEMPORARY: "event",
}
# GBrain finds its tables by these words, wherever they stand.
_FENCE = re.compile(r"(?i)(?<=gbrain):(?=\w+:(?:begin|end))")


def _inert(text: str) -> str:
    return _FENCE.sub("&#58;", text)


def _slug(topic: Topic) -> str:
    name = slug(topic.name)
    if name != topic.name.casefold().replace(" ", "-") or "-" in topic.name or name == "me":
        name = f"{name}-{mark(topic.name.casefold())}".lstrip("-")
    return f"{'people' if topic.relation else 'projects'}/{name}"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _fact(memory: Memory) -> str:
    first = memory.evidence[0] if memory.evidence else None
    source = (address(first.url) or escape(first.source)) if first else ""
    notability = "high" if memory.pinned or memory.high_impact else "medium"
    # The memory's id is the row's number, as GBrain asks that a number never be used again.
    claim = (str(memory.id), escape(memory.text), _KINDS.get(memory.kind, "fact"), f"{memory.confidence:.2f}")
    dates = (day(memory.said_at) or "", day(memory.expires_at) or "")
    return _inert(_row((*claim, "private", notability, *dates, source, escape(limits(memory)))))


def _facts(memories: Sequence[Memory]) -> str:
    columns = _COLUMNS.split()
    rows = [_row(columns), _row("---" for _ in columns), *map(_fact, memories)]
    return "\n".join(["## Facts", "", "<!--- gbrain:facts:begin -->", *rows, "<!--- gbrain:facts:end -->"])


def _timeline(memories: Sequence[Memory], holdings: Holdings) -> str:
    lines = []
    for memory in memories:
        for evidence in (each for each in memory.evidence if each.said_at):
            title = link(escape(holdings.sources[evidence.conversation_id].conversation.title), evidence.url)
            source = slug(evidence.source) or "chat"
            lines.append(f"- **{day(evidence.said_at)}** | {source} — {escape(memory.text)} ({title})")
    return _inert("\n".join(sorted(set(lines))))


def pages(holdings: Holdings) -> Iterator[tuple[str, str]]:
    topics = holdings.people + holdings.projects
    about = topics_of(topics)
    # Each fact stands in one table, so that GBrain counts it once: its project's, or else the person's own.
    homes = {each.name.casefold(): _slug(each) for each in holdings.projects}

    def summary(name: str, memories: Iterable[Memory]) -> str:
        lines = (
            " ".join([f"- {noted(each)}", *(f"[[{_slug(t)}]]" for t in about[each.id] if _slug(t) != name)])
            for each in memories
        )
        return _inert("\n".join(lines))

    def whole(name: str, sort: str, title: str, parts: Iterable[str], memories: list[Memory]) -> tuple[str, str]:
        facts = [each for each in memories if homes.get((each.project or "").casefold(), ME) == name]
        return f"{name}.md", page(
            front_matter(type=sort, title=title, tags=["hearthkeep"]),
            *parts,
            _facts(facts) if facts else "",
            "<!-- timeline -->",
            _timeline(memories, holdings),
        )

    mine = [each for each in holdings.memories if not each.project]

    def sources(line: Line) -> str:
        """A memory's number is that of its row in the facts."""
        others = dict.fromkeys(_slug(topic) for key in line.ids for topic in about[key])
        return " ".join([numbers(line), *(f"[[{each}]]" for each in others)])

    sections = [_inert(each) for each in portrayed(holdings.portrait().lines, sources)]
    yield whole(ME, "person", "Me", sections, mine)
    for topic in topics:
        sort, tie = ("person", f"{topic.relation.capitalize()} of") if topic.relation else ("project", "A project of")
        parts = [f"{tie} [[{ME}]].", summary(_slug(topic), topic.memories)]
        yield whole(_slug(topic), sort, topic.name, parts, topic.memories)
