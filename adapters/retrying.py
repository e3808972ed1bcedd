"""Trying again, with growing pauses, for as long as a service is unavailable."""

import logging

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential

from skills.core.errors import Unavailable

log = logging.getLogger(__name__)


def while_unavailable(doing: str, first_pause: float, longest_pause: float, *, as_told: bool = False) -> AsyncRetrying:
    """Call the result with a function and its arguments. With `as_told`, a pause that the service names is used."""
    growing = wait_exponential(first_pause, longest_pause)

    def pause(state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        assert isinstance(error, Unavailable)
        seconds = error.retry_after if as_told and error.retry_after else growing(state)
        log.warning("%s: %s Trying again in %.1f s.", doing, error, seconds)
        return seconds

    return AsyncRetrying(retry=retry_if_exception_type(Unavailable), wait=pause)
