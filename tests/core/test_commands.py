"""Declarations, typed lines, and what chat may not do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills import registry
from skills.core import parsing
from skills.core.commands import FILE, LOCAL_ONLY
from skills.core.errors import Refusal
from skills.help.commands import TOPICS
from tests.support.household import text

COMMANDS = registry.commands()


def parsed(line, paths=False):
    name, rest = parsing.split_name(line, COMMANDS)
    return parsing.parse(COMMANDS[name].usage(local=paths), rest, local=paths)


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("remember I don't use  --force, ever", {"text": "I don't use  --force, ever"}),
        ('Remember "Bob" is my cat --kind identity', {"text": '"Bob" is my cat', "kind": "identity"}),
        ('remember --project "the shed" It leaks', {"project": "the shed", "text": "It leaks"}),
        ("recall —limit 3 my home", {"limit": "3", "query": "my home"}),
        ('remember "Run make --project x" --kind procedure', {"text": "Run make --project x", "kind": "procedure"}),
        ("recall my home --limit=3", {"limit": "3", "query": "my home"}),
        ("TASK comment 4 two\nlines", {"id": "4", "text": "two\nlines"}),
        ("approve 1, 2 #3", {"ids": "1, 2 #3"}),
        ("review --all approve --yes", {"all": "approve", "yes": True}),
    ],
)
def test_typed_lines(line, values):
    assert parsed(line) == values


def test_paths_are_typed_only_at_the_terminal():
    assert parsed('import "my export.zip" b.json', paths=True) == {"file": ["my export.zip", "b.json"]}
    assert parsed(r"import 'a (1).zip' b\ c.zip", paths=True) == {"file": ["a (1).zip", "b c.zip"]}
    with pytest.raises(Refusal):
        parsed("import /etc/passwd")


@given(st.sampled_from(sorted(COMMANDS)), st.text(st.sampled_from('-—="“” \nlimityesa1')), st.booleans())
def test_any_line_gives_known_arguments_or_a_refusal(name, rest, local):
    usage = COMMANDS[name].usage(local=local)
    try:
        values = parsing.parse(usage, rest, local=local)
    except Refusal:
        return
    assert set(values) <= {each.name for each in usage.parameters}


def test_every_declaration_is_complete():
    for command in COMMANDS.values():
        assert command.topic in TOPICS and 0 < len(command.help) <= 100, command.name
        for parameter in command.parameters if command.where != "buttons" else ():
            assert parameter.help != parameter.name, (command.name, parameter.name)


async def test_chat_cannot_name_a_file_on_this_machine(home, sam, tmp_path):
    for command in COMMANDS.values():
        for name in command.marked(FILE) | command.marked(LOCAL_ONLY):
            for value in (str(tmp_path), tmp_path):
                assert (await home.bot.host.run(sam.caller, command.name, {name: value})).refused, command.name
    assert (await sam.do("board")).data["to do"] == []


async def test_chat_cannot_type_what_only_buttons_or_the_operator_may(home, sam):
    for command in COMMANDS.values():
        if command.where != "everywhere":
            reply = await home.bot.host.run(sam.caller, command.name, {})
            assert reply.refused and "no such command" in reply.text, command.name


async def test_mistakes_say_what_to_do(sam):
    assert "`/recall`" in text(await sam.do("recal bees"))
    assert "`/task add`" in text(await sam.do("task"))
    assert "`/why ID`" in text(await sam.do("why"))
    assert "'strict', 'balanced' or 'trusting'" in text(await sam.do("mode lax"))


async def test_help_leads_with_the_commands_that_matter_and_explains_each(sam):
    assert (await sam.do("help")).text.split("\n\n")[1].startswith("\x02import\x03")
    assert "Its kind" in text(await sam.do("help remember"))


async def test_control_characters_never_get_in(sam):
    await sam.do("task add \x1b[31mred\x02alert\x03\ud800")
    assert (await sam.do("board")).data["to do"][0]["title"] == "[31mredalert"
