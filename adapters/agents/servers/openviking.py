"""OpenViking. A space is a user, and a memory is a file in a folder of ours among that user's memories."""

from collections.abc import AsyncIterator

from adapters.agents.servers.api import PAGE, Api
from adapters.exports.fields import moment, record
from skills.core.errors import Blocked
from skills.core.ports.memory_servers import MARK, Entry, Fact, Page, Target


class OpenViking(Api):
    named = True

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.account, self.user = ["default", *target.namespace.split("/")][-2:]
        self.root = f"viking://user/{self.user}/memories"

    def headers(self) -> dict[str, str]:
        key = {"X-API-Key": self.target.key} if self.target.key else {}
        return key | {"X-OpenViking-Account": self.account, "X-OpenViking-User": self.user}

    async def prepare(self) -> None:
        """Where it has keys, it ignores the account and user that we name, and acts as those of the key."""
        seen = record(await self.call("GET", "/health", absent=[404])) if self.target.key else {}
        if seen.get("auth_mode") != "api_key":
            return
        if seen.get("role") == "root":
            raise Blocked("server_key", f"{self.who} lets its root key read no memories. Give a user's key.")
        account, user = seen.get("account_id"), seen.get("user_id")
        # An account's admin may act for its users. With no account named, it is the key's.
        if ("/" in self.target.namespace and account != self.account) or (
            seen.get("role") == "user" and user != self.user
        ):
            raise Blocked("server_key", f"That key for {self.who} is another user's. Use --namespace {account}/{user}.")

    def _uri(self, name: str) -> str:
        return f"{self.root}/{MARK}/{name}.md"

    async def add(self, fact: Fact) -> str:
        body = {
            "uri": self._uri(fact.name),
            "content": fact.text,
            "mode": "replace" if await self.has(fact.name) else "create",
        }
        self.at(await self.call("POST", "/api/v1/content/write", body), "result", sort=dict)
        return fact.name

    async def remove(self, remote_id: str) -> None:
        await self.call("DELETE", "/api/v1/fs", absent=[404], uri=self._uri(remote_id), recursive=False)

    async def has(self, remote_id: str) -> bool:
        return await self.call("GET", "/api/v1/content/read", absent=[404], uri=self._uri(remote_id)) is not None

    async def pages(self) -> AsyncIterator[Page]:
        await self.prepare()
        peers = f"viking://user/{self.user}/peers"  # An agent such as Hermes keeps what it learns in a folder here.
        folders, seen = [peers, self.root], set[str]()
        while folders:
            folder, offset, more = folders.pop(), 0, True
            while more:
                query = {"uri": folder, "output": "original", "sort_by": "name", "limit": PAGE, "offset": offset}
                if (answer := await self.call("GET", "/api/v1/fs/ls", absent=[404], **query)) is None:
                    await self.call("GET", "/api/v1/system/status")  # A missing folder looks like a wrong address.
                    break
                listed = self.at(answer, "result", sort=list)
                self.fresh(seen, (self.at(each, "uri") for each in listed))
                # The files that start with a dot are summaries of the others.
                inside = [e for e in listed if e["uri"].startswith(f"{folder}/") and "/." not in e["uri"]]
                below = "/memories" if folder == peers else ""
                folders += [each["uri"].rstrip("/") + below for each in inside if each.get("isDir")]
                files = [await self._entry(e["uri"], moment(e.get("modTime"))) for e in inside if not e.get("isDir")]
                yield Page(list(filter(None, files)))
                offset, more = offset + len(listed), bool(listed and answer.get("has_more"))

    async def _entry(self, uri: str, said_at: float | None) -> Entry | None:
        answer = await self.call("GET", "/api/v1/content/read", absent=[404], uri=uri)
        ours = uri.startswith(f"{self.root}/{MARK}/")
        name = uri.rpartition("/")[2].removesuffix(".md") if ours else uri
        return None if answer is None else Entry(name, self.at(answer, "result"), said_at, ours)
