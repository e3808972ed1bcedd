"""What a review says once the important memories are decided, and at its end."""

from collections.abc import Sequence

from skills.core.chat import Place
from skills.core.replies import Button, Item, Reply, cmd
from skills.memory import disclosure, portrait
from skills.memory.showing import veiled
from skills.text.strings import count
from store.database import SpaceTransaction
from store.records import Status

_PORTRAIT = 900  # Characters, which is about one screen of a phone.


async def halfway(
    space_tx: SpaceTransaction, place: Place, left: int, buttons: Sequence[Button]
) -> tuple[Reply, list[int]]:
    """The portrait so far, and the ids of the memories that it shows."""
    active = [each for each in await space_tx.memories.all([Status.ACTIVE], bare=True) if not each.project]
    drawn = portrait.core([each for each in active if not veiled(place, [each])], _PORTRAIT)
    items = tuple(
        Item(line.text, heading="" if index else heading)
        for heading, lines in drawn.sections().items()
        for index, line in enumerate(lines)
    )
    text = f"The other {left:,} are details, and can wait." + (" This is your portrait so far." if items else "")
    hidden = ", with health and money, which I leave out here" if veiled(place, active) else ""
    reply = Reply(
        text,
        "The important ones are done",
        items=items,
        note=f"{cmd('profile')} shows all of it{hidden}." if active else "",
        buttons=(*buttons, Button("Leave the rest for later", "put-off")) if buttons else (),
    )
    return reply, [memory.id for memory in drawn.memories]


async def closing(space_tx: SpaceTransaction) -> Reply:
    active = await space_tx.memories.all([Status.ACTIVE], bare=True)
    text = f"You have {count(len(active), 'memory')} in use."
    buttons = [Button("My portrait", "profile")] if active else []
    if left := await space_tx.memories.count_queue():
        text += f" Left for later: {left:,}. {cmd('review')} takes them up whenever you like."
        buttons.append(Button("Review", "review"))
    else:
        text += " Nothing else waits."
    reply = Reply(text, "That is all for now" if left else "Review finished", buttons=tuple(buttons), data=[])
    return await disclosure.with_question(space_tx, reply, active)
