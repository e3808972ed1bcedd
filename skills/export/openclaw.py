"""OpenClaw's workspace: two files that go into its prompts, and one that it searches for the rest."""

from collections.abc import Collection, Sequence

from skills.export.contents import Holdings, by_heading
from skills.export.markdown import noted
from skills.memory.disclosure import by_value, is_detail
from skills.text.markup import page
from store.records import Destination, Memory

USER, MEMORY, REST = "USER.md", "MEMORY.md", "memory/hearthkeep.md"
# Some versions cut a file at 12,000 UTF-16 units. This leaves room for the headings, and for the agent to learn.
ROOM = 10_000


def _page(title: str, memories: Sequence[Memory], ending: str = "") -> str:
    sections = (
        f"## {heading}\n\n" + "\n".join(f"- {noted(each)}" for each in found)
        for heading, found in by_heading(sorted(memories, key=lambda each: each.id)).items()
    )
    return page(f"# {title}", *sections, ending)


def pages(holdings: Holdings, taken: Collection[str]) -> tuple[list[tuple[str, str]], list[Memory]]:
    """The pages, and the memories that did not fit in the first two. `taken` names the files that are not ours."""
    chosen: dict[str, list[Memory]] = {USER: [], MEMORY: [], REST: []}
    room = {name: 0 if name in taken else ROOM for name in (USER, MEMORY)}
    notes = {each.id: each for each in holdings.memories if is_detail(each)}
    for memory in by_value([each for each in holdings.memories if each.id not in notes]):
        name = USER if memory.destination == Destination.USER_PROFILE and not memory.project else MEMORY
        if (length := len(f"- {noted(memory)}\n".encode("utf-16-le")) // 2) <= room[name]:
            room[name] -= length
            chosen[name].append(memory)
        else:
            chosen[REST].append(memory)
    searched = [*chosen[REST], *notes.values()]
    more = f"More is in {REST}." if searched else ""
    found = [
        (USER, _page("About the user, in their words", chosen[USER])),
        (MEMORY, _page("What the user has told their assistants", chosen[MEMORY], more)),
    ]
    rest = [(REST, _page("More that the user has told their assistants", searched))] if searched else []
    return found + rest, chosen[REST]
