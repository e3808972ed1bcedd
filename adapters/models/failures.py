"""Sorts a model server's failures into those that pass and those that need a person."""

import re
import time
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from skills.core.errors import Blocked, Unavailable
from skills.core.ports.chat_models import Answer, Request, Unanswered
from skills.core.ports.endpoint import Endpoint
from skills.core.replies import cmd
from skills.text.strings import clean, shorten, squeeze

# OpenAI says this with a 429 and Anthropic with a 400, so the status is not enough.
_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credits)|credit[_ ]balance|billing_|spend[_ ]limit|usage limit"
)
_TOO_LONG = re.compile(r"context[_ ](length|size|window|limit)|prompt is too long|max_(completion_)?tokens")
_NO_ROOM = re.compile(r"higher max_|output limit was reached")
_MODERATED = re.compile(
    r"content exists risk|content[_ ](filter|policy|management)|requires moderation"
    r"|(input|prompt|content) was flagged|data_?inspection|inappropriate content"
)
_SLOW = "If it is only slow, a smaller context makes each call shorter."


class Failure:
    def __init__(self, status: int, body: Any, retry_after: str | None) -> None:
        error = body.get("error", body) if isinstance(body, dict) else None
        fields: dict[str, Any] = error if isinstance(error, dict) else {"message": error or ""}
        code = fields.get("code")
        self.status = code if status == 200 and isinstance(code, int) else status
        self.message = str(fields.get("message") or "")
        self.complaint = " ".join(str(fields.get(name, "")) for name in ("type", "code", "param", "message")).lower()
        self.retry_after = _seconds(retry_after)
        self._flagged = isinstance(more := fields.get("metadata"), dict) and "flagged_input" in more

    def answer(self, request: Request) -> Answer | None:
        """Some servers report as an error what others give as the ending of an answer."""
        if request.private and self.status in (400, 403, 451) and (self._flagged or _MODERATED.search(self.complaint)):
            return Answer("", "refused")
        if self.status == 400 and _NO_ROOM.search(self.complaint):
            return Answer("", "cut off", None, request.most_tokens)
        return None

    def error(self, endpoint: Endpoint, request: Request) -> Exception:
        host, status, again = endpoint.host, self.status, f"Choose the model again with {cmd('model use')}"
        if _NO_CREDIT.search(self.complaint) or (status == 402 and self.retry_after is None):
            return Blocked("model_credit", f"Your account at {host} has no credit left. Add some, then try again.")
        if "more system memory" in self.complaint:
            cause = f"{host} has too little memory for {endpoint.model} with {endpoint.context:,} tokens of context"
            return Blocked("model_context", f"{cause}. {again} and a smaller context, or choose a smaller one.")
        if status in (200, 402, 408, 409, 425, 429) or status >= 500:
            state = "is busy" if status in (402, 429, 503, 529) else "failed"
            return Unavailable(f"The model at {host} {state} (HTTP {status}).", self.retry_after)
        if status in (401, 403):
            cause = f"refused the key (HTTP {status})" if endpoint.key else "needs a key"
            return Blocked("model_key", f"{host} {cause}. Set one with {cmd('model key JOB')}, then try again.")
        if status == 413 or _TOO_LONG.search(self.complaint):
            cause = f"{endpoint.model} cannot take {endpoint.context:,} tokens in one call"
            return Blocked("model_context", f"{cause}. {again} and a smaller context.")
        if status in (404, 405) or status < 400:
            cause = f"There is no model {endpoint.model} at {endpoint.url} (HTTP {status})"
            return Blocked("model_address", f"{cause}. {again}, and check its name and address.")
        said = f"Try {cmd('model test')} to see why." if request.private else f"It said: {self._said(endpoint)}"
        return Blocked("model_refused", f"{host} refused the request (HTTP {status}). {said}")

    def _said(self, endpoint: Endpoint) -> str:
        message = self.message.replace(endpoint.key.get_secret_value(), "[secret]") if endpoint.key else self.message
        return shorten(squeeze(clean(message)), 200) or "nothing."


def unreachable(endpoint: Endpoint, error: Exception) -> Unavailable:
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.InvalidURL | httpx.ProxyError):
        return Unavailable(f"Could not connect to {endpoint.url}. Check that the model's server is running.")
    if isinstance(error, TimeoutError):
        return Unanswered(f"The model at {endpoint.host} did not answer in {endpoint.timeout:g} s. {_SLOW}")
    return Unanswered(f"The connection to {endpoint.host} broke.")


def _seconds(header: str | None) -> float | None:
    """Retry-After is a number of seconds or a date."""
    if not header:
        return None
    try:
        seconds = float(header) if header[0].isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 1.0), 3600.0)
