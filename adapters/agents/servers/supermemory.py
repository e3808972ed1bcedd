"""Supermemory, API version 5. A memory is a document, from which the service makes memories of its own."""

from collections.abc import AsyncIterator
from itertools import count

from adapters.agents.servers.api import PAGE, Api, iso, part
from adapters.exports.fields import moment, record
from skills.core.errors import Unavailable
from skills.core.ports.memory_servers import MARK, Entry, Fact, Page


class Supermemory(Api):
    named = True

    @property
    def root(self) -> str:
        return f"/ns/{part(self.target.namespace)}"

    async def add(self, fact: Fact) -> str:
        # Content that is an address would be fetched, so none starts like one.
        body = {"content": f"The user says: {fact.text}", "id": fact.name, "metadata": {MARK: fact.kind.value}}
        dated = {"date": iso(fact.said_at)} if fact.said_at else {}
        self.at(await self.call("POST", f"{self.root}/document", body | dated), "id")
        return fact.name

    async def remove(self, remote_id: str) -> None:
        answer = await self.call("DELETE", f"{self.root}/document", {"ids": [remote_id]}, absent=[404])
        # A failure comes inside a success, and so does an id that it does not know.
        if record(answer).get("errors") and await self.has(remote_id):
            raise Unavailable(f"{self.who} could not delete a document yet.")

    async def has(self, remote_id: str) -> bool:
        return await self.call("GET", f"{self.root}/document/{part(remote_id)}", absent=[404]) is not None

    async def pages(self) -> AsyncIterator[Page]:
        seen = set[str]()
        for page in count(1):
            answer = await self.call("POST", f"{self.root}/list/memories", {}, absent=[404], page=page, limit=PAGE)
            if answer is None and page == 1:  # A namespace that does not exist yet looks like a wrong address.
                await self.call("GET", "/ns")
                return
            items = self.at(answer, "memories", sort=list)
            self.fresh(seen, (self.at(each, "id") for each in items))
            yield Page(
                [
                    Entry(
                        each["id"],
                        self.at(each, "memory"),
                        moment(record(each.get("system")).get("createdAt")),
                        MARK in record(each.get("metadata")),
                    )
                    for each in items
                    if each.get("isLatest", True) and not each.get("isForgotten")
                ]
            )
            if not items or page >= self.at(answer, "pagination", "totalPages", sort=int | float):
                return
