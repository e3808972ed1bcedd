"""What the bot needs from Discord, and how to say that it is missing."""

import logging

import discord

from adapters.discord.settings import DiscordSettings

PORTAL = "https://discord.com/developers/applications"
BAD_TOKEN = "Discord does not accept the bot's token."
GRANT = "Allow that under Edit Channel, Permissions."
NEW_TOKEN = f"Press Reset Token on the Bot page at {PORTAL}, then run `hearthkeep setup`."
NO_INTENT = "Reading files dropped in a channel needs the Message Content intent, which is off."
GET_INTENT = f"Turn it on under Privileged Gateway Intents on the Bot page at {PORTAL}, or empty discord.channels."

# discord.py's name for a permission, with the name in Discord's settings and what it is for.
NEEDED = {
    "view_channel": ("View Channel", "see dropped files"),
    "read_message_history": ("Read Message History", "pick up files dropped while it was stopped"),
    "send_messages": ("Send Messages", "answer"),
    "attach_files": ("Attach Files", "send files"),
    "create_private_threads": ("Create Private Threads", "open a thread for an import"),
    "send_messages_in_threads": ("Send Messages in Threads", "show progress"),
    "manage_messages": ("Manage Messages", "remove an upload once it is read"),
}


def intents(settings: DiscordSettings) -> discord.Intents:
    return discord.Intents(guilds=True, guild_messages=True, dm_messages=True, message_content=bool(settings.channels))


def invite_link(application: int) -> str:
    return discord.utils.oauth_url(application, permissions=discord.Permissions(**dict.fromkeys(NEEDED, True)))


def lacking(permissions: discord.Permissions) -> str:
    """Such as "Attach Files (to send files)", or nothing."""
    return ", ".join(f"{name} (to {use})" for key, (name, use) in NEEDED.items() if not getattr(permissions, key))


def check_token(token: str) -> None:
    """A token goes into a header, where a stray line break or a curly quote would end in a traceback."""
    if not (token.isascii() and token.strip().isprintable()):
        raise discord.LoginFailure(BAD_TOKEN)


def quieten_library() -> None:
    # Below this level discord.py logs whole messages.
    logging.getLogger("discord").setLevel(logging.WARNING)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
