"""Memory servers, a file each. A new one is a module, a line here, and its name in the port's `Sort`."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from adapters.agents.servers import hindsight, holographic, honcho, ladybug, mem0, openviking, supermemory
from skills.core.ports.memory_servers import MemoryServer, Target

_OPENERS: dict[str, Callable[[Target], AbstractAsyncContextManager[MemoryServer]]] = {
    "hindsight": hindsight.Hindsight,
    "holographic": holographic.Holographic,
    "honcho": honcho.Honcho,
    "ladybug": ladybug.Ladybug,
    "mem0": mem0.Mem0,
    "openviking": openviking.OpenViking,
    "supermemory": supermemory.Supermemory,
}


def open(target: Target) -> AbstractAsyncContextManager[MemoryServer]:
    return _OPENERS[target.kind](target)
