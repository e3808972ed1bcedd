"""A model server on loopback that speaks all three protocols and does as a test tells it."""

import json
import threading
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Said:
    text: str
    ending: str = "complete"
    tokens: tuple | None = (1000, 100)


HANG_UP, SILENCE = "hang up", "silence"
_ENDINGS = {
    "complete": ("stop", "end_turn"),
    "cut off": ("length", "max_tokens"),
    "refused": ("content_filter", "refusal"),
}


def claim(quote, text=None, **fields):
    return {"n": 1, "quote": quote, "text": text or quote, "kind": "identity", "sure": 0.95, "care": "none"} | fields


def memories(*claims):
    return Said(json.dumps({"memories": claims}))


def error(status, message="", headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def thinking(said, tokens=1500):
    """A model that thinks whatever it is asked, and whose thinking counts against the answer's limit."""
    return lambda call: (
        Said(said.text, tokens=(100, tokens)) if call.body["max_tokens"] > tokens else Said("", "cut off")
    )


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return self.body["messages"][-1]["content"]

    @property
    def messages(self):
        return [message for chat in json.loads(self.text)["chats"] for message in chat["messages"]]


class Scripted:
    """Answers from `script` while it lasts. After that it reports each of the `known` claims whose quote it is sent."""

    def __init__(self):
        self.script = deque()
        self.known = []
        self.calls = []
        self.url = ""
        self.closing = threading.Event()

    def will(self, *answers):
        self.script.extend(answers)

    def unscripted(self, call):
        if call.text.startswith("Repeat this: "):
            return Said(call.text.removeprefix("Repeat this: "))
        return memories(*(each for each in self.known if each["quote"] in call.text))

    def answer(self, call):
        self.calls.append(call)
        answer = self.script.popleft() if self.script else self.unscripted(call)
        answer = answer(call) if callable(answer) else answer
        if not isinstance(answer, Said):
            return answer
        if call.path == "/api/chat":
            body = {"message": {"content": answer.text}, "done": True, "done_reason": _ENDINGS[answer.ending][0]}
            counts = zip(("prompt_eval_count", "eval_count"), answer.tokens or (), strict=False)
            return Raw(200, body | dict(counts))
        if call.path.endswith("/messages"):
            body = {"content": [{"type": "text", "text": answer.text}], "stop_reason": _ENDINGS[answer.ending][1]}
            names = ("input_tokens", "output_tokens")
        else:
            body = {"choices": [{"message": {"content": answer.text}, "finish_reason": _ENDINGS[answer.ending][0]}]}
            names = ("prompt_tokens", "completion_tokens")
        return Raw(200, body | ({"usage": dict(zip(names, answer.tokens, strict=True))} if answer.tokens else {}))


@contextmanager
def serving():
    scripted = Scripted()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            answer = scripted.answer(Call(self.path, {k.lower(): v for k, v in self.headers.items()}, body))
            if answer == SILENCE:
                scripted.closing.wait(60)
            if not isinstance(answer, Raw):
                return
            content = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
            self.send_response(answer.status)
            for name, value in {"content-length": len(content), **answer.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        scripted.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield scripted
        finally:
            scripted.closing.set()
            server.shutdown()
