"""What the bot remembers about its own messages, so that they can be answered after a restart. Never their text."""

import asyncio
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from adapters.choices import NO, PENCIL, YES, Choice, asks_yes_or_no, choices, plain
from skills.core.chat import Notebook
from skills.core.replies import Reply

SECONDS_TO_CLOSE = 5.0


class Question(BaseModel):
    """A form that was asked as a message, or what the bot asked back about a reply to a card."""

    token: str
    inputs: list[str]
    from_a_list: list[str] = []  # The inputs that take one of a few words.
    about: str | None  # The message that the answer may replace.
    unclear: str | None = None  # That reply. The button with `token` makes its words the new text.


class Post(BaseModel):
    room: str
    event: str
    user: str  # Whom it was for.
    thread: str | None = None
    looks: str = ""  # A keyed hash of what it shows.
    buttons: list[Choice] = []
    items: list[list[Choice]] = []
    words: list[str] = []  # The labels that its items had when it was drawn.
    question: Question | None = None
    asks: bool = False  # Nothing is done until it is answered.
    offered: list[str] = []  # Every reaction that has meant something here. Old ones stay visible.
    seeded: list[str] = []  # The reactions that the bot has put there itself.
    pressed: list[str] = []  # The reactions that its owner has used, and cannot add a second time.
    files: list[str] = []  # The events that carry its files.
    moved_to: str | None = None  # The message that took over from this one.
    ephemeral: bool = False  # It is deleted once it has been answered.
    removed: bool = False

    @property
    def is_card(self) -> bool:
        return PENCIL in self.offered

    @property
    def decides(self) -> bool:
        """Whether this is a card that still waits."""
        labels = {plain(each.label) for each in self.buttons}
        return (self.is_card and asks_yes_or_no(self.buttons)) or {"approve", "reject"} <= labels

    @property
    def is_form(self) -> bool:
        return self.question is not None and not self.question.unclear

    def is_settled_by(self, reply: Reply) -> bool:
        """Whether this is a card, and `reply` only says how it was decided."""
        return self.is_card and not asks_yes_or_no(choices(reply.buttons))

    def cannot_ask(self, reply: Reply) -> bool:
        """Whether `reply` has a new yes or no for a reaction that the person has already put here."""
        new = (each for each in choices(reply.buttons) if each not in self.buttons)
        return any(each.reaction in (YES, NO) and each.reaction in self.pressed for each in new)

    def offer(self, reply: Reply) -> None:
        self.buttons, self.asks = choices(reply.buttons), reply.question
        self.items = [choices(item.buttons) for item in reply.items] if any(i.buttons for i in reply.items) else []
        self.words = sorted({plain(each.label) for item in self.items for each in item})
        self.offered += [each.reaction for each in self.buttons if each.reaction not in ("", *self.offered)]


class Posts:
    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        # Held from sending a message until its note is written, since a reaction can come back in between.
        self.writing = asyncio.Lock()

    async def close(self) -> None:
        """Let a message that is on its way be noted, and no other begin. An answer to one with no note is lost."""
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS_TO_CLOSE):
                await self.writing.acquire()

    async def get(self, event: str | None) -> Post | None:
        note = await self._notebook.get(f"post:{event}") if event else None
        return Post.model_validate(note) if note else None

    async def settled(self, event: str | None) -> Post | None:
        async with self.writing:
            return await self.get(event)

    async def put(self, post: Post) -> None:
        await self._notebook.put(f"post:{post.event}", post.model_dump(exclude_defaults=True))

    async def change(self, post: Post, offering: Reply | None = None, **fields: object) -> Post:
        """Change the newest note of `post`, which others may have written since it was read."""
        async with self.writing:
            latest = (await self.get(post.event) or post).model_copy(update=fields)
            if offering:
                latest.offer(offering)
            await self.put(latest)
            return latest

    async def shown(self, post: Post, *, new: bool = True) -> None:
        await self.put(post)
        kinds = ["message"] if new else []
        if post.items:
            kinds.append("list")
        elif asks_yes_or_no(post.buttons) and not post.is_card:
            kinds.append("question")
        for kind in kinds:
            await self._notebook.put(f"{kind}:{post.room}:{post.user}", post.event)
        if post.thread and (post.buttons or post.items):
            await self._notebook.put(f"thread:{post.thread}:{post.user}", post.event)

    async def latest(
        self, kind: Literal["message", "question", "list", "thread"], where: str, user: str
    ) -> Post | None:
        """In a room, or for "thread" the last one with buttons under that root."""
        async with self.writing:
            return await self.get(await self._notebook.get(f"{kind}:{where}:{user}"))
