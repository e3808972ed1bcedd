"""Which sensitive memories, and which of the household's, an agent may have."""

from skills.core.replies import Reply
from skills.memory import disclosure
from store.records import Sensitivity, Status
from tests.support.household import text

HEALTH = {"sensitivity": Sensitivity.HEALTH}


async def going(member):
    async with (await member.context()).read() as space_tx:
        return [each.id for each in (await disclosure.leaving(space_tx)).memories]


async def asked(member):
    async with (await member.context()).read() as space_tx:
        return await disclosure.with_question(space_tx, Reply("Done."), await space_tx.memories.all(Status))


async def test_one_question_covers_all_that_are_unanswered_and_quotes_none(sam):
    nuts, asthma = await sam.has("I'm allergic to nuts", **HEALTH), await sam.has("I have asthma", **HEALTH)
    await sam.has("I have gout", Status.PENDING, **HEALTH)
    await sam.has("I keep bees")
    question = await asked(sam)
    assert "2 are about health or money" in question.text and "asthma" not in text(question)
    assert question.buttons[0].arguments == {"ids": [nuts, asthma]}
    await sam.do(f"withhold {asthma}")
    assert (await asked(sam)).buttons[0].arguments == {"ids": [nuts]}
    await sam.do(f"allow {nuts}")
    assert await asked(sam) == Reply("Done.")


async def test_a_no_outlasts_the_switch_and_off_takes_back_every_yes(sam):
    nuts, asthma, gout = [await sam.has(f"I have {each}", **HEALTH) for each in ("a nut allergy", "asthma", "gout")]
    listed = await sam.do("allow")
    assert listed.ephemeral and await going(sam) == []
    listed = await sam.press(listed, "Allow", 1)
    assert [each["allowed"] for each in listed.data] == [True, False, False] and await going(sam) == [nuts]
    await sam.do(f"withhold {asthma}")
    assert "You chose otherwise for 1" in (await sam.do("send-sensitive on")).text
    assert await going(sam) == [nuts, gout]
    await sam.do("send-sensitive off")
    assert await going(sam) == []


async def test_only_ones_own_sensitive_memories_can_be_answered_for(home, sam):
    asthma, bees = await sam.has("I have asthma", **HEALTH), await sam.has("I keep bees")
    assert "not about health or money" in (await sam.do(f"allow {asthma} {bees}")).text
    await (kim := home.member("kim")).has("I am a vet")
    assert (await kim.do(f"allow {asthma}")).refused
    assert await going(sam) == [bees]


async def test_a_merge_hands_on_a_no_but_not_a_yes(home, sam):
    nuts, asthma = await sam.has("I'm allergic to nuts", **HEALTH), await sam.has("I have asthma", **HEALTH)
    await sam.do(f"allow {nuts}")
    await sam.do(f"withhold {asthma}")
    await (kim := home.operator("kim")).context()
    await kim.do(f"merge {sam.peer} --yes")
    assert await going(kim) == []
    await kim.do("send-sensitive on")
    assert await going(kim) == [nuts]
