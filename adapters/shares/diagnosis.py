"""Why a page gave no share, judged from its answers and from where it led."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from adapters.shares.provider import decoded
from skills.core.errors import Blocked
from skills.share import failures

CHALLENGE_TITLE = re.compile(r"<title>\s*(?:Just a moment(?:\.\.\.|…)\s*<|Attention Required! \| Cloudflare)")
_CHALLENGE_URL = re.compile(r"https://(?:www\.)?google\.com/sorry\b|https://[^/]+/api/challenge_redirect")
_SIGN_IN_URL = re.compile(r"https://(?:(?:auth|accounts|consent)\.|[^/]+/(?:auth|log-?in|sign-?in|i/flow/login)\b)")
# Where several things went wrong, the earliest here is the likeliest cause of the rest.
_CAUSES = ("too_large", "share_deleted", "bot_challenge", "sign_in", "unreachable")


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    body: str
    is_page: bool = False

    @property
    def is_challenge(self) -> bool:
        marked = self.headers.get("cf-mitigated") == "challenge"
        return marked or CHALLENGE_TITLE.search(self.body[:10_000]) is not None


def trouble_in(answer: Answer, name: str) -> Blocked | None:
    """For an answer that holds no share."""
    status, is_json = answer.status, decoded(answer.body) is not None
    if answer.is_challenge or (status == 403 and not is_json):
        return failures.challenge(name)
    if status in (400, 404, 410) and (answer.is_page or is_json):
        return failures.deleted(name)
    if status in (401, 403):
        return failures.sign_in(name)
    if status == 429 or status >= 500:
        return failures.unreachable(name, f"it answered with error {status}")
    return None


def wall_at(address: str, name: str) -> Blocked | None:
    if _CHALLENGE_URL.match(address):
        return failures.challenge(name)
    return failures.sign_in(name) if _SIGN_IN_URL.match(address) else None


def likeliest(troubles: Iterable[Blocked]) -> Blocked | None:
    return min(troubles, key=lambda trouble: (*_CAUSES, trouble.kind).index(trouble.kind), default=None)
