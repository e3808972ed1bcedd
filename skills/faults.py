"""Logging a fault without its message, which may quote someone's words."""

import logging
import secrets
import traceback


def log_fault(log: logging.Logger, doing: str, error: BaseException) -> str:
    """Log where it happened, and return a short reference that a person can pass to the operator."""
    reference = secrets.token_hex(3)
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("fault %s in %s: %s\n%s", reference, doing, type(error).__name__, frames, extra={"fault": error})
    return reference
