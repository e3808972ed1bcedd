"""Anthropic's Messages API."""

from typing import Any

from skills.core.ports.chat_models import Answer, Request
from skills.core.ports.endpoint import Endpoint

_SENT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Anthropic:
    """The instructions describe the JSON, and there is no temperature, as not every model takes either."""

    def __init__(self) -> None:
        # A model that always thinks refuses the first, and can at least be asked to think little.
        self._thinking: list[dict[str, Any]] = [
            {"thinking": {"type": "disabled"}},
            {"output_config": {"effort": "low"}},
        ]

    def url(self, endpoint: Endpoint) -> str:
        return f"{endpoint.url}/messages"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def body(self, endpoint: Endpoint, request: Request) -> dict[str, Any]:
        messages = [{"role": "user", "content": request.text}]
        body = {"model": endpoint.model, "max_tokens": request.most_tokens, "system": request.instructions}
        return body | {"messages": messages} | (self._thinking[0] if self._thinking else {})

    def answer(self, body: Any) -> Answer:
        text = "".join(block["text"] for block in body["content"] if block["type"] == "text")
        usage, reason = body.get("usage") or {}, body.get("stop_reason")
        cut_off = reason in ("max_tokens", "model_context_window_exceeded")
        return Answer(
            text,
            "refused" if reason == "refusal" else "cut off" if cut_off else "complete",
            sum(usage.get(name) or 0 for name in _SENT),
            usage.get("output_tokens"),
        )

    def adapt(self, complaint: str) -> bool:
        if refused := bool(self._thinking) and any(
            word in complaint for word in ("thinking", "effort", "output_config")
        ):
            del self._thinking[0]
        return refused
