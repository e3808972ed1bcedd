"""Honcho, API version 3. A memory is a conclusion about one peer. It has no place for a mark, so we keep its id."""

from collections.abc import AsyncIterator
from itertools import count

from adapters.agents.servers.api import PAGE, Api, part
from adapters.exports.fields import moment
from skills.core.ports.memory_servers import Entry, Fact, Page, Target


class Honcho(Api):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.workspace, self.peer, *observer = target.namespace.split("/")
        self.observer = observer[0] if observer else self.peer
        self.root = f"/v3/workspaces/{part(self.workspace)}"

    async def prepare(self) -> None:
        await self.call("POST", "/v3/workspaces", {"id": self.workspace})
        for peer in dict.fromkeys((self.peer, self.observer)):
            await self.call("POST", f"{self.root}/peers", {"id": peer})

    async def add(self, fact: Fact) -> str:
        conclusion = {"content": fact.text, "observer_id": self.observer, "observed_id": self.peer}
        return str(self.at(await self.call("POST", f"{self.root}/conclusions", {"conclusions": [conclusion]}), 0, "id"))

    async def remove(self, remote_id: str) -> None:
        await self.call("DELETE", f"{self.root}/conclusions/{part(remote_id)}", absent=[404])

    async def has(self, remote_id: str) -> bool:
        body = {"filters": {"id": {"in": [remote_id]}}}
        answer = await self.call("POST", f"{self.root}/conclusions/list", body, page=1, size=1)
        return bool(self.at(answer, "items", sort=list))

    async def pages(self) -> AsyncIterator[Page]:
        await self.call("POST", "/v3/workspaces", {"id": self.workspace})  # It gets one that exists.
        seen, body = set[str](), {"filters": {"observed_id": self.peer}}
        for page in count(1):
            answer = await self.call("POST", f"{self.root}/conclusions/list", body, page=page, size=PAGE)
            items = self.at(answer, "items", sort=list)
            entries = [Entry(self.at(e, "id"), self.at(e, "content"), moment(e.get("created_at"))) for e in items]
            self.fresh(seen, (each.id for each in entries))
            yield Page(entries)
            if not items or page >= self.at(answer, "pages", sort=int):
                return
