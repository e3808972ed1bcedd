"""Stand-ins on loopback for the memory servers, and for the models that the real ones need."""

import hashlib
import itertools
import json
import math
import re
from contextlib import asynccontextmanager

from aiohttp import web

WHEN = "2026-02-03T10:00:00Z"


class StandIn:
    """Keeps each namespace's entries, and every request."""

    def __init__(self):
        self.entries = {}  # By id: (namespace, text, metadata).
        self.requests = []
        self.key = None
        self.before = self.after = None  # Each may give an answer of its own for a request.
        self._ids = itertools.count(1)

    def put(self, namespace, text, metadata=None, key=None):
        key = key or f"id{next(self._ids)}"
        self.entries[key] = (namespace, text, metadata or {})
        return key

    @property
    def texts(self):
        return sorted(text for _, text, _ in self.entries.values())

    def listed(self, namespace):
        return [(key, text, more) for key, (where, text, more) in self.entries.items() if where == namespace]

    @web.middleware
    async def _watch(self, request, handler):
        body = await request.json() if request.can_read_body else None
        self.requests.append((request.method, request.path, dict(request.query), body))
        given = request.headers.get("X-API-Key") or request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.key and given != self.key:
            return web.json_response({"detail": f"Wrong key {given}"}, status=401)
        if self.before and (answer := await self.before(request)) is not None:
            return answer
        answer = await handler(request)
        other = await self.after(request) if self.after else None
        return answer if other is None else other

    @asynccontextmanager
    async def running(self):
        app = web.Application(middlewares=[self._watch])
        for route, handler in self.routes().items():
            app.router.add_route(*route.split(), self._answering(handler))
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.address = f"http://127.0.0.1:{runner.addresses[0][1]}"
        try:
            yield self
        finally:
            await runner.cleanup()

    @staticmethod
    def _answering(handler):
        async def answer(request):
            text = await request.text()
            try:
                return web.json_response(handler(json.loads(text or "null"), {**request.query, **request.match_info}))
            except KeyError:
                return web.json_response({"detail": "Not found"}, status=404)

        return answer


def _page(items, page, size):
    page, size = int(page), int(size)
    return items[(page - 1) * size : page * size], math.ceil(len(items) / size)


class Honcho(StandIn):
    def routes(self):
        root = "/v3/workspaces/{workspace}"
        return {
            "POST /v3/workspaces": lambda body, at: {"id": body["id"], "created_at": WHEN},
            f"POST {root}/peers": lambda body, at: {
                "id": body["id"],
                "workspace_id": at["workspace"],
                "created_at": WHEN,
            },
            f"POST {root}/conclusions": self.create,
            f"POST {root}/conclusions/list": self.list,
            f"DELETE {root}/conclusions/{{id}}": lambda body, at: self.entries.pop(at["id"]) and None,
        }

    def shown(self, key):
        namespace, text, _ = self.entries[key]
        peer = namespace.split("/")[1]
        return {"id": key, "content": text, "observer_id": peer, "observed_id": peer, "created_at": WHEN}

    def create(self, body, at):
        return [
            self.shown(self.put(f"{at['workspace']}/{e['observed_id']}", e["content"])) for e in body["conclusions"]
        ]

    def list(self, body, at):
        filters = body["filters"]
        if "id" in filters:
            keys = [each for each in filters["id"]["in"] if each in self.entries]
        else:
            keys = [key for key, _, _ in self.listed(f"{at['workspace']}/{filters['observed_id']}")]
        items, pages = _page(list(map(self.shown, keys)), at["page"], at["size"])
        return {"items": items, "total": len(keys), "page": int(at["page"]), "size": int(at["size"]), "pages": pages}


class Supermemory(StandIn):
    """It makes one memory of each document, in other words."""

    def routes(self):
        return {
            "GET /ns": lambda body, at: {"namespaces": []},
            "POST /ns/{ns}/document": self.add,
            "GET /ns/{ns}/document/{id}": lambda body, at: {"id": at["id"], "content": self.entries[at["id"]][1]},
            "DELETE /ns/{ns}/document": self.delete,
            "POST /ns/{ns}/list/memories": self.list,
        }

    def add(self, body, at):
        earlier = self.entries.get(body["id"], ("", "", {}))[1]  # The real one appends.
        text = earlier + body["content"].replace("The user says: ", "Says ")
        return {"id": self.put(at["ns"], text, body.get("metadata"), body["id"]), "status": "queued"}

    def delete(self, body, at):
        return {"count": sum(bool(self.entries.pop(each, None)) for each in body["ids"]), "errors": []}

    def list(self, body, at):
        marks = {"isStatic": False, "isInference": False, "isLatest": True, "isForgotten": False, "version": 1}
        found = [
            {"id": f"m-{key}", "memory": text, "metadata": more, "system": {"createdAt": WHEN, "updatedAt": WHEN}}
            | marks
            for key, text, more in self.listed(at["ns"])
        ]
        items, pages = _page(found, at["page"], at["limit"])
        pagination = {"currentPage": int(at["page"]), "totalItems": len(found), "totalPages": pages}
        return {"documents": [], "chunks": [], "memories": items, "pagination": pagination}


class Mem0(StandIn):
    def routes(self):
        return {
            "POST /memories": self.add,
            "GET /memories": self.list,
            "GET /memories/{id}": lambda body, at: {"id": at["id"]} if at["id"] in self.entries else None,
            "DELETE /memories/{id}": lambda body, at: self.entries.pop(at["id"]) and {"message": "Deleted"},
        }

    def add(self, body, at):
        assert body["infer"] is False
        return {"results": [{"id": self.put(body["user_id"], body["messages"][0]["content"], body["metadata"])}]}

    def list(self, body, at):
        found = self.listed(at["user_id"])[: int(at["top_k"])]
        return {
            "results": [{"id": key, "memory": text, "metadata": more, "created_at": WHEN} for key, text, more in found]
        }


class Hindsight(StandIn):
    def __init__(self):
        super().__init__()
        self.observations = []

    def routes(self):
        bank = "/v1/default/banks/{bank}"
        return {
            f"PUT {bank}": lambda body, at: {},
            f"GET {bank}/config": lambda body, at: {"config": {"retain_strategies": {"theirs": {}}}},
            f"PATCH {bank}/config": lambda body, at: {},
            f"POST {bank}/memories": self.retain,
            f"GET {bank}/memories/list": self.list,
            f"GET {bank}/documents/{{id}}": lambda body, at: {"original_text": self.entries[at["id"]][1]},
            f"DELETE {bank}/documents/{{id}}": lambda body, at: self.entries.pop(at["id"]) and {"success": True},
        }

    def retain(self, body, at):
        return {"success": all(self.put(at["bank"], e["content"], key=e["document_id"]) for e in body["items"])}

    def list(self, body, at):
        facts = [{"id": f"unit-{key}", "text": text, "document_id": key} for key, text, _ in self.listed(at["bank"])]
        found, offset = self.observations + facts, int(at["offset"])
        return {"items": found[offset : offset + int(at["limit"])], "total": len(found)}


class OpenViking(StandIn):
    def __init__(self):
        super().__init__()
        self.health = {"auth_mode": "dev"}

    def routes(self):
        return {
            "GET /health": lambda body, at: self.health,
            "POST /api/v1/content/write": lambda body, at: {
                "result": {"uri": self.put("", body["content"], key=body["uri"])}
            },
            "GET /api/v1/content/read": lambda body, at: {"result": self.entries[at["uri"]][1]},
            "DELETE /api/v1/fs": lambda body, at: self.entries.pop(at["uri"]) and {"result": {}},
            "GET /api/v1/fs/ls": self.list,
        }

    def list(self, body, at):
        folder, start = f"{at['uri']}/", int(at["offset"])
        names = sorted(
            {folder + key.removeprefix(folder).split("/")[0] for key in self.entries if key.startswith(folder)}
        )
        listed = [{"uri": each, "isDir": each not in self.entries} for each in names[start : start + int(at["limit"])]]
        return {"result": listed, "has_more": start + len(listed) < len(names)}


class Models(StandIn):
    """Embeds by hashing words, so that a real server's own search finds what shares some."""

    SIZE = 384

    def routes(self):
        return {"POST /v1/embeddings": self.embed, "POST /v1/chat/completions": self.chat}

    def embed(self, body, at):
        def vector(text):
            values = [0.001] * self.SIZE
            for word in re.findall(r"\w+", str(text).lower()):
                values[int(hashlib.sha256(word.encode()).hexdigest(), 16) % self.SIZE] += 1
            return [each / math.hypot(*values) for each in values]

        texts = body["input"] if isinstance(body["input"], list) else [body["input"]]
        data = [{"object": "embedding", "index": at, "embedding": vector(each)} for at, each in enumerate(texts)]
        return {
            "object": "list",
            "model": body["model"],
            "data": data,
            "usage": {"prompt_tokens": 1, "total_tokens": 1},
        }

    def chat(self, body, at):
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "{}"}}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        return {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice], "usage": usage}
