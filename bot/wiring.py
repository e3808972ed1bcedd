"""The one place where adapters meet the skills. Heavy ones are imported only when first used."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from bot.settings import Settings
from skills import registry
from skills.core.app import App
from skills.core.chat import Platform
from skills.core.errors import Refusal
from skills.core.hooks import STARTERS
from skills.core.ports import Port, Ports
from skills.core.ports.agent_server import AgentServer
from skills.core.ports.chat_models import ChatModels
from skills.core.ports.embedder import Embedder
from skills.core.ports.exports import Exports
from skills.core.ports.hermes import Hermes
from skills.core.ports.memory_servers import MemoryServers
from skills.core.ports.networks import Networks
from skills.core.ports.share_pages import SharePages
from skills.core.ports.upload_page import UploadPage
from store.database import Database


def make_data_folder(settings: Settings) -> None:
    try:
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(
            f"I cannot use {settings.data}: {error.strerror}. Set HEARTHKEEP_DATA to a folder of yours."
        ) from error


@asynccontextmanager
async def wire(settings: Settings) -> AsyncIterator[App]:
    registry.commands()
    make_data_folder(settings)

    def exports() -> Exports:
        from adapters import exports

        return exports

    def upload_page() -> UploadPage:
        from adapters.web.server import UploadServer
        from skills.ingest.downloads import find

        return UploadServer(settings.web, settings.largest_upload_mb << 20, partial(find, app))

    def embedder() -> Embedder:
        from adapters.models.embedder import OnnxEmbedder

        return OnnxEmbedder(settings.embedder, stands_back=bool(app.platforms))

    def multilingual_embedder() -> Embedder:
        from adapters.models.embedder import DEFAULT_MODEL, MultilingualEmbedder

        if settings.embedder != DEFAULT_MODEL:  # The operator's own choice serves every space.
            return ports.embedder()
        return MultilingualEmbedder(stands_back=bool(app.platforms))

    def networks() -> Networks:
        from adapters.models.networks import OnnxNetworks

        return OnnxNetworks(stands_back=bool(app.platforms))

    def chat_models() -> ChatModels:
        from adapters.models.chat import HttpChatModels

        return HttpChatModels()

    def share_pages() -> SharePages:
        from adapters.shares.pages import BrowserPages

        return BrowserPages(settings.shares)

    def memory_servers() -> MemoryServers:
        from adapters.agents import servers

        return servers

    def agent_server() -> AgentServer:
        from adapters.agents.mcp.listener import Listener

        return Listener(app, settings.mcp)

    def hermes() -> Hermes:
        from adapters.agents.hermes.home import Homes

        return Homes()

    ports = Ports(
        agent_server=Port(agent_server),
        upload_page=Port(upload_page),
        chat_models=Port(chat_models),
        embedder=Port(embedder),
        exports=Port(exports),
        hermes=Port(hermes),
        memory_servers=Port(memory_servers),
        multilingual_embedder=Port(multilingual_embedder),
        networks=Port(networks),
        share_pages=Port(share_pages),
    )
    app = App(await Database.open(settings.data, settings.url), settings, ports)
    try:
        for starter in STARTERS:
            await starter(app)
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
