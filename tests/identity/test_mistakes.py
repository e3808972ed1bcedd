"""Links that were a mistake, or that do not go smoothly. Nothing may be lost or left with the wrong person."""

import pytest

from tests.identity.conftest import link
from tests.support.household import text


async def all_of(member, *spaces):
    return "".join([text(await member.do(line)) for s in spaces for line in (f"space {s}", "memories", "board")])


@pytest.mark.both_engines
async def test_what_each_added_to_any_space_goes_with_them(sam, twin):
    await twin.do("space work")
    await link(sam, twin)
    for line in ("task add Feed the tortoise", "space diary", "remember I have a tortoise", "never politics"):
        await twin.do(line)
    for line in ("space work", "remember I play the oboe"):
        await sam.do(line)

    await twin.do("unmerge --yes")

    ours, theirs = [await all_of(each, "personal", "work", "diary") for each in (sam, twin)]
    assert "oboe" in ours and "tortoise" not in ours
    assert "Feed the tortoise" in theirs and "I have a tortoise" in theirs and "oboe" not in theirs
    assert "1. politics" in text(await twin.do("never"))
    assert "undid the link" in sam.inbox[-1].text


async def test_an_export_made_meanwhile_does_not_stay_in_the_others_folder(sam, twin):
    await twin.has("I have a tortoise")
    await link(sam, twin)
    (export,) = (await twin.do("export")).files
    await twin.do("unmerge --yes")
    assert not export.exists()


async def test_knowing_whose_a_task_is_posts_nothing_about_it(sam):
    task = (await sam.do("task add Feed the tortoise")).data["id"]
    await sam.do(f"task cancel {task}")
    assert [each.title for each in sam.inbox] == ["Welcome to Hearthkeep"]


async def test_an_unmerge_that_would_strand_one_half_is_left_to_the_operator(home, sam, twin):
    await sam.has("I keep bees")
    await link(sam, twin)
    await sam.do("unlink --yes")
    assert "was unlinked" in twin.inbox[-1].text

    assert (await twin.do("unmerge --yes")).refused and len(await twin.memories()) == 1
    assert "alias add" in (await home.operator(twin.peer).do("unmerge --yes")).text


async def test_a_merge_shares_no_more_than_was_shared(home, sam, twin):
    await sam.has("I still keep bees on the roof")
    shared = await twin.has("I keep bees on the roof")
    await twin.do(f"share-memory {shared}")

    assert (await link(sam, twin)).data["folded"] == 1
    assert [each["text"] for each in (await home.member("kim").do("household")).data] == ["I keep bees on the roof"]
    await sam.do("unmerge --yes")
    assert (await twin.do(f"unshare-memory {shared}")).data == {"unshared": 1}


async def test_what_was_told_again_after_forgetting_outlasts_a_merge(sam, twin):
    await sam.do(f"forget {await sam.has('I keep a wumpus')} --yes")
    await sam.do("remember I keep a wumpus")
    await link(sam, twin)
    assert [each.text for each in await sam.memories()] == ["I keep a wumpus"]


async def test_a_link_is_confirmed_with_direct_messages_closed_and_the_other_account_hears(home, sam, twin):
    home.app.platforms["discord"].closed.add(sam.peer)
    await twin.do(f"link {(await sam.do('link')).data['code']}")
    await sam.press(await sam.in_channel().do("link"), "Yes, both are me")
    assert twin.inbox[-1].title == "Linked"
