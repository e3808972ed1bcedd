"""Turns Discord's errors into `Unavailable`, which is temporary, or `Undeliverable`, which is permanent."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from skills.core.chat import Undeliverable
from skills.core.errors import Unavailable

ARCHIVED = 50083
_TOO_MANY_EDITS = 30046
_DIRECT_MESSAGES_CLOSED = (50007, 50278)
_CAUSES = {
    10003: "The channel or thread is gone.",
    10008: "The message is gone.",
    40005: "The files are larger than Discord takes.",
    50001: "The bot cannot see that channel. Give it View Channel there.",
    50013: "The bot lacks a permission in that channel. `hearthkeep doctor` lists what it needs.",
    160005: "The thread is locked.",
} | dict.fromkeys(_DIRECT_MESSAGES_CLOSED, "Direct messages are closed. Allow them in the server's Privacy Settings.")


@contextmanager
def sorted_failures() -> Iterator[None]:
    try:
        yield
    except discord.RateLimited as error:
        raise Unavailable("Discord asks the bot to slow down.", error.retry_after) from error
    except discord.HTTPException as error:
        # 401 is a token that was reset. What waits can still go out once the operator has put in the new one.
        if error.status in (401, 429) or error.status >= 500 or error.code == _TOO_MANY_EDITS:
            raise Unavailable(f"Discord is not taking requests (HTTP {error.status}).") from error
        # Discord's own wording can repeat the text that it refused, so it stays out of logs.
        unknown = f"Discord refused the request (HTTP {error.status}, code {error.code})."
        raise Undeliverable(_CAUSES.get(error.code, unknown)) from None
    except (aiohttp.ClientError, OSError) as error:
        raise Unavailable("Discord cannot be reached.") from error
