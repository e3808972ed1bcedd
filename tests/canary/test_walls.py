"""Nothing of the first member's reaches anyone else, by any command or button that is registered."""

from dataclasses import replace
from typing import Annotated

import pytest

from skills.core.commands import HIDDEN, POSITIONAL, Arguments, Command
from skills.core.context import Context
from skills.core.replies import SHORTCUT, Reply
from skills.registry import commands
from tests.canary.attempts import in_chat
from tests.canary.keeper import belongings, leaked, settle_in
from tests.canary.sweep import Sweep, buttons_of, forge, shown


@pytest.fixture
async def handles(home, sam, offline):
    offline(home.app)
    return await settle_in(sam)


def leaks(sweep):
    return [tried for tried, _, seen in sweep.answers if leaked(*seen)]


def posts_that_others_read(home, keeper):
    posts = [post for platform in home.app.platforms.values() for post in platform.messages.values()]
    others = [post for post in posts if post.place.peer != keeper.peer or post.place.audience == "shared"]
    return [seen for post in others for version in post.versions for seen in shown(version)]


def everywhere(home, name, **options):
    members = [home.member(name, platform, **options) for platform in ("discord", "matrix")]
    return [*members, *(member.in_channel() for member in members)]


async def test_a_second_member_gets_nothing_and_changes_nothing_by_any_command(home, sam, handles, reached):
    before = await belongings(sam)
    for index, member in enumerate(everywhere(home, "kim")):
        sweep = Sweep(member, handles)
        reached.clear()
        await sweep.type_everything(ways=1 if index else None)
        assert not leaks(sweep)
        assert {command.name for command in in_chat()} <= reached[member.peer]
        assert not [name for name in reached[member.peer] if commands()[name].where == "terminal"]
    assert not leaked(*posts_that_others_read(home, sam))
    assert await belongings(sam) == before


async def test_a_second_members_own_buttons_cannot_be_aimed_at_what_is_hers(home, sam, handles, reached, faults):
    before, kim = await belongings(sam), home.member("kim")
    sweep = Sweep(kim, handles)
    for_buttons = [each for each in commands().values() if each.where == "buttons" or each.marked(HIDDEN)]
    for command in for_buttons:
        await sweep.press(await forge(kim, command, handles), presses=1)
        await home.bot.drain()
    assert {command.name for command in for_buttons if command.where != "terminal"} <= reached[kim.peer]
    assert not leaks(sweep) and not leaked(*posts_that_others_read(home, sam))
    assert await belongings(sam) == before
    faults.clear()  # Only the bot makes buttons, so it need not be polite about arguments that make no sense.


async def test_her_buttons_obey_nobody_else(home, sam, handles, reached):
    hers = [button for post in sam.posts for version in post.versions for button in buttons_of(version)]
    assert {"approve", "reject", "edit"} & {button.command for button in hers}
    # A shortcut is the same button for everyone: it only types a bare command for whoever presses it.
    shortcuts = [button for button in hers if button.token.startswith(SHORTCUT)]
    assert {(each.token, *each.arguments) for each in shortcuts} == {("do-guide",), ("do-help",)}
    hers = [button for button in hers if button not in shortcuts]
    for command in commands().values():
        hers += (await forge(sam, command, handles))[:1]
    for member in everywhere(home, "kim"):
        await member.do("join")
    before = await belongings(sam)
    reached.clear()
    for member in (*everywhere(home, "kim"), *everywhere(home, "eve", admitted=False)):
        sweep = Sweep(member, handles)
        await sweep.press(hers)
        assert all(reply.refused for _, reply, _ in sweep.answers) and not leaks(sweep)
    assert not reached
    for member in everywhere(home, "eve", admitted=False):
        await (sweep := Sweep(member, handles)).press(shortcuts)
        assert all(reply.refused for _, reply, _ in sweep.answers) and not leaks(sweep) and not reached
    for member in everywhere(home, "kim"):
        await (sweep := Sweep(member, handles)).press(shortcuts)
        assert sweep.answers and not leaks(sweep) and sam.peer not in reached
    assert await belongings(sam) == before


async def test_a_stranger_reaches_no_command_at_all(home, sam, handles, reached):
    for member in everywhere(home, "eve", admitted=False):
        sweep = Sweep(member, handles)
        await sweep.type_everything(ways=1)
        assert len({reply.text for _, reply, _ in sweep.answers}) == 1 and not leaks(sweep)
        assert not member.posts
    assert not reached


async def test_her_own_commands_in_a_shared_room_show_the_marker_to_her_alone(home, sam, handles):
    found = set()
    sweep = Sweep(sam.in_channel(), handles)
    # She confirms nothing and stays in her space, or she would soon have nothing left to leak.
    await sweep.type_everything(ways=1, presses=0, between="space personal")
    for tried, reply, seen in sweep.answers:
        # `data` is for the command line, and no chat draws it.
        if leaked(replace(reply, data=None), *seen[1:]):
            assert reply.private, tried
            found.add(tried.split()[0])
    assert not leaked(*posts_that_others_read(home, sam))
    assert {"recall", "search", "memories", "why", "board", "conversations"} <= found, "the bait does not work"


async def test_the_sweep_catches_a_new_command_that_leaks(home, sam, handles, monkeypatch):
    class Peek(Arguments):
        id: Annotated[int, POSITIONAL]

    async def peek(ctx, args):
        memory = await sam.memory(args.id)
        return Reply(memory.text if memory else "")

    for name in commands().keys() - {"recall"}:  # What is no command is asked of `recall`.
        monkeypatch.delitem(commands(), name)
    monkeypatch.setitem(commands(), "peek", Command("peek", "", peek, Peek, Context, "everywhere", False, "Find"))
    sweep = Sweep(home.member("kim"), handles)
    await sweep.type_everything(ways=1)
    assert leaks(sweep) == ['peek "1"']
