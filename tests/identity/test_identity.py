import re
import time

import pytest

from skills.core.hooks import STARTERS
from skills.memory import sharing
from store.records import Status
from store.tables import metadata
from store.tables.base import PRIVATE
from tests.identity.conftest import asked, link
from tests.support.chatgpt import chat
from tests.support.household import text

pytestmark = pytest.mark.both_engines


async def everything(member):
    """All that a person can see of their own, without the numbers of the history's lines."""
    memories = [each for status in Status for each in (await member.do(f"memories --status {status}")).data]
    found = [(hit["conversation"], hit["text"]) for hit in (await member.do("search bees Leeds York swim")).data]
    tasks = (await member.do("board")).data
    return memories, (await member.do("conversations")).data, sorted(found), tasks, (await member.do("mode")).data


async def test_a_first_use_joins_and_explains(sam):
    await sam.do("status")
    (welcome,) = sam.inbox
    assert "10 MB" in welcome.text and "I store" in welcome.text
    await sam.do("status")
    assert len(sam.inbox) == 1


async def test_a_stranger_gets_no_profile(home):
    stranger = home.member("mallory", admitted=False)
    for reply in (await stranger.do("join"), await stranger.say("hello"), await stranger.do("help")):
        assert reply.refused and "private" in reply.text
    assert (await home.operator("").do("profiles")).data == []


async def test_a_display_name_claims_no_profile(home, sam):
    await sam.do("join")
    await home.operator("sam").has("I keep bees")
    assert (await sam.do("memories")).data == []
    assert (await home.operator("discord:sam").do("whoami")).data["aliases"] == ["discord:sam"]


async def test_linking_asks_with_both_accounts_and_their_counts(sam, twin):
    await sam.has("I keep bees")
    await twin.do(f"link {(await sam.do('link')).data['code']}")
    assert [(item.text, item.note) for item in asked(sam).items] == [
        ("discord:sam", "1 conversation, 1 memory"),
        ("matrix:@sam:home", "0 conversations, 0 memories"),
    ]
    assert (await twin.do("memories")).data == []
    assert (await twin.press(asked(sam), "Yes, both are me")).refused
    await sam.press(asked(sam), "Yes, both are me")
    assert [each["text"] for each in (await twin.do("memories")).data] == ["I keep bees"]
    assert (await sam.press(asked(sam), "Yes, both are me")).refused


async def test_no_means_no(sam, twin):
    await link(sam, twin, "No")
    assert (await sam.press(asked(sam), "Yes, both are me")).refused
    assert (await sam.do("whoami")).data["aliases"] == ["discord:sam"]


async def test_a_code_is_single_use_and_short_lived(home, sam, twin, monkeypatch):
    code = (await sam.do("link")).data["code"]
    await twin.do(f"link {code}")
    assert (await home.member("alex").do(f"link {code}")).refused
    await sam.press(asked(sam), "No")
    code, later = (await sam.do("link")).data["code"], time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    assert (await twin.do(f"link {code}")).refused


async def test_guesses_are_limited(sam, twin):
    code = (await sam.do("link")).data["code"]
    for _ in range(5):
        assert "wrong" in (await twin.do("link AAAA-AAAA")).text
    assert "too many" in (await twin.do(f"link {code}")).text


async def test_a_merge_folds_repeats_and_sends_conflicts_to_review(sam, twin):
    await sam.has("I keep bees")
    await twin.has("I keep bees", "pending")
    leeds = await sam.has("I live in Leeds", date="2023-01-01")
    york = await twin.has("I live in York", date="2025-01-01")
    await twin.do("task add Call the vet")
    await twin.do("mode strict")
    counts = (await link(sam, twin)).data
    assert counts == {"conversations": 2, "memories": 2, "tasks": 1, "folded": 1, "conflicts": 1, "forgotten": 0}
    memories = {memory.text: memory for memory in await twin.memories()}
    assert (memories["I keep bees"].status, len(memories["I keep bees"].evidence)) == ("active", 2)
    assert (memories["I live in York"].status, memories["I live in York"].conflicts_with) == ("pending", [leeds])
    assert [card.note.split(" · ")[0] for card in sam.cards] == [f"Memory {york}"] and not twin.cards
    assert sam.cards[0].title.startswith("Which is true now?")
    assert "Call the vet" in text(await sam.do("board"))
    assert (await sam.do("mode")).data == {"mode": "strict"}


async def test_the_same_export_on_both_sides_is_one_history(sam, twin):
    await sam.imports(chat("a", "I live in Leeds. Where can I swim?"))
    await twin.imports(chat("a", "I live in Leeds. Where can I swim?", "And where can I skate?"))
    await link(sam, twin)
    (conversation,) = (await sam.home.operator("discord:sam").do("conversations")).data
    assert len(conversation["messages"]) == 4
    assert [len(memory.evidence) for memory in await sam.memories()] == [1]
    assert len([hit for hit in (await sam.do("search swim")).data if "swim" in hit["text"]]) == 1


async def test_rejected_on_either_side_stays_rejected(sam, twin):
    await sam.has("I keep bees")
    await twin.has("I keep bees", "rejected")
    await sam.has("I play chess", "rejected")
    await twin.has("I play chess")
    await link(sam, twin)
    assert not await sam.memories()


async def test_what_one_side_forgot_is_erased_from_both_and_that_is_said(sam, twin):
    await sam.do(f"forget {await sam.has('I keep bees in Otley')} --yes")
    await twin.has("I keep bees in Otley")
    merged = await link(sam, twin)
    assert "for good" in asked(sam).text and "1 memory that one side had forgotten" in merged.text
    assert not await sam.memories()


async def test_unmerging_gives_each_side_back_exactly_what_it_had(sam, twin):
    for member, town, date in ((sam, "Leeds", "2023-01-01"), (twin, "York", "2025-01-01")):
        await member.has("I keep bees")
        await member.has(f"I live in {town}", date=date)
        await member.imports(chat("both", "Where can I swim?", *(["And skate?"] if member is twin else [])))
    await twin.do("mode strict")
    before = [await everything(each) for each in (sam, twin)]
    await link(sam, twin)
    await sam.press(sam.cards[0], "Keep new")
    await twin.press(await twin.do("unmerge"), "Undo the merge")
    after = [await everything(each) for each in (sam, twin)]
    for memory in after[1][0]:
        memory["reason"] = "A test put it here."  # Approving York was a real decision, and stands.
    assert after == before
    assert "York" not in repr(sam.inbox)


async def test_what_each_added_after_a_mistaken_merge_goes_with_them(sam, twin):
    await link(sam, twin)
    await twin.imports(chat("theirs", "I live in York. Where can I swim?"))
    await twin.do("remember I have a tortoise")
    await sam.do("remember I play the oboe")
    await sam.do("unmerge --yes")
    assert [memory.text for memory in await sam.memories()] == ["I play the oboe"]
    assert len(await twin.memories()) == 2
    assert [each["conversation"] for each in (await twin.do("conversations")).data] == ["theirs"]
    assert (await sam.do("search swim tortoise")).data == [] == (await sam.do("board")).data["done"]


async def test_merges_come_apart_in_order(home):
    people = [home.operator(name) for name in "abc"]
    for member, words in zip(people, ("I keep bees", "I play chess", "I speak Welsh"), strict=True):
        await member.has(words)
    await people[1].do("merge c --yes")
    await people[0].do("merge b --yes")
    assert len(await people[2].memories()) == 3
    await people[0].do("unmerge --yes")
    assert [len(await each.memories()) for each in people] == [1, 2, 2]
    await people[1].do("unmerge --yes")
    assert [memory.text for each in people for memory in await each.memories()][2] == "I speak Welsh"


async def test_a_queued_import_survives_a_merge(home, sam):
    await sam.imports(chat("a", "Where can I swim?"), drain=False)
    await home.operator("main").do("join", drain=False)
    await home.operator("main").do("merge discord:sam --yes")
    assert len((await sam.do("conversations")).data) == 1


def test_no_table_can_collide_when_it_is_merged():
    for name, rule in PRIVATE.items():
        safe = {"id", "origin_id", *(column for column, _ in rule.keys)}
        for constraint in metadata.tables[name].constraints:
            columns = set(constraint.columns.keys())
            if type(constraint).__name__ == "UniqueConstraint" and "space_id" in columns and rule.merge != "stay":
                assert columns & safe, name


async def test_a_card_decided_on_one_platform_shows_decided_on_the_other(sam, twin):
    memory_id = await sam.has("I keep bees", "pending")
    await link(sam, twin)
    await twin.do(f"approve {memory_id}")
    assert not sam.cards and [each for each in sam.inbox if re.fullmatch(rf"Kept: .* \(#{memory_id}\)", each.text)]


async def test_cards_follow_the_home_platform(sam, twin):
    await sam.has("I keep bees", "pending")
    await link(sam, twin)
    await twin.do("home")
    assert (len(sam.cards), len(twin.cards)) == (0, 1)


async def test_an_unlinked_account_keeps_nothing(sam, twin):
    await link(sam, twin)
    await twin.do("home")
    await sam.has("I keep bees", "pending")
    (card,) = twin.cards
    await sam.do("unlink matrix:@sam:home --yes")
    assert not twin.cards and (await twin.press(card, "Approve")).refused
    assert (await twin.do("memories")).data == []
    assert "only account" in (await sam.do("unlink")).text


async def test_recall_never_crosses_spaces(sam):
    await sam.has("I keep bees")
    await sam.imports(chat("w", "Where is the Leeds office?"), options="--space work")
    assert (await sam.do("search Leeds office")).data == []
    await sam.do("space work")
    assert (await sam.do("recall keep bees")).data == []
    assert (await sam.do("search Leeds office")).data[0]["conversation"] == "w"


async def test_a_card_decides_in_its_own_space(sam):
    await sam.has("I keep bees", "pending")
    await sam.do("space work")
    assert (await sam.press(sam.cards[0], "Approve")).text.startswith("Kept")


async def test_only_the_wording_of_a_shared_memory_crosses(home, sam):
    memory_id, alex = await sam.has("The bins go out on Tuesday"), home.member("alex")
    source = (await sam.memory(memory_id)).evidence[0]
    shared = await sam.do(f"share-memory {memory_id}")
    seen = await alex.do("household")
    assert [each["text"] for each in seen.data] == ["The bins go out on Tuesday"]
    assert source.conversation not in repr(seen)
    assert (await alex.do(f"unshare-memory {memory_id}")).refused
    await sam.press(shared, "Take back")
    assert (await alex.do("household")).data == []


async def test_a_project_or_a_name_outside_the_wording_does_not_cross(home, sam):
    memory_id = await sam.has("My son gets the bus at eight", project="Custody case", subject="child:Wilf")
    await sam.do(f"share-memory {memory_id}")
    async with home.app.db.write() as tx:
        common, _ = await sharing.household(tx)
        (copy,) = await common.memories.all()
        assert (copy.project, copy.subject) == (None, "child")
        await common.memories.update(copy, {"project": "Custody case"}, by="the first release", action="", batch="")
    for starter in STARTERS:
        await starter(home.app)
    seen = await home.member("alex").do("household")
    assert len(seen.data) == 1
    assert "Custody" not in repr(seen)
    assert (await sam.memory(memory_id)).project == "Custody case"


async def test_removing_a_memory_takes_its_copy_back(sam):
    memory_id = await sam.has("The bins go out on Tuesday")
    await sam.do(f"share-memory {memory_id}")
    await sam.do(f"reject {memory_id}")
    assert (await sam.do("household")).data == []


async def test_the_operator_gives_a_profile_an_account(home):
    operator = home.operator("sam")
    await operator.has("I keep bees")
    assert "alias add" in text(await operator.do("profiles"))
    assert (await operator.do("alias add discord:Sam")).refused
    await operator.do("alias add discord:42")
    assert len((await home.member("42").do("memories")).data) == 1
    await home.member("43").do("join")
    assert "merge" in (await operator.do("alias add discord:43")).text
    for line in ("alias add discord:44", "merge sam --yes", "profiles"):
        assert (await home.member("43").do(line)).refused
