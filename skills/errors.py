"""Failures that a person can act on. Anything else that is raised is a fault in the bot."""


class Refusal(Exception):
    """The message names the cause and says what to do next. Only the person who asked may read it."""


class Blocked(Refusal):
    """A task cannot go on until someone acts. `kind` is a short typed reason, such as "disk_full"."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind = kind
        self.message = message

    def __str__(self) -> str:
        return self.message


class Unavailable(Exception):
    """Something outside is down or busy, so the same call may work later."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after
