"""The ports to the outside world: a Protocol for each in this folder, and the set of them that bot.wiring fills."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:  # The reader's process imports one port, and starts sooner without the rest.
    from skills.core.ports.agent_server import AgentServer
    from skills.core.ports.chat_models import ChatModels
    from skills.core.ports.embedder import Embedder
    from skills.core.ports.exports import Exports
    from skills.core.ports.hermes import Hermes
    from skills.core.ports.memory_servers import MemoryServers
    from skills.core.ports.networks import Networks
    from skills.core.ports.share_pages import SharePages
    from skills.core.ports.upload_page import UploadPage

T = TypeVar("T")


class Port(Generic[T]):
    """Call it for its adapter, which is made on first use to keep start-up short."""

    def __init__(self, make: Callable[[], T]) -> None:
        self.provide(make)

    def provide(self, make: Callable[[], T]) -> None:
        self._make = make
        self._made: T | None = None

    def __call__(self) -> T:
        if self._made is None:
            self._made = self._make()
        return self._made

    async def close(self) -> None:
        closing = getattr(self._made, "close", lambda: None)()
        if inspect.isawaitable(closing):
            await closing


@dataclass(frozen=True, kw_only=True)
class Ports:
    # They close in this order: first those that take requests, which may use the others.
    agent_server: Port[AgentServer]
    upload_page: Port[UploadPage]
    chat_models: Port[ChatModels]
    embedder: Port[Embedder]
    exports: Port[Exports]
    hermes: Port[Hermes]
    memory_servers: Port[MemoryServers]
    multilingual_embedder: Port[Embedder]
    networks: Port[Networks]
    share_pages: Port[SharePages]

    async def close(self) -> None:
        for each in fields(self):
            await getattr(self, each.name).close()
