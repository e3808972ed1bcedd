"""mem0's self-hosted server. A space is a user, and a memory is stored as given, with no model involved."""

from collections.abc import AsyncIterator

from adapters.agents.servers.api import Api, part
from adapters.exports.fields import moment, record
from skills.core.ports.memory_servers import MARK, Entry, Fact, Page

MOST_LISTED = 1000  # The server refuses more, and has no paging.


class Mem0(Api):
    def headers(self) -> dict[str, str]:
        return {"X-API-Key": self.target.key} if self.target.key else {}

    async def add(self, fact: Fact) -> str:
        body = {
            "messages": [{"role": "user", "content": fact.text}],
            "user_id": self.target.namespace,
            "metadata": {MARK: fact.kind.value},
            "infer": False,
        }
        return str(self.at(await self.call("POST", "/memories", body), "results", 0, "id"))

    async def remove(self, remote_id: str) -> None:
        # Some versions answer the deletion of an unknown id with a server error.
        if await self.has(remote_id):
            await self.call("DELETE", f"/memories/{part(remote_id)}", absent=[404])

    async def has(self, remote_id: str) -> bool:
        return await self.call("GET", f"/memories/{part(remote_id)}", absent=[404]) is not None

    async def pages(self) -> AsyncIterator[Page]:
        answer = await self.call("GET", "/memories", user_id=self.target.namespace, top_k=MOST_LISTED)
        entries = [
            Entry(
                self.at(e, "id"), self.at(e, "memory"), moment(e.get("created_at")), MARK in record(e.get("metadata"))
            )
            for e in self.at(answer, "results", sort=list)
        ]
        yield Page(entries, capped=len(entries) >= MOST_LISTED)
