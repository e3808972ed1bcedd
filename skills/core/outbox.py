"""Queueing messages, in the same transaction as the change that they report."""

import hashlib
import json
from collections.abc import Collection, Iterable
from dataclasses import asdict, replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from skills.core.app import App
from skills.core.chat import Place
from skills.core.replies import Button, Reply
from store.database import SpaceTransaction, Transaction
from store.records import Action, TaskStatus

CHAT_PLATFORMS = ("discord", "matrix")


@cache
def _codec() -> TypeAdapter[Reply]:
    return TypeAdapter(Reply)


def dump(reply: Reply) -> dict[str, Any]:
    dumped: dict[str, Any] = _codec().dump_python(reply, mode="json", exclude_defaults=True)
    return dumped


def load(body: dict[str, Any]) -> Reply:
    return _codec().validate_python(body)


def with_tokens(app: App, space_id: int, reply: Reply) -> tuple[Reply, list[Action]]:
    """Give each button its token, which only this space's owner can use once its action is stored."""
    actions = []

    def bound(button: Button) -> Button:
        arguments = to_jsonable_python(dict(button.arguments))
        meaning = json.dumps([space_id, button.command, arguments], sort_keys=True).encode()
        token = hashlib.blake2b(meaning, key=app.db.key, digest_size=12, person=b"button").hexdigest()
        actions.append(Action(token, space_id, button.command, arguments))
        return replace(button, token=token, arguments={})

    def each(buttons: Iterable[Button]) -> tuple[Button, ...]:
        return tuple(button if button.token else bound(button) for button in buttons)

    items = tuple(replace(item, buttons=each(item.buttons)) for item in reply.items)
    return replace(reply, items=items, buttons=each(reply.buttons)), actions


async def bind(app: App, space_tx: SpaceTransaction, reply: Reply) -> Reply:
    reply, actions = with_tokens(app, space_tx.space_id, reply)
    await space_tx.actions.add(actions)
    return reply


async def post(
    app: App,
    space_tx: SpaceTransaction,
    place: Place,
    reply: Reply,
    *,
    key: str | None = None,
    about: Iterable[int] = (),
    card: int | None = None,
    fallback: Place | None = None,
) -> None:
    """Queue a message, or an edit if one was already posted under `key`.

    `about` names the memories whose words it shows, so that forgetting can take it back. If it cannot be delivered,
    a note without its content goes to `fallback`.
    """
    body = dump(replace(await bind(app, space_tx, reply), data=None))
    if not (post_id := await space_tx.posts.rewrite(key, body) if key else None):
        otherwise = asdict(fallback) if fallback else None
        post_id = await space_tx.posts.add(asdict(place), body, key=key, card=card, fallback=otherwise)
    await space_tx.posts.add_subjects(post_id, about)


async def cut_off(tx: Transaction, profile_id: int, peers: Collection[str]) -> None:
    """Stop sending to accounts that have left the profile, and delete the messages that they were sent."""
    for space in await tx.profiles.spaces(profile_id):
        space_tx = tx.space(space.id)
        await space_tx.posts.withdraw(post.id for post in await space_tx.posts.all() if post.place["peer"] in peers)
        for task in await space_tx.tasks.all():
            if task.place and task.place["peer"] in peers:
                await space_tx.tasks.update(task.id, place=None)
                if task.lease:
                    # Its job still holds the old place, so it starts again from its last step.
                    await space_tx.tasks.update(task.id, status=TaskStatus.TODO)


async def home(space_tx: SpaceTransaction) -> Place | None:
    """Where this space's owner gets cards and reminders. None if they have no chat account."""
    profiles = space_tx.tx.profiles
    if not (profile := await profiles.owner(space_tx.space_id)):
        return None
    preferences = await profiles.preferences(profile.id)
    places = [Place(peer.partition(":")[0], peer) for peer in await profiles.aliases(profile.id)]
    places = [place for place in places if place.platform in CHAT_PLATFORMS]
    direct = min(places, key=lambda place: place.peer != preferences.get("home"), default=None)
    thread = preferences.get("card_thread")
    return Place(**thread) if direct and thread and thread["peer"] == direct.peer else direct
