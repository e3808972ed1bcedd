"""How a diff is shown: its counts, and its lines with their evidence and buttons."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from skills.core.chat import Place
from skills.core.replies import Button, Item, Reply, cmd
from skills.dream.inputs import cited, restored
from skills.dream.lines import PARTS, Part, holds, memories_of
from skills.memory.cards import first_quotes
from skills.memory.showing import edit_button, last_said, quote, veiled
from skills.text.redline import redline
from skills.text.strings import count, day
from store.database import SpaceTransaction
from store.dreams import Proposal
from store.records import Memory

PAGE = 5
_COUNTED = {
    "merge": "merge",
    "supersede": "supersession",
    "expire": "expiry",
    "shorten": "shorter wording",
    "restore": "fuller wording",
}


def counts(lines: Sequence[Proposal]) -> dict[str, int]:
    tally = Counter(_COUNTED.get(each.action, "promotion") for each in lines)
    return {noun: tally[noun] for noun in (*_COUNTED.values(), "promotion")}


def counted(lines: Sequence[Proposal], *, zeros: bool = False) -> str:
    return ", ".join(count(number, noun) for noun, number in counts(lines).items() if number or zeros)


def part_buttons(lines: Sequence[Proposal], space: str | None = None) -> tuple[Button, ...]:
    """A button for each part of the diff that has lines."""
    numbers = {part: sum(each.action in actions for each in lines) for part, actions in PARTS.items()}
    where = {"space": space} if space else {}
    return tuple(
        Button(f"{part.capitalize()} ({number:,})", "tidy show", {"part": part} | where)
        for part, number in numbers.items()
        if number
    )


def noticed(found: Sequence[Memory]) -> str:
    return f"I noticed {count(len(found), 'pattern')} in your history, for you to {cmd('review')}." if found else ""


def patterns(found: Sequence[Memory]) -> Reply:
    """What a dream has inferred."""
    items = []
    for memory in found:
        this = {"ids": [memory.id]}
        buttons = (
            Button("Approve", "approve", this, "yes"),
            Button("Reject", "reject", this, "no"),
            edit_button(memory),
        )
        items.append(Item(memory.text, f"#{memory.id} · {memory.reason}", first_quotes(memory), buttons))
    return Reply("Agents get none of these until you approve it.", "Patterns", items=tuple(items))


def _wording(line: Proposal, memories: list[Memory]) -> str:
    this, other = memories[0], memories[-1]
    pair = f"[-#{this.id} {this.text}-]\nStays: #{other.id} {other.text}"
    ended = f"It sounded temporary, and you last said it on {day(last_said(this))}"
    ended = f"Its date, {day(this.expires_at)}, has passed" if this.expires_at else ended
    return {
        "merge": f"Merge a repeat:\n{pair}",
        "supersede": f"You later said otherwise:\n{pair}",
        "expire": f"{ended}:\n[-#{this.id} {this.text}-]",
        "shorten": f"Shorten #{this.id}:\n{redline(this.text, line.text or this.text)}",
        "restore": f"Restore what a merge hid in #{this.id}:\n{redline(this.text, restored(line, memories))}",
        "keep": f"Keep, as you said it more than once:\n#{this.id} {this.text}",
        "widen": f"Let it hold outside its project, as you also said it elsewhere:\n#{this.id} {this.text}",
        "load": f"Always give it to your agent, as it keeps coming up:\n#{this.id} {this.text}",
    }[line.action]


def _json(line: Proposal, memories: list[Memory], state: str) -> dict[str, Any]:
    evidence = [
        {"quote": e.quote, "conversation": e.conversation, "date": day(e.said_at)} for e in cited(line, memories)
    ]
    named = {"line": line.id, "action": line.action, "memory": line.memory_id, "stays": line.other_id}
    new_text = restored(line, memories) or line.text
    return named | {"text": memories[0].text, "new_text": new_text, "state": state, "evidence": evidence}


async def page(
    space_tx: SpaceTransaction, key: bytes, part: Part, place: Place | None, shown: Sequence[int] = (), after: int = 0
) -> Reply:
    """A page of a diff: the open lines after a given one, or again those that were `shown`.

    With no place, it has all of them and hides nothing sensitive.
    """
    lines = [
        each
        for each in await space_tx.proposals.all("open", "applied", "skipped", "undone")
        if each.action in PARTS[part]
    ]
    loaded = {each.id: await memories_of(space_tx, each) for each in lines if each.state == "open" or each.id in shown}
    waiting = [each for each in lines if each.state == "open" and holds(key, each, loaded[each.id])]
    here = [each for each in lines if each.id in shown and loaded[each.id]]
    here = here or ([each for each in waiting if each.id > after] or waiting)[: PAGE if place else None]
    if not here:
        return Reply(f"No {part} waits for you. {cmd('dream')} looks again.", data=[])
    again = {"part": part, "shown": [each.id for each in here]}
    items, data = [], []
    for line in here:
        memories, this = loaded[line.id], again | {"lines": [line.id]}
        state = "out of date" if line.state == "open" and line not in waiting else line.state
        buttons = {
            "open": (
                Button("Apply", "tidy press", this | {"act": "apply"}, "yes"),
                Button("Skip", "tidy press", this | {"act": "skip"}, "no"),
            ),
            "applied": (Button("Undo", "tidy press", this | {"act": "undo"}),),
        }.get(state, ())
        quotes = tuple(map(quote, cited(line, memories)))
        items.append(Item(_wording(line, memories), f"line {line.id} · {state}", quotes, buttons))
        data.append(_json(line, memories, state))
    # The button holds these lines, so that it cannot apply those of a later dream.
    everything = again | {"lines": [each.id for each in waiting], "act": "apply"}
    buttons = (Button(f"Apply all {len(waiting):,}", "tidy press", everything, "yes"),) if waiting else ()
    if any(each not in here for each in waiting):
        buttons += (Button("Next", "tidy press", {"part": part, "after": here[-1].id}),)
    return Reply(
        "" if place else f"{cmd(f'tidy apply {part}')} applies them all, and {cmd('tidy apply LINE')} one.",
        f"{part.capitalize()}: {count(len(waiting), 'line')} to decide",
        items=tuple(items),
        buttons=buttons,
        ephemeral=place is not None and veiled(place, [each for line in here for each in loaded[line.id]]),
        data=data,
    )
