"""What `doctor` learns about one part of the installation."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from skills.app import App
    from store.records import Profile


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    detail: str
    fix: str = ""


Examiner = Callable[["App", "Profile"], Awaitable[list[Finding]]]
EXAMINERS: list[Examiner] = []


def examines(examiner: Examiner) -> Examiner:
    """Tell `doctor` what a profile is connected to, what can leave the machine that way, and whether it works."""
    EXAMINERS.append(examiner)
    return examiner
