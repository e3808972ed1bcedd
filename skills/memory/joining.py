"""From an account to a profile and a space. There is no default profile."""

import re
import secrets
import unicodedata

from skills.core import outbox
from skills.core.app import App
from skills.core.chat import Caller, Place
from skills.core.context import LOCAL, Context
from skills.core.errors import Refusal
from skills.core.replies import Reply, cmd, shortcut
from skills.text.strings import count, size
from store.database import Transaction
from store.memories import LIVE
from store.records import Profile, Space

NOT_ADMITTED = "This Hearthkeep is private. Ask the person who runs it to add your account."
MOST_SPACES = 20
_NAME = re.compile(r"[^\W_][\w .'@+-]{0,63}")


def checked_name(name: str, what: str) -> str:
    """A valid name, or a Refusal. Names are also folder names, so two must differ in more than case."""
    name = unicodedata.normalize("NFC", name).strip().lower()
    if not _NAME.fullmatch(name):
        raise Refusal(
            f"A {what} name starts with a letter or digit and has at most 64 letters, digits, spaces or . _ -"
        )
    return name


async def find(tx: Transaction, name: str) -> Profile | None:
    """The profile that the operator means: by an account such as discord:123, or by name."""
    if ":" in name:
        return await tx.profiles.of_peer(name)
    name = checked_name(name, "profile")
    return await tx.profiles.of_peer(f"{LOCAL}:{name}") or await tx.profiles.named(name)


async def must_find(tx: Transaction, name: str) -> Profile:
    if profile := await find(tx, name):
        return profile
    raise Refusal(f"There is no profile “{name}”. {cmd('profiles')} lists them, and {cmd('import')} makes a new one.")


async def known(tx: Transaction, caller: Caller) -> Profile | None:
    if caller.place.platform == LOCAL:
        return await find(tx, caller.name)
    return await tx.profiles.of_peer(caller.place.peer)


async def new_profile(tx: Transaction, caller: Caller) -> Profile:
    if caller.place.platform == LOCAL and ":" in caller.name:
        raise Refusal(f"No profile has the account {caller.name}. Name a new one, then use {cmd('alias add')}.")
    if caller.place.platform == LOCAL:
        stem = name = checked_name(caller.name, "profile")
        peer = f"{LOCAL}:{name}"
    else:
        # Always with a suffix: otherwise a display name could claim the name that the operator means for someone else.
        stem = re.sub(r"[\W_]+", "-", caller.name.lower()).strip("-")[:24] or "member"
        name, peer = f"{stem}-{secrets.token_hex(2)}", caller.place.peer
    while await tx.profiles.name_taken(name):
        name = f"{stem[:58]}-{secrets.token_hex(2)}"
    return await tx.profiles.add(name, peer)


async def enter(
    app: App, caller: Caller, *, space: str | int | None = None, creates: bool = False, greets: bool = True
) -> Context:
    """The caller's profile and space. In chat, someone who is admitted joins by their first use."""
    if not caller.admitted:
        raise Refusal(NOT_ADMITTED)
    local, new = caller.place.platform == LOCAL, False
    async with app.db.read() as tx:
        profile = await must_find(tx, caller.name) if local and not creates else await known(tx, caller)
        if profile:
            preferences, spaces = await tx.profiles.preferences(profile.id), await tx.profiles.spaces(profile.id)
    if not profile:
        async with app.db.write() as tx:
            if not (profile := await known(tx, caller)):
                profile, new = await new_profile(tx, caller), True
            preferences, spaces = await tx.profiles.preferences(profile.id), await tx.profiles.spaces(profile.id)
            if new and greets and not local:
                place = Place(caller.place.platform, caller.place.peer)
                await outbox.post(app, tx.space(spaces[0].id), place, welcome(caller))
    if space is None:
        chosen = next((each for each in spaces if each.id == preferences.get("space")), spaces[0])
    else:
        wanted = checked_name(space, "space") if isinstance(space, str) else space
        found = next((each for each in spaces if wanted in (each.id, each.name)), None)
        if not found and not creates:
            names = ", ".join(each.name for each in spaces)
            raise Refusal(f"You have no space “{space}”. Yours are: {names}. {cmd('space')} makes a new one.")
        chosen = found or await _new_space(app, profile, str(wanted))
    return Context(app, caller, profile, chosen, preferences, new)


async def _new_space(app: App, profile: Profile, name: str) -> Space:
    if name == "household":
        raise Refusal(f"The household is everyone's. Put a memory there with {cmd('share-memory')}.")
    async with app.db.write() as tx:
        spaces = {each.name: each for each in await tx.profiles.spaces(profile.id)}
        if name not in spaces and len(spaces) >= MOST_SPACES:
            raise Refusal(f"A profile has at most {MOST_SPACES} spaces. Use one of those that {cmd('space')} lists.")
        return spaces.get(name) or await tx.profiles.add_space(profile.id, name)


def welcome(caller: Caller) -> Reply:
    limit = (
        f"Files here can be up to about {size(caller.upload_limit)}"
        if caller.upload_limit
        else "Chat limits a file's size"
    )
    lines = (
        "Send me your ChatGPT or Claude export and I will turn it into memories that you approve.",
        "I store the text of what you import, and the memories from it, on the operator's machine. "
        "Other members cannot see them. Whoever runs the machine can read its disk.",
        "I read only commands, direct messages, mentions, and files and share links dropped in my channels.",
        f"{limit}; for a bigger one use {cmd('upload')}.",
        f"{cmd('guide')} tells how to get an export, {cmd('help')} lists commands, "
        f"and {cmd('erase-me')} removes all that I hold about you.",
    )
    buttons = (shortcut("Get my export", "guide"), shortcut("What can you do?", "help"))
    return Reply("\n".join(lines), "Welcome to Hearthkeep", buttons=buttons, private=False)


async def describe_contents(tx: Transaction, profile: Profile) -> str:
    spaces = [tx.space(space.id) for space in await tx.profiles.spaces(profile.id)]
    conversations = sum([await each.conversations.count() for each in spaces])
    memories = sum([await each.memories.count(LIVE) for each in spaces])
    return f"{count(conversations, 'conversation')}, {count(memories, 'memory')}"
