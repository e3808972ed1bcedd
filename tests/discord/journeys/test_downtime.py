from tests.discord.rig import export
from tests.discord.simulator import text_of
from tests.support.chatgpt import chat


async def titles(server, person):
    async with (await server.behind(person).context()).read() as space_tx:
        return [task.title for task in await space_tx.tasks.all() if task.kind in (None, "import")]


async def test_what_was_sent_while_the_bot_was_down_is_handled_once(server):
    ada, ben = server.person("ada"), server.person("ben")
    await ada.say("/task add before")
    await server.go_down()
    await ada.say(files=[export(chat("a", "Hello."), name="direct.zip")])
    for number in range(105):  # More than one request returns.
        await ben.say(f"small talk {number}", server.imports)
    await ben.say(where=server.imports, files=[export(chat("b", "Hello."), name="dropped.zip")])
    await ada.say("/task add meanwhile")

    for _ in range(2):
        await server.restart()
        assert await titles(server, ada) == ["before", "Import direct.zip", "meanwhile"]
        assert await titles(server, ben) == ["Import dropped.zip"]
    assert not any(message.attachments for message in server.imports.history())
    assert text_of(*ada.inbox).count("Got it") == 1


async def test_an_outage_while_catching_up_loses_nothing(server, monkeypatch):
    monkeypatch.setattr("adapters.discord.messages._FIRST_PAUSE", 0)
    ada = server.person("ada")
    await ada.slash("join")
    await server.go_down()
    await ada.say("/task add meanwhile")
    server.env.inject_error("GET", "/channels/*/messages", status=503)
    await server.restart()
    assert await titles(server, ada) == ["meanwhile"]
