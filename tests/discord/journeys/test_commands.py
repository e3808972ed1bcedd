import re

from adapters.discord.slash import SlashCommands
from tests.discord.simulator import answers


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
    assert len(declared) <= 100
    for command in declared:
        check(command)
        assert weight(command) <= 4000, command["name"]
    assert len(ada.user.available_commands()) == len(usages)


async def test_the_help_of_every_command_can_be_drawn(server, ada):
    for name in ("", *dict.fromkeys(usage.name.split()[0] for usage in server.bot.host.usages())):
        (answer, *_) = answers(await ada.slash("help", command=name))
        assert f"/{name}" in str(answer.components)
        assert not answer.attachments
