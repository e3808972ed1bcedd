"""Where a skill that writes memories elsewhere hears that some were forgotten, and says what it did about it."""

import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass

from skills.app import App
from skills.errors import Refusal, Unavailable
from skills.faults import log_fault
from store.records import Profile

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Erased:
    profile: Profile
    space_id: int
    memory_ids: Sequence[int]
    holds: Callable[[str], bool]  # Whether a text has forgotten words in it.
    everything: bool = False  # The whole profile is about to go. Its rows can still be read.


@dataclass(frozen=True)
class Line:
    """A sentence of the report. It has counts and places, never the words."""

    text: str
    reached: bool = True


Remover = Callable[[App, Erased], Awaitable[Iterable[Line]]]
_REMOVERS: list[Remover] = []


def removes_copies(remover: Remover) -> Remover:
    """Be called outside any transaction once the store has forgotten, and again if the process died meanwhile."""
    _REMOVERS.append(remover)
    return remover


async def remove(app: App, erased: Erased) -> list[Line]:
    """One that fails stops neither the others nor the forgetting."""
    lines: list[Line] = []
    for remover in _REMOVERS:
        try:
            lines += await remover(app, erased)
        except (Refusal, Unavailable) as error:
            lines.append(Line(str(error), reached=False))
        except Exception as error:
            reference = log_fault(log, "removing copies", error)
            lines.append(Line(f"Some copies outside the store. Tell the operator: fault {reference}.", reached=False))
    return lines
