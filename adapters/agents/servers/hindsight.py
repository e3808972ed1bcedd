"""Hindsight. A memory is a document. A space has a whole bank, since recall by tag also returns the untagged."""

from collections.abc import AsyncIterator
from typing import Any

import httpx

from adapters.agents.servers.api import PAGE, Api, iso, part
from adapters.exports.fields import array, moment, record, string
from skills.core.ports.memory_servers import MARK, Declined, Entry, Fact, Page

_AS_GIVEN = {"retain_extraction_mode": "chunks"}


class Hindsight(Api):
    named = True

    @property
    def bank(self) -> str:
        return f"/v1/default/banks/{part(self.target.namespace)}"

    async def prepare(self) -> None:
        """By default a model rewrites what is retained. A strategy of our own stops that for our documents alone."""
        await self.call("PUT", self.bank, {})
        if answer := await self.call("GET", f"{self.bank}/config", absent=[404]):
            strategies = record(self.at(answer, "config", sort=dict).get("retain_strategies"))
            if MARK not in strategies:
                updates = {"retain_strategies": strategies | {MARK: _AS_GIVEN}}
                await self.call("PATCH", f"{self.bank}/config", {"updates": updates}, absent=[404])

    def failure(self, answer: httpx.Response, content: bytes) -> Exception:
        by_memory_defense = answer.status_code == 422 and b'"violations"' in content
        return Declined() if by_memory_defense else super().failure(answer, content)

    async def add(self, fact: Fact) -> str:
        said_at = iso(fact.said_at) or "unset"  # With none, it would count as said today.
        item = {"content": fact.text, "document_id": fact.name, "timestamp": said_at, "strategy": MARK}
        item |= {"context": "Said by the user, and approved in Hearthkeep"}
        body = {"items": [item | {"metadata": {MARK: fact.kind.value}}], "async": False}
        if not self.at(await self.call("POST", f"{self.bank}/memories", body), "success", sort=bool):
            raise self.strange()
        return fact.name

    async def remove(self, remote_id: str) -> None:
        await self.call("DELETE", f"{self.bank}/documents/{part(remote_id)}", absent=[404])

    async def has(self, remote_id: str) -> bool:
        return await self.call("GET", f"{self.bank}/documents/{part(remote_id)}", absent=[404]) is not None

    async def pages(self) -> AsyncIterator[Page]:
        seen, ours, offset = set[str](), set[str](), 0
        derived: list[dict[str, Any]] = []
        while answer := await self.call("GET", f"{self.bank}/memories/list", absent=[404], limit=PAGE, offset=offset):
            items = self.at(answer, "items", sort=list)
            self.fresh(seen, (self.at(each, "id") for each in items))
            standing = [each for each in items if each.get("state") != "invalidated"]
            ours |= {each["id"] for each in standing if string(each.get("document_id")).startswith(f"{MARK}-")}
            derived += [each for each in standing if each.get("source_memory_ids")]
            yield Page(
                [self._entry(each, each["id"] in ours) for each in standing if not each.get("source_memory_ids")]
            )
            offset += len(items)
            if not items or offset >= self.at(answer, "total", sort=int):
                break
        else:  # A bank that does not exist yet looks like a wrong address.
            self.at(await self.call("GET", "/v1/default/banks"), "banks", sort=list)
        # Only now is it known which observations rest on nothing but what we pushed.
        yield Page([self._entry(each, ours.issuperset(map(str, array(each["source_memory_ids"])))) for each in derived])

    def _entry(self, item: dict[str, Any], ours: bool) -> Entry:
        name = string(item.get("document_id")) if ours else ""
        return Entry(
            name or item["id"], self.at(item, "text"), moment(item.get("mentioned_at"), item.get("date")), ours
        )
