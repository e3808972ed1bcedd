"""OpenClaw's workspace: the portrait in the two files that go into its prompts, and every memory in one it searches."""

from collections.abc import Collection, Sequence

from skills.export.contents import Holdings, by_heading
from skills.export.markdown import noted, portrayed
from skills.memory import portrait
from skills.memory.portrait import Line, outline
from skills.text.markup import page
from skills.text.portraits import POINTER
from store.records import Memory

USER, MEMORY, REST = "USER.md", "MEMORY.md", "memory/hearthkeep.md"
ROOM = portrait.BUDGET


def _page(title: str, lines: Sequence[Line], ending: str = "") -> str:
    return page(f"# {title}", portrait.HEADING if lines else "", *portrayed(lines), ending)


def pages(holdings: Holdings, taken: Collection[str]) -> tuple[list[tuple[str, str]], list[Memory]]:
    """The pages, and the memories that did not fit in the first two. `taken` names the files that are not ours."""
    free = [name for name in (USER, MEMORY) if name not in taken]
    made = portrait.assemble(holdings.memories, ROOM if free else 0, reworded=holdings.reworded)
    chosen: dict[str, list[Line]] = {USER: [], MEMORY: []}
    for line in made.lines:
        chosen[free[-1] if line.section in (outline.PROJECTS, outline.TOOLS) else free[0]].append(line)
    sections = (
        f"## {heading}\n\n" + "\n".join(f"- {noted(each)}" for each in found)
        for heading, found in by_heading(holdings.memories).items()
    )
    more = POINTER if holdings.memories else ""
    found = [(USER, _page("About the user", chosen[USER])), (MEMORY, _page("Notes on the user", chosen[MEMORY], more))]
    rest = [(REST, page("# What the user has told their assistants, in their words", *sections))] if more else []
    return found + rest, made.left_out
