"""Ollama's own chat API. Unlike its OpenAI-compatible one, it can be asked for a window of the size that we need."""

from typing import Any

from skills.core.ports.chat_models import Answer, Request
from skills.core.ports.endpoint import Endpoint


class Ollama:
    def url(self, endpoint: Endpoint) -> str:
        return f"{endpoint.url.removesuffix('/v1')}/api/chat"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def body(self, endpoint: Endpoint, request: Request) -> dict[str, Any]:
        return {
            "model": endpoint.model,
            "messages": [
                {"role": "system", "content": request.instructions},
                {"role": "user", "content": request.text},
            ],
            "options": {
                "num_ctx": endpoint.context,
                "num_predict": request.most_tokens,
                "temperature": 0,
                "repeat_penalty": 1,  # Its default works against a memory that keeps its quote's words.
            },
            "stream": False,
            "think": False,
            # By default it drops what does not fit, and answers as if it had read it.
            "truncate": False,
            "shift": False,
        } | ({"format": request.schema} if request.schema else {})

    def answer(self, body: Any) -> Answer:
        whole = body["done"] and body.get("done_reason") != "length"
        text = body["message"]["content"].strip()
        return Answer(text, "complete" if whole else "cut off", body.get("prompt_eval_count"), body.get("eval_count"))

    def adapt(self, complaint: str) -> bool:
        return False
