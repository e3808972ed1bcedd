"""The one place where adapters meet the skills. Heavy ones are imported only when first used."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

from bot.settings import Settings
from skills import catalog
from skills.app import App
from skills.chat import Platform
from skills.errors import Refusal
from skills.ingest.ports import Exports, UploadPage
from store.database import Database

if TYPE_CHECKING:
    from skills.agents.hermes.ports import Hermes
    from skills.agents.ports import AgentServer
    from skills.distil.candidate import Embedder
    from skills.distil.model.chat import ChatModels
    from skills.servers.port import MemoryServers
    from skills.share.model import SharePages


def make_data_folder(settings: Settings) -> None:
    try:
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(
            f"I cannot use {settings.data}: {error.strerror}. Set HEARTHKEEP_DATA to a folder of yours."
        ) from error


@asynccontextmanager
async def wire(settings: Settings) -> AsyncIterator[App]:
    catalog.commands()
    make_data_folder(settings)
    app = App(await Database.open(settings.data, settings.url), settings)

    def exports() -> Exports:
        from adapters import exports

        return exports

    def upload_page() -> UploadPage:
        from adapters.web.server import UploadServer
        from skills.ingest.downloads import find

        return UploadServer(settings.web, settings.largest_upload_mb << 20, partial(find, app))

    def embedder() -> "Embedder":
        from adapters.models.embedder import OnnxEmbedder

        return OnnxEmbedder(settings.embedder, stands_back=bool(app.platforms))

    def chat_models() -> "ChatModels":
        from adapters.models.chat import HttpChatModels

        return HttpChatModels()

    def share_pages() -> "SharePages":
        from adapters.shares.pages import BrowserPages

        return BrowserPages(settings.shares)

    def memory_servers() -> "MemoryServers":
        from adapters.agents import servers

        return servers

    def agent_server() -> "AgentServer":
        from adapters.agents.mcp.listener import Listener

        return Listener(app, settings.mcp)

    def hermes() -> "Hermes":
        from adapters.agents.hermes.home import Homes

        return Homes()

    app.provide("MemoryServers", memory_servers)
    app.provide("AgentServer", agent_server)
    app.provide("Hermes", hermes)
    app.provide("SharePages", share_pages)
    app.provide("ChatModels", chat_models)
    app.provide("Exports", exports)
    app.provide("UploadPage", upload_page)
    app.provide("Embedder", embedder)
    try:
        yield app
    finally:
        await app.close()


def platforms(settings: Settings) -> list[Platform]:
    configured: list[Platform] = []
    if settings.discord.configured:
        from adapters.discord.platform import DiscordPlatform

        configured.append(DiscordPlatform(settings.discord))
    if settings.matrix.configured:
        from adapters.matrix.platform import MatrixPlatform

        configured.append(MatrixPlatform(settings.matrix, settings.data / "matrix"))
    return configured
