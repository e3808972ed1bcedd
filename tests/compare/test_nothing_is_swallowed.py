"""The fuller fact wins wherever memories meet, and a conflict takes nothing out of use."""

import sqlite3
import threading
from contextlib import closing

import pytest

from adapters.models.networks import OnnxEncoder
from skills.memory import gate
from store.records import Sensitivity, Status
from tests.dream.people import lines, settled
from tests.export.life import export
from tests.forget.conftest import talk
from tests.support.chatgpt import chat
from tests.support.household import text

PEANUTS, BOTH = "I am allergic to peanuts.", "I am allergic to peanuts and penicillin."


async def held(member):
    return {each.text.rstrip(".") + ".": each.status for each in await member.memories()}


async def imported(member, words=BOTH, date="2026-04-01"):
    await member.imports(chat(words, f"{words} What should I tell a new dentist?", date=date))
    return max(await member.memories(*Status), key=lambda each: each.id)


@pytest.mark.parametrize("order", [(PEANUTS, BOTH), (BOTH, PEANUTS)])
async def test_remembering_keeps_the_fuller_fact(sam, order):
    for words in (*order, PEANUTS):
        reply = await sam.do(f'remember "{words}"')
    assert reply.text == "Remembered." and await held(sam) == {BOTH: "active"}
    assert len((await sam.memories())[0].evidence) == 3


async def test_an_imported_addition_waits_while_the_approved_part_stays_in_use(sam):
    await sam.has(PEANUTS)
    fuller = await imported(sam)
    assert await held(sam) == {PEANUTS: "active", BOTH: "pending"} and not fuller.conflicts_with
    await sam.do(f"approve {fuller.id}")
    assert await held(sam) == {BOTH: "active"}
    await sam.do(f"undo {fuller.id}")
    assert await held(sam) == {PEANUTS: "active", BOTH: "pending"}
    await sam.do(f"reject {fuller.id}")
    assert await held(sam) == {PEANUTS: "active"}


async def test_a_part_stays_if_the_addition_was_edited_to_leave_it_out(sam):
    await sam.has("I am allergic to peanuts and cats.")
    fuller = await imported(sam, "I am allergic to peanuts, cats and penicillin.")
    await sam.do(f'edit {fuller.id} "I am allergic to penicillin."')
    await sam.do(f"approve {fuller.id}")
    assert list((await held(sam)).values()) == ["active", "active"]


async def test_undoing_the_import_of_an_addition_brings_the_part_back(sam):
    await sam.has(PEANUTS)
    await sam.do(f"approve {(await imported(sam)).id}")
    await sam.do("undo-import --yes")
    assert await held(sam) == {PEANUTS: "active"}


@pytest.mark.parametrize("status", ["pending", "rejected", "superseded"])
async def test_remembering_a_part_approves_nothing_more(sam, status):
    fuller = await sam.has(BOTH, status)
    await sam.do(f'remember "{PEANUTS}"')
    assert (await held(sam))[PEANUTS] == "active" and (await sam.memory(fuller)).status == status


async def test_a_rejected_part_neither_bars_the_fuller_fact_nor_comes_back_unseen(sam):
    await sam.do("mode trusting")
    await sam.has(PEANUTS, "rejected")
    assert (await imported(sam)).reason == gate.REJECTED_PART and await held(sam) == {BOTH: "pending"}


async def test_a_pinned_part_stays(sam):
    await sam.has(PEANUTS, pinned=True)
    await sam.do(f'remember "{BOTH}"')
    assert await held(sam) == {PEANUTS: "active", BOTH: "active"}


@pytest.mark.parametrize("arrives", [True, False])
@pytest.mark.parametrize(
    ("part", "fuller", "left"),
    [
        ("active", "active", {BOTH: "active"}),
        ("pending", "active", {BOTH: "active"}),
        ("active", "pending", {PEANUTS: "active", BOTH: "pending"}),
        ("active", "rejected", {PEANUTS: "active"}),
        ("rejected", "active", {BOTH: "pending"}),
    ],
)
async def test_merging_profiles_keeps_the_fuller_fact(home, arrives, part, fuller, left):
    ours, theirs = home.operator("a"), home.operator("b")
    await (ours if arrives else theirs).has(PEANUTS, part)
    await (theirs if arrives else ours).has(BOTH, fuller)
    before = [await each.memories(*Status) for each in (ours, theirs)]
    await ours.do("merge b --yes")
    assert await held(ours) == left
    await ours.do("unmerge --yes")
    assert [await each.memories(*Status) for each in (ours, theirs)] == before


async def test_restoring_an_export_keeps_the_fuller_fact(home, tmp_path):
    ours, theirs = home.operator("a"), home.operator("b")
    await ours.has(PEANUTS)
    await theirs.has(BOTH)
    await export(theirs, tmp_path / "out")
    await ours.do(f"import {tmp_path / 'out'} --yes")
    assert await held(ours) == {BOTH: "active"}


async def test_a_dream_restores_what_an_earlier_merge_hid(sam):
    await settled(sam)
    known = await sam.has(PEANUTS)
    await talk(sam, "later", "Dentist", BOTH, facts=[(known, BOTH)])
    await sam.do("dream")
    assert {key: each["new_text"] for key, each in (await lines(sam)).items()} == {("restore", known): BOTH}
    await sam.do("tidy apply cleaning")
    restored = await sam.memory(known)
    assert (restored.text, restored.sensitivity) == (BOTH, Sensitivity.HEALTH)
    await sam.do("tidy undo")
    assert (await sam.memory(known)).text == PEANUTS


async def test_a_new_number_is_a_conflict_and_the_old_stays_in_use(sam):
    old = (await sam.do('remember "My mobile number is 07700 900123."')).data["id"]
    assert (await sam.do('remember "My new mobile number is 07700 900456."')).data["conflicts_with"] == [old]
    assert [each["id"] for each in (await sam.do("recall mobile number")).data] == [old]


async def test_what_an_import_kept_stays_in_use_when_the_same_import_contradicts_it(sam):
    await sam.do("mode trusting")
    await sam.imports(
        chat("a", "I live in Leeds. Where can I swim?", date="2025-06-01"),
        chat("b", "I live in York. Where can I skate?", date="2026-01-01"),
    )
    first, second = await sam.memories()
    assert (first.status, second.status, second.conflicts_with) == ("active", "pending", [first.id])


@pytest.mark.parametrize(("which", "left"), [("new", {"Pudsey", "Otley"}), ("old", {"Armley"})])
async def test_old_and_new_go_by_the_day_also_after_keeping_both_on_another_card(sam, which, left):
    armley = await sam.has("Armley", date="2023-01-01")
    pudsey = await sam.has("Pudsey", "pending", date="2024-01-01", rival=armley)
    otley = await sam.has("Otley", "pending", date="2025-01-01", rival=pudsey)
    await sam.do(f"keep {otley} both")
    (card,) = [each for each in sam.cards if each.note.startswith(f"Memory {pudsey} ")]
    assert [each.text for each in card.items] == ["Old: Armley", "New: Pudsey", "New: Otley"], text(card)
    await sam.press(card, f"Keep {which}")
    assert {each.text for each in await sam.memories(Status.ACTIVE)} == left


async def test_a_chain_of_changes_is_settled_a_step_at_a_time(sam):
    armley = await sam.has("Armley", date="2023-01-01")
    pudsey = await sam.has("Pudsey", "pending", date="2024-01-01", rival=armley)
    otley = await sam.has("Otley", "pending", date="2025-01-01", rival=pudsey)
    for number, left in ((pudsey, "Pudsey"), (otley, "Otley")):
        await sam.do(f"keep {number} new")
        assert [each.text for each in await sam.memories(Status.ACTIVE)] == [left]


async def test_the_network_runs_neither_on_the_event_loop_nor_under_the_write_lock(home, tmp_path, monkeypatch):
    run, faults, calls = OnnxEncoder.run, [], []

    def watched(self, network, rows):
        calls.append(network)
        if threading.current_thread() is threading.main_thread():
            faults.append("event loop")
        with closing(sqlite3.connect(next(home.data.glob("*.db")), timeout=2)) as database:
            try:
                database.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                faults.append("write lock")
        return run(self, network, rows)

    ours, theirs, third = (home.operator(name) for name in "abc")
    await settled(ours)
    await ours.has(PEANUTS)
    await theirs.has("I am allergic to cats.")
    await third.has("I am allergic to wasps.")
    await export(third, tmp_path / "out")
    monkeypatch.setattr(OnnxEncoder, "run", watched)
    for line in ('remember "I am allergic to eggs."', "merge b --yes", f"import {tmp_path / 'out'} --yes", "dream", ""):
        calls.clear()
        await (ours.do(line) if line else imported(ours))
        assert "pairs" in calls and not faults, line
