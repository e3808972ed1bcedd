"""Saying what Hermes gets, what it does not, and where that is instead."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skills.agents.hermes.fitting import Sheet, length
from skills.agents.hermes.sync import Outcome
from skills.core.context import Context
from skills.core.paging import PAGE, Page
from skills.core.ports.hermes import NAME
from skills.core.replies import Button, Item, Reply, cmd
from skills.memory.showing import edit_button, veiled
from skills.text.strings import count, shorten
from store.records import Memory

NO_ROOM = "It stays in Hearthkeep, where an agent can recall it."


def _use(sheet: Sheet) -> str:
    own = f", and {count(length(sheet.theirs), 'character')} of Hermes's own" if sheet.theirs else ""
    return f"{sheet.used:,} of {sheet.cap:,} characters. {count(len(sheet.memories), 'memory')}{own}."


def facts(outcome: Outcome) -> tuple[tuple[str, str], ...]:
    """The lines of the report, which hold counts only."""
    fit = outcome.fit
    pinned = sum(each.pinned for each in fit.no_room)
    lines = {name: _use(sheet) for name, sheet in fit.sheets.items()}
    counted = {
        "Skills": (len(outcome.skills), ""),
        "Moved to MEMORY.md": (len(fit.spilled), ", as USER.md is full"),
        "Did not fit": (
            len(fit.no_room),
            (f", {pinned:,} of them pinned" if pinned else "")
            + ". They stay in Hearthkeep, where Hermes can recall them through MCP or the plugin",
        ),
        "Project notes": (len(fit.looked_up), ", which Hermes recalls when it needs them"),
        "Contact details": (len(fit.on_request), f", which go only when asked for. {cmd('pin')} puts one in"),
        "Over by now": (len(fit.over), ""),
        "Hermes would block": (len(fit.blocked), f". Its scanner mistakes them for attacks. {cmd('edit')} rewords one"),
        "Removed by Hermes": (len(fit.declined), f". {cmd('pin')} puts one back"),
        "Hermes already has": (len(fit.known), ""),
    }
    lines |= {label: f"{number:,}{more}." for label, (number, more) in counted.items() if number}
    return tuple(lines.items())


def _absent(outcome: Outcome) -> Iterator[tuple[Memory, str, Button]]:
    def pin(memory: Memory) -> Button:
        label = "Unpin" if memory.pinned else "Pin"
        return Button(label, label.lower(), {"ids": [memory.id]})

    fit = outcome.fit
    yield from ((each, f"Hermes's scanner would block {why}", edit_button(each)) for each, why in fit.blocked)
    yield from ((each, "did not fit" + (", though pinned" if each.pinned else ""), pin(each)) for each in fit.no_room)
    yield from ((each, "Hermes removed or reworded it", pin(each)) for each in fit.declined)


def data(outcome: Outcome, home: Path | None) -> dict[str, Any]:
    def brief(memory: Memory) -> dict[str, Any]:
        return {"id": memory.id, "text": memory.text, "pinned": memory.pinned}

    fit = outcome.fit
    files = {
        name: {"used": sheet.used, "cap": sheet.cap, "hermes_own": length(sheet.theirs)}
        | {"memories": [each.id for each in sheet.memories]}
        for name, sheet in fit.sheets.items()
    }
    paths = [
        *(Path("memories", name) for name in files),
        *(Path("skills", NAME, s, "SKILL.md") for s in outcome.skills),
    ]
    return {
        "paths": [str(home / each) for each in paths] if home else [],
        "files": files,
        "skills": list(outcome.skills),
        "did_not_fit": [brief(each) | {"where": NO_ROOM} for each in fit.no_room],
        "blocked": [brief(each) | {"because": why} for each, why in fit.blocked],
        "removed_by_hermes": [each.id for each in fit.declined],
        "left_to_recall": [each.id for each in fit.looked_up + fit.on_request],
        "over": [each.id for each in fit.over],
        "already_there": [each.id for each in fit.known],
        "moved_to_memory_md": [each.id for each in fit.spilled],
        "held_back": [each.id for each in outcome.leaving.withheld],
    }


def page_of(ctx: Context, outcome: Outcome, asked: int | None) -> Page:
    """A page of the memories that are left out."""
    return Page.of(ctx, asked, len(list(_absent(outcome))))


def reply(
    ctx: Context, outcome: Outcome, home: Path | None, title: str, *sentences: str, page: Page | None = None
) -> Reply:
    absent = list(_absent(outcome))
    shown = page.cut(absent) if page else absent[:PAGE]
    said = [*sentences, outcome.leaving.remark]
    if outcome.fit.no_room:
        said.append(f"{cmd('pin ID')} gives a memory first place.")
    if not page and len(absent) > PAGE:
        said.append(f"{cmd('budget')} lists all {len(absent):,} that are left out.")
    return Reply(
        "\n".join(filter(None, said)),
        title,
        facts=facts(outcome),
        items=tuple(Item(shorten(each.text, 200), f"#{each.id} · {why}", buttons=(b,)) for each, why, b in shown),
        ephemeral=veiled(ctx.caller.place, [each for each, _, _ in shown]),
        data=data(outcome, home),
    )
