"""Failures that a person can act on. Anything else that is raised is a fault, and is logged without its message."""

import logging
import secrets
import traceback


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


class FinalRefusal(Refusal):
    """Running the same task again cannot help, so no retry is offered."""


class Unavailable(Exception):
    """Something outside is down or busy, so the same call may work later."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def log_fault(log: logging.Logger, doing: str, error: BaseException) -> str:
    """Log where it happened, and return a short reference that a person can pass to the operator."""
    reference = secrets.token_hex(3)
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("fault %s in %s: %s\n%s", reference, doing, type(error).__name__, frames, extra={"fault": error})
    return reference
