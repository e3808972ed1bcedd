from tests.ingest.test_import import OSLO, TEA, outcomes, stored
from tests.support.chatgpt import chat
from tests.support.household import text


async def test_an_undone_import_can_be_run_again_clean(home):
    anna = home.operator("anna")
    first = await anna.imports(OSLO, TEA)
    asked = await anna.do("undo-import")
    assert asked.question
    assert len(await stored(anna)) == 2
    assert (await anna.press(asked, "Undo it")).data["conversations"] == 2
    assert (await stored(anna), await anna.memories()) == ({}, [])
    async with (await anna.context()).read() as space_tx:
        assert await space_tx.conversations.index.search(["oslo"], 5) == {}
    assert "nothing to undo" in (await anna.do("undo-import --yes")).text
    assert (await anna.imports(OSLO, TEA)).data == first.data


async def test_what_earlier_imports_gave_is_as_it_was(sam):
    await sam.imports(OSLO, TEA)
    history, memories = await stored(sam), await sam.memories()
    moved = chat("oslo", "I live in Oslo.", "I moved to Bergen. I live in Bergen now.", date="2026-05-01")
    await sam.imports(moved, chat("again", "I prefer tea to coffee."))
    await sam.do(f"approve {(await sam.memories('pending'))[-1].id}")
    assert await sam.memories("superseded")
    await sam.do("undo-import --yes")
    assert (await stored(sam), await sam.memories()) == (history, memories)
    assert not any("Bergen" in text(each) for each in sam.inbox)


async def test_a_memory_with_other_evidence_stays_and_a_rejection_holds(home):
    anna = home.operator("anna")
    await anna.imports(OSLO, TEA)
    oslo, tea = await anna.memories()
    await anna.imports(chat("again", "I live in Oslo."))
    await anna.do(f"reject {tea.id}")
    assert (await home.member("ben").do(f"undo-import {oslo.task_id} --yes")).refused
    await anna.do(f"undo-import {oslo.task_id} --yes")
    assert [each.conversation for each in (await anna.memory(oslo.id)).evidence] == ["again"]
    assert outcomes(await anna.imports(OSLO, TEA)) == {"imported": 2}
    assert [each.id for each in await anna.memories()] == [oslo.id]
