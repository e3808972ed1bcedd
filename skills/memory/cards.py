"""Cards: one private message for each memory that waits. A few are out at a time, most valuable first."""

from collections.abc import Iterable, Sequence

from skills.core import outbox
from skills.core.app import App
from skills.core.chat import Place
from skills.core.replies import Button, Item, Quote, Reply
from skills.memory.showing import edit_button, last_said, limits, note, quote, veiled
from store.database import SpaceTransaction
from store.records import Memory, Status

_DECIDED = {Status.ACTIVE: "Kept", Status.REJECTED: "Rejected"}


def is_newest(memory: Memory, rivals: Iterable[Memory]) -> bool:
    return all((last_said(memory) or 0, memory.id) > (last_said(each) or 0, each.id) for each in rivals)


def approve_button(memory: Memory) -> Button:
    if memory.grants_power:
        return Button("Approve", "limit", {"id": memory.id, "card": True}, "yes", opens_form=True)
    return Button("Approve", "approve", {"ids": [memory.id], "card": True}, "yes")


def old_and_new(memory: Memory, rivals: Sequence[Memory]) -> tuple[list[Memory], list[Memory]]:
    """The two sides of a conflict, by the day each was last said. Nothing old is later than anything new."""
    ordered = sorted([memory, *rivals], key=lambda each: (last_said(each) or 0, each.id))
    first_new = ordered.index(memory) or 1
    return ordered[:first_new], ordered[first_new:]


def sides(memory: Memory, rivals: Sequence[Memory]) -> list[tuple[str, Memory]]:
    old, new = old_and_new(memory, rivals)
    return [("Old", each) for each in old] + [("New", each) for each in new]


def first_quotes(memory: Memory) -> tuple[Quote, ...]:
    """Where the person took up the assistant's words, those come first."""
    first, offers = memory.evidence[:1], memory.evidence[1:2]
    if offers and offers[0].author is not first[0].author and offers[0].conversation_id == first[0].conversation_id:
        return tuple(map(quote, offers + first))
    return tuple(map(quote, first))


def draw(memory: Memory, rivals: Sequence[Memory], *, veil: bool = False) -> Reply:
    if memory.status != Status.PENDING:
        title = f"{_DECIDED.get(memory.status, memory.status.capitalize())}: memory {memory.id}"
        undo = (Button("Undo", "undo", {"ids": [memory.id], "card": True}),)
        if veil:
            return Reply(f"A sensitive memory ({memory.kind}).", title, buttons=(_show(memory), *undo))
        return Reply(f"{memory.text}\n{limits(memory)}".strip(), title, buttons=undo)
    if veil:
        text = f"A sensitive memory ({memory.kind}) waits. Show displays it for you alone, and it is not kept here."
        return Reply(text, f"Memory {memory.id}", buttons=(_show(memory),))
    return _conflict(memory, rivals) if rivals else _waiting(memory)


def _show(memory: Memory) -> Button:
    return Button("Show", "show", {"id": memory.id})


def _waiting(memory: Memory) -> Reply:
    facts = {"Kind": memory.kind.value, "Goes to": memory.destination.value, "Limits": limits(memory)}
    facts |= {"Why it waits": memory.reason}
    reject = Button("Reject", "reject", {"ids": [memory.id], "card": True}, "no")
    return Reply(
        memory.text,
        f"Keep this? Memory {memory.id}",
        quotes=first_quotes(memory),
        facts=tuple((label, value) for label, value in facts.items() if value),
        buttons=(approve_button(memory), reject, edit_button(memory)),
    )


def _conflict(memory: Memory, rivals: Sequence[Memory]) -> Reply:
    this = {"id": memory.id, "card": True}
    return Reply(
        "These disagree. The one that you do not keep stays in your history, with its dates.",
        f"Which is true now? Memory {memory.id}",
        facts=(("Goes to", memory.destination.value),),
        items=tuple(Item(f"{age}: {each.text}", note(each), first_quotes(each)) for age, each in sides(memory, rivals)),
        buttons=(
            Button("Keep new", "keep", this | {"which": "new"}, "yes"),
            Button("Keep old", "keep", this | {"which": "old"}, "no"),
            Button("Keep both", "keep", this | {"which": "both"}),
            Button("Reject", "reject", {"ids": [memory.id], "card": True}),
            edit_button(memory),
        ),
    )


async def card(space_tx: SpaceTransaction, memory: Memory, place: Place | None) -> Reply:
    """The memory's card as it may be kept at `place`. With None, nothing is veiled."""
    rivals = await space_tx.memories.some(memory.conflicts_with)
    return draw(memory, rivals, veil=place is not None and veiled(place, [memory, *rivals]))


async def _post(app: App, space_tx: SpaceTransaction, memory: Memory, place: Place) -> None:
    reply = await card(space_tx, memory, place)
    about = [memory.id, *memory.conflicts_with]
    await outbox.post(app, space_tx, place, reply, key=f"card:{memory.id}", card=memory.id, about=about)


async def refresh(app: App, space_tx: SpaceTransaction, memory_ids: Iterable[int]) -> None:
    """Redraw the cards that show these memories, so that one decided anywhere shows as decided everywhere."""
    places = {post.card: Place(**post.place) for post in await space_tx.posts.showing(memory_ids) if post.card}
    for memory in await space_tx.memories.some(places):
        await _post(app, space_tx, memory, places[memory.id])


async def deal(app: App, space_tx: SpaceTransaction) -> None:
    """Post cards until as many are out as the platform shows at once. Only a process that serves it does so."""
    if not app.platforms or not (place := await outbox.home(space_tx)) or place.platform not in app.platforms:
        return
    out = await space_tx.posts.open_cards()
    if astray := [post for post in out if post.place["peer"] != place.peer]:
        await space_tx.posts.withdraw(post.id for post in astray)
    held = [post.card for post in out if post.card and post not in astray]
    if (room := app.platforms[place.platform].cards_at_once - len(held)) > 0:
        shown = held + [rival for _, rival in await space_tx.memories.rivalries(held)]
        for memory in await space_tx.memories.queue(room, without=shown):
            await _post(app, space_tx, memory, place)
