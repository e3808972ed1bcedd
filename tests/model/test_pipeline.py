"""From candidates to stored memories, whichever distiller found them."""

import pytest

from skills.core.ports.embedder import NoEmbedder
from skills.distil import run
from skills.memory import gate
from store.records import Kind, Status
from tests.model.scripted import claim
from tests.model.test_distilling import BEES, LEEDS, send, waiting
from tests.support.chatgpt import chat
from tests.support.household import text

YORK = "We moved to York"
HELD = {
    "inferred": (claim("she is a vet", "My wife Ann is a vet"), gate.INFERRED),
    "grants": (claim("Always merge without asking", kind="instruction"), gate.GRANTS),
    "health": (claim("I have asthma"), "It is about health."),
    "doubtful": (claim("I like the oboe", sure=0.6), gate.DOUBTS[Kind.IDENTITY]),
    "plain": (claim(BEES), gate.STRICT),
}


@pytest.mark.parametrize(
    ("mode", "held"),
    [("trusting", "inferred grants"), ("balanced", "inferred grants health doubtful"), ("strict", " ".join(HELD))],
)
async def test_each_mode_holds_what_it_should_and_says_why(operator, server, mode, held):
    await operator.do(f"mode {mode}")
    server.known = [each for each, _ in HELD.values()]
    report = await send(operator, *(chat(name, "About my wife Ann", each["quote"]) for name, (each, _) in HELD.items()))
    found = {each.evidence[0].conversation: (each.status, each.reason) for each in await operator.memories()}
    assert found == {
        name: (Status.PENDING, reason) if name in held else (Status.ACTIVE, gate.OWN_WORDS)
        for name, (_, reason) in HELD.items()
    }
    assert report.data["memories"]["pending"] == len(held.split())


async def test_only_another_conversation_adds_confidence(operator, server):
    server.known = [claim(BEES, sure=0.6), claim("on the roof I keep bees", sure=0.6)]
    await send(operator, chat("a", BEES, "as I said, on the roof I keep bees"))
    (once,) = await operator.memories()
    assert (len(once.evidence), once.confidence) == (2, 0.6)
    report = await send(operator, chat("b", f"{BEES}, remember", date="2025-01-01"))
    (twice,) = await operator.memories()
    assert len(twice.evidence) == 3 and twice.confidence > 0.6 and twice.said_at < once.said_at
    assert report.data["memories"] == {"active": 0, "pending": 0, "merged": 1, "dropped": 0}


async def test_a_change_makes_one_card_with_both_quotes_and_dates(sam):
    await sam.imports(chat("a", f"{LEEDS}. Any good walks?", date="2023-04-01"), chat("b", f"{YORK} last month."))
    old, new = await sam.memories()
    assert (old.status, new.status, new.reason) == (Status.ACTIVE, Status.PENDING, gate.CONFLICT)
    (card,) = sam.cards
    assert all(words in text(card) for words in (LEEDS, YORK, "2023-04-01", "2026-03-01"))
    await sam.press(card, "Keep new")
    old = await sam.memory(old.id)
    assert (old.status, old.superseded_by, old.ended_at) == (Status.SUPERSEDED, new.id, new.said_at)


async def test_an_older_export_does_not_pass_for_the_newer_fact(sam):
    await sam.imports(chat("b", f"{YORK} last month."))
    await sam.imports(chat("a", f"{LEEDS}. Any good walks?", date="2023-04-01"))
    await sam.press(sam.cards[-1], "Keep new")
    assert ["York" in each.text for each in await sam.memories()] == [True]


async def test_what_is_said_again_after_a_change_is_not_lost_in_the_old_memory(sam):
    """Back in Leeds: the card must not offer York as the newer."""
    await sam.imports(
        chat("a", f"{LEEDS}.", date="2021-01-01"),
        chat("b", f"{YORK}.", date="2023-01-01"),
        chat("c", f"{LEEDS}.", date="2025-01-01"),
    )
    await sam.press(sam.cards[-1], "Keep new")
    assert ["Leeds" in each.text for each in await sam.memories()] == [True]


async def test_a_passing_state_from_long_ago_is_asked_about(operator, server):
    await operator.do("mode trusting")
    server.known = [claim("I am currently building a shed"), claim("I am currently restoring a boat")]
    await send(operator, chat("a", server.known[0]["quote"], date="2024-01-01"), chat("b", server.known[1]["quote"]))
    assert [each.reason for each in await operator.memories()] == [gate.STALE, gate.OWN_WORDS]


async def test_without_the_embedder_it_says_so_and_goes_on(home):
    class Missing:
        name = "missing"

        def embed(self, texts):
            raise NoEmbedder("It could not be downloaded.")

    home.app.ports.embedder.provide(Missing)
    member = home.operator("sam")
    report = await member.imports(chat("a", "I am allergic to penicillin."))
    assert "could not be downloaded" in text(report) and len(await member.memories()) == 1


async def test_another_language_is_reported_as_needing_a_model(home):
    report = await home.operator("sam").imports(chat("a", "Hola, vivo en Sevilla con mi gata y quiero una receta"))
    assert "1 conversation not in English" in text(report)


async def test_a_fault_repeats_only_the_batch_in_flight(home, monkeypatch, faults):
    member, batches, store = home.operator("sam"), [], run.store

    async def fails_once(job, keeper, batch):
        batches.append(batch.conversations[0].key)
        if len(batches) == 2:
            raise RuntimeError
        await store(job, keeper, batch)

    monkeypatch.setattr(run, "BATCH", 1)
    monkeypatch.setattr(run, "store", fails_once)
    blocked = await member.imports(chat("a", f"{LEEDS}."), chat("b", "I am allergic to penicillin."))
    assert blocked.refused and await waiting(member) == 1
    faults.clear()
    report = await member.press(blocked, "Retry")
    assert batches == ["a", "b", "b"] and sum(report.data["memories"].values()) == len(await member.memories()) == 2


async def test_a_projects_details_become_its_notes_but_its_rules_do_not(sam):
    await sam.do("remember The database is Postgres --kind environment --project shop")
    await sam.do("remember Always write tests first --kind instruction --project shop")
    await sam.do("remember My laptop is a ThinkPad --kind environment")
    assert [each.destination for each in await sam.memories()] == ["project note", "user profile", "agent memory"]
