import re

from adapters.discord.slash import SlashCommands
from tests.discord.simulator import answers, labels_of, text_of


def weight(node):
    """Discord's size of a command."""
    own = sum(len(str(node.get(key, ""))) for key in ("name", "description", "value"))
    return own + sum(weight(child) for child in (*node.get("options", ()), *node.get("choices", ())))


def check(node):
    assert re.fullmatch("[a-z0-9_-]{1,32}", node["name"])
    assert 1 <= len(node["description"]) <= 100, node["name"]
    options = node.get("options", [])
    assert len({option["name"] for option in options}) == len(options) <= 25, node["name"]
    for option in options:
        check(option)


async def test_the_real_commands_keep_the_limits_that_the_simulator_does_not_check(server, ada):
    usages = server.bot.host.usages()
    declared = SlashCommands(usages).declared()
    assert len(declared) <= 15
    assert declared.pop()["name"] == "Remember this"
    for command in declared:
        check(command)
        assert weight(command) <= 4000, command["name"]
    assert len(ada.user.available_commands()) == len(usages)


async def test_the_help_of_every_command_can_be_drawn(server, ada):
    for name in ("", *dict.fromkeys(usage.name.split()[0] for usage in server.bot.host.usages())):
        (answer, *_) = answers(await ada.slash("help", command=name))
        assert (server.commands.spell(name) if name else "/") in str(answer.components)
        assert not answer.attachments


async def test_every_name_still_works_when_it_is_typed(server, ada):
    for usage in server.bot.host.usages():
        assert server.commands.line(f"{usage.name} a b") == f"{usage.name} a b"
        assert server.commands.line(server.commands.spell(usage.name)[1:]) == usage.name
    number = await server.behind(ada).has("I keep bees")
    for line in (f"/why {number}", f"/memory why {number}", f"/memory why id:{number}", "/memory list status:active"):
        before = len(ada.inbox)
        await ada.say(line)
        assert "I keep bees" in text_of(*ada.inbox[before:]), line


async def test_whatever_names_a_memory_task_space_or_project_is_completed(server):
    for usage in server.bot.host.usages():
        for each in usage.parameters:
            numbered = re.search(r"(memor(y|ies)|task)('s|')? numbers?|numbers of memories", each.help)
            assert each.suggested or not (numbered or each.name in ("space", "project")), (usage.name, each.name)


async def test_completing_by_text(server, ada, ben):
    assert await ben.offered("why", "id") == {}
    assert await server.bot.host.accounts("discord") == []
    bees = await server.behind(ada).has("I keep bees " + "🐝" * 90, project="Hive")
    chess = await server.behind(ada).has("I play chess", "pending")
    task = (await server.behind(ada).do("task add Call the vet")).data["id"]
    await ada.slash("space", name="work")
    assert await ada.offered("why", "id", "bee") == {}
    assert list(await ada.offered("recall", "space", "pe")) == ["personal"]
    assert list(await ada.offered("recall", "project", "hi", space="personal")) == ["Hive"]
    await ada.slash("space", name="personal")
    ((label, value),) = (await ada.offered("why", "id", "KEEP bee")).items()
    assert value == str(bees) and len(label.encode("utf-16-le")) <= 200
    assert "I keep bees" in text_of(*answers(await ada.slash("why", id=label)))
    assert list((await ada.offered("approve", "ids")).values()) == [str(chess)]
    assert list((await ada.offered("reject", "ids", f"{bees} ")).values()) == [f"{bees} {chess}"]
    assert await ada.offered("task done", "id", "vet") == {f"#{task} · Call the vet (to do)": str(task)}


async def test_remember_this_takes_only_ones_own_words(server, ada, ben):
    said = await ada.say("My bike is a Brompton", server.general)
    refused = await ben.member.context_menu(server.general, "Remember this", said)
    assert "only your own words" in text_of(*answers(refused)) and not await server.behind(ben).memories()
    kept = await ada.member.context_menu(server.general, "Remember this", said)
    assert kept.response.ephemeral
    assert ["Brompton" in each.text for each in await server.behind(ada).memories()] == [True]


async def test_the_buttons_of_the_help_and_the_welcome_need_no_profile(server, ada):
    overview = (await ada.slash("help")).response
    assert "/memory list" in text_of(overview) and await server.bot.host.accounts("discord") == []
    assert "Your board" in text_of(*(await ada.press(overview, "My board")).followups)
    (welcome,) = [each for each in ada.inbox if "Welcome" in text_of(each)]
    assert "ChatGPT" in text_of(*(await ada.press(welcome, labels_of(welcome)[0])).followups)
