"""Anthropic's Messages API."""

from typing import Any

from skills.core.ports.chat_models import Answer, Request

_SENT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Anthropic:
    """It sends only what every model takes: the instructions describe the JSON, and there is no temperature."""

    path = "/messages"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def body(self, model: str, request: Request) -> dict[str, Any]:
        messages = [{"role": "user", "content": request.text}]
        return {"model": model, "max_tokens": request.most_tokens, "system": request.instructions, "messages": messages}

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
        return False
