"""OpenAI's chat completions, as llama.cpp, OpenRouter and DeepSeek also speak it."""

from typing import Any

from skills.core.ports.chat_models import Answer, Request, Unanswered
from skills.core.ports.endpoint import Endpoint


class OpenAi:
    """Servers differ in which options they take, so each begins with all of them and drops those it is refused."""

    def __init__(self, endpoint: Endpoint) -> None:
        # Ways to ask for as little thinking as may be, best first. Some models cannot do without it.
        self._thinking: list[dict[str, Any]] = [{"reasoning_effort": "none"}, {"reasoning_effort": "low"}]
        if endpoint.host == "api.deepseek.com":
            self._thinking.insert(0, {"thinking": {"type": "disabled"}})
        elif endpoint.nearby:  # llama.cpp and vLLM leave it to the model's chat template.
            self._thinking.insert(0, self._thinking[0] | {"chat_template_kwargs": {"enable_thinking": False}})
        self._limit = "max_tokens"
        self._formats = ["json_schema", "json_object"]
        self._temperature = True

    def url(self, endpoint: Endpoint) -> str:
        return f"{endpoint.url}/chat/completions"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def body(self, endpoint: Endpoint, request: Request) -> dict[str, Any]:
        messages = [{"role": "system", "content": request.instructions}, {"role": "user", "content": request.text}]
        body: dict[str, Any] = {"model": endpoint.model, "messages": messages, self._limit: request.most_tokens}
        if self._thinking:
            body |= self._thinking[0]
        if self._temperature:
            body["temperature"] = 0
        if request.schema and self._formats:
            body["response_format"] = {"type": self._formats[0]}
            if self._formats[0] == "json_schema":
                body["response_format"]["json_schema"] = {"name": "answer", "strict": True, "schema": request.schema}
        return body

    def answer(self, body: Any) -> Answer:
        choice, usage = body["choices"][0], body.get("usage") or {}
        reason = choice.get("finish_reason")
        if reason in ("error", "insufficient_system_resource") or choice.get("error"):
            raise Unanswered("The model failed part of the way through its answer.")
        content = choice["message"].get("content") or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        refused = reason == "content_filter" or choice["message"].get("refusal")
        return Answer(
            text,
            "refused" if refused else "cut off" if reason == "length" else "complete",
            usage.get("prompt_tokens"),
            usage.get("completion_tokens"),
        )

    def adapt(self, complaint: str) -> bool:
        if "max_completion_tokens" in complaint and self._limit == "max_tokens":
            self._limit = "max_completion_tokens"
        elif "temperature" in complaint and self._temperature:
            self._temperature = False
        elif self._thinking and any(word in complaint for word in ("reasoning", "thinking", "chat_template_kwargs")):
            del self._thinking[0]
        elif self._formats and any(word in complaint for word in ("response_format", "json_schema", "json mode")):
            del self._formats[0]
        else:
            return False
        return True
