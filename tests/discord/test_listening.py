import pytest

from skills.core.errors import Refusal
from skills.core.replies import Reply, cmd
from tests.discord.simulator import answers, text_of


async def test_commands_come_from_the_declarations(server, host, ada):
    assert set(ada.user.available_commands()) == {"recall", "import", "task show", "task add", "help"}
    recall = server.env.backend.find_command("recall", None)
    assert len(recall["description"]) <= 100
    assert [option["name"] for option in recall["options"]] == ["query", "limit", "dry-run", "kind"]
    assert [choice["value"] for choice in recall["options"][3]["choices"]] == ["project", "career"]

    await ada.slash("recall", query="home", limit=3, **{"dry-run": True})
    await ada.slash("task add", title="Water the ferns")
    await ada.slash("task")
    assert [call[2:] for call in host.calls] == [
        ("recall", {"query": "home", "limit": 3, "dry_run": True}),
        ("task add", {"title": "Water the ferns"}),
        ("task", {}),
    ]


async def test_commands_are_spelled_as_discord_takes_them(host, ada):
    host.reply = Reply(f"Try {cmd('task')}, {cmd('task add Buy milk')} or {cmd('recall --kind project --dry-run')}.")
    result = await ada.slash("help")
    assert (
        text_of(result.response)
        == "Try `/task show`, `/task add title:Buy milk` or `/recall kind:project dry-run:True`."
    )


async def test_an_answer_in_a_server_is_for_the_caller_alone(server, host, ada, ben):
    host.reply = Reply("marker " * 1000)
    result = await ada.slash("help", server.general)
    assert text_of(*answers(result)).count("marker") == 1000
    assert len(answers(result)) == 2
    assert ben.sees() == []
    assert (host.caller.place.audience, host.caller.place.peer) == ("shared", ada.peer)


async def test_an_answer_in_direct_messages_stays_unless_it_is_ephemeral(host, ada):
    await ada.slash("help")
    host.reply = Reply("Your code.", ephemeral=True)
    await ada.slash("help")
    assert [(text_of(it), it.flags.ephemeral) for it in ada.inbox] == [("Fine.", False), ("Your code.", True)]


async def test_a_slow_command_is_acknowledged_in_time(server, host, ada):
    host.seconds = 500
    result = await ada.slash("help", server.general)
    assert result.acknowledged
    await server.env.advance_time(501)
    assert text_of(result.response) == "Fine."


async def test_who_is_admitted(server, host, ada):
    listed, stranger = server.person("listed", member=False), server.person("stranger", member=False)
    server.settings.users.append(listed.user.id)
    for person in (ada, listed, stranger):
        await person.say("hello")
    elsewhere = server.env.create_guild("Elsewhere")
    await elsewhere.add_member(stranger.user).slash(elsewhere.create_text_channel("chat"), "help")
    assert [call[1].admitted for call in host.calls] == [True, True, False, False]


async def test_leaving_the_server_ends_admission(server, host, ada, monkeypatch):
    await ada.say("hello")
    server.guild.remove_member(ada.member)
    monkeypatch.setattr("adapters.discord.people._TRUSTED_SECONDS", 0)
    await ada.say("hello")
    assert [call[1].admitted for call in host.calls] == [True, False]


async def test_an_outage_neither_admits_nor_turns_away(server, host, ada):
    server.env.inject_error("GET", "/guilds/*/members/*", status=503)
    result = await ada.slash("help")
    assert "Try again" in text_of(result.response)
    assert host.calls == []


async def test_only_what_is_meant_for_the_bot_is_read(server, host, ada):
    export = [("export.zip", b"zip")]
    link = "https://chatgpt.com/share/6789abcd"
    await ada.say("small talk", server.imports)
    await ada.say(f"My sister sent me {link}, Ben", server.imports)
    await ada.say(f"fetch this share {link}", server.general)
    await ada.say("look", server.imports, [("cat.png", b"png")])
    await ada.say("for you, Ben", server.general, export)
    assert host.calls == []

    await ada.say("words beside a file", server.imports, export)
    await ada.say(f"fetch this share {link}", server.imports)
    await ada.say(f"{server.env.bot.user.mention} fetch this", server.general)
    await ada.say("in\x02 private", files=export)
    await ada.say("/recall my home")
    assert [(method, text, [file.name for file in files]) for method, _, text, files in host.calls] == [
        ("said", "words beside a file", ["export.zip"]),
        ("said", f"fetch this share {link}", []),
        ("said", "fetch this", []),
        ("said", "in private", ["export.zip"]),
        ("typed", "recall my home", []),
    ]
    assert not server.env.bot.cached_messages
    assert list(server.env.bot.get_guild(server.guild.id).members) == [server.guild.me]


async def test_the_content_intent_is_asked_for_only_with_channels(server, host):
    assert server.env.bot.intents.message_content
    server.settings.channels.clear()
    intents = server.new_platform().client(host).intents
    assert {name for name, wanted in intents if wanted} == {"guilds", "guild_messages", "dm_messages"}


async def test_a_private_answer_to_a_message_leaves_only_a_note(server, host, ada, ben):
    host.reply = Reply("marker")
    await ada.say("", server.imports, [("export.zip", b"zip")])
    assert text_of(*ada.inbox) == "marker"
    assert "direct messages" in text_of(server.imports.last_message)

    server.close_direct_messages(ada)
    await ada.say("", server.imports, [("export.zip", b"zip")])
    assert "direct messages are closed" in text_of(server.imports.last_message)
    assert "marker" not in text_of(*ben.sees())


async def test_a_public_answer_goes_where_it_may(server, host, ada):
    host.reply = Reply("3 files.", private=False)
    await ada.say(server.env.bot.user.mention, server.general)
    assert text_of(server.general.last_message) == "3 files."
    await ada.say(server.env.bot.user.mention, server.channel_without("quiet", "send_messages"))
    assert "3 files.\nI lack a permission" in text_of(*ada.inbox)


async def test_an_upload_is_saved_privately_and_removed(server, host, ada, tmp_path):
    host.reply = None
    await ada.say("", server.imports, [("export.zip", b"z" * 200_000)])
    (upload,) = host.calls[0][3]
    with pytest.raises(Refusal, match="over the limit of 98 KB"):
        await upload.save(tmp_path / "file", 100_000)
    await upload.save(tmp_path / "file", 200_000)
    assert (tmp_path / "file").read_bytes() == b"z" * 200_000
    assert (tmp_path / "file").stat().st_mode & 0o777 == 0o600
    assert [await upload.remove(), await upload.remove()] == [True, True]
    assert server.imports.history() == []


async def test_an_upload_that_may_not_be_removed_says_so(server, host, ada):
    channel = server.channel_without("kept", "manage_messages")
    await ada.say(server.env.bot.user.mention, channel, [("export.zip", b"zip")])
    assert not await host.calls[0][3][0].remove()


async def test_a_commands_attachment_is_an_upload(server, host, ada, tmp_path):
    await ada.slash("import", server.general, paths=("export.json", b"[]"))
    (upload,) = host.calls[0][3]["paths"]
    await upload.save(tmp_path / "file", 10)
    assert (upload.name, upload.size, (tmp_path / "file").read_bytes()) == ("export.json", 2, b"[]")
