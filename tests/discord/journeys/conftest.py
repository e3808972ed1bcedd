import pytest

from tests.discord.rig import discord_rig


@pytest.fixture
async def server(tmp_path):
    async with discord_rig(tmp_path) as rig:
        yield rig
