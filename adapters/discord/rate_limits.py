"""How long a request may wait for Discord's rate limits."""

from discord.http import HTTPClient, Ratelimit

PATIENCE = 30  # Seconds. A longer wait goes back to the outbox, which has other people's messages to send.


def use_what_is_left(http: HTTPClient) -> None:
    """With a limit on waiting, discord.py refuses any request whose bucket resets later, even one with requests left.

    Opening threads has such a bucket. The answer to the request tells the bucket its reset time again.
    """
    find = http.get_ratelimit

    def bucket(key: str) -> Ratelimit:
        found = find(key)
        if found.remaining > 0 and not found.is_expired():
            found.expires = None
        return found

    http.get_ratelimit = bucket  # type: ignore[method-assign]
