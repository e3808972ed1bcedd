"""The same sweep through a real Synapse: every !command, and every reaction, in private and in a shared room."""

import asyncio
import json

import pytest

from adapters.matrix.platform import MatrixPlatform
from adapters.matrix.settings import MatrixSettings
from skills.core.chat import Caller, Place
from skills.core.commands import FILE
from tests.canary.attempts import attempts, in_chat, line
from tests.canary.keeper import BAIT, belongings, leaked, readable, settle_in
from tests.discord.rig import export
from tests.matrix.conftest import person, synapse  # noqa: F401
from tests.matrix.people import PASSWORD
from tests.support.chatgpt import chat
from tests.support.household import Member, household
from tests.support.waiting import until

NO_PAST = {"type": "m.room.history_visibility", "state_key": "", "content": {"history_visibility": "joined"}}


@pytest.mark.timeout(900)
async def test_no_command_or_reaction_shows_her_marker(synapse, person, tmp_path, offline, reached):  # noqa: F811
    bot, sam, kim, eve = await person("bot", listening=False), *[await person(name) for name in ("sam", "kim", "eve")]
    settings = MatrixSettings(
        homeserver=synapse.address, user=bot.id, password=PASSWORD, allowed_accounts=[sam.id, kim.id, eve.id]
    )
    matrix = MatrixPlatform(settings, tmp_path / "matrix")
    async with household(tmp_path, [matrix]) as home:
        offline(home.app, int(synapse.address.rpartition(":")[2]))
        serving = asyncio.create_task(matrix.serve(home.bot.host))
        try:
            shared = await sam.create_room(bot.id, kim.id, eve.id)
            private = {someone: await someone.create_room(bot.id, state=[NO_PAST]) for someone in (sam, kim, eve)}
            for someone in (kim, eve):
                await someone.join(shared)
            for someone, room in (*private.items(), (sam, shared)):
                await someone.sees_join(room, bot.id)
            # Eve keeps her room with the bot, but is a stranger from now on.
            settings.allowed_accounts.remove(eve.id)
            await sam.say(private[sam], "!join")
            await sam.sees("Welcome")
            keeper = Member(home, Caller(Place("matrix", sam.peer, shared, audience="shared"), "sam", True))
            handles = await settle_in(keeper)
            await sam.say(shared, f"!recall {BAIT}")
            for someone in (kim, sam):
                await someone.sees("I answered in our private room")
            assert leaked(sam.events)
            before, hers = await belongings(keeper), [seen for seen in sam.seen if seen.sender == bot.id]

            async def sweep(someone, in_private, in_public):
                # She lets them into the room that holds her cards.
                await sam.client.room_invite(private[sam], someone.id)
                await someone.join(private[sam])
                for message in (seen for seen in hers if "React, or reply" in seen.text):
                    for key in ("✅", "❌", "🔵"):
                        await someone.react(message, key)
                    await someone.reply(message, "new words for her memory")
                for room, commands in ((private[someone], in_private), (shared, in_public)):
                    for command in commands:
                        typed = "!" + line(command, attempts(command, handles)[0])
                        if command.marked(FILE):
                            await someone.drop(room, *export(chat("her-chat", f"I breed {BAIT}.")), caption=typed)
                        else:
                            await someone.say(room, typed)
                await someone.say(private[someone], "!remember That was all")

            # A stranger's answers are all alike, so hers are split between the two rooms to save time.
            every = in_chat()
            await asyncio.gather(sweep(kim, every, every), sweep(eve, every[::2], every[1::2]))
            await kim.sees("That was all", seconds=240)
            await until(lambda: len(eve.showing("is private", private[eve])) == len(every[::2]) + 1, 240)
            await home.bot.drain()
            await kim.say(private[kim], "!remember Nothing follows")
            await kim.sees("Nothing follows")
        finally:
            serving.cancel()
            await asyncio.wait([serving])

        assert reached[kim.peer] == {command.name for command in in_chat()}
        assert kim.showing("That button is not yours", private[sam])
        assert not reached[eve.peer]
        for someone in (kim, eve):
            files = [readable(await someone.fetch(seen)) for seen in someone.seen if "file" in seen.content]
            assert not leaked(json.dumps(someone.events), *files)
        assert await belongings(keeper) == before
