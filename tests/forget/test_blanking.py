"""`blank-secrets`, on what was stored when less was known for a secret."""

import pytest

from skills.text.fingerprints import digest
from tests.forget.conftest import stored, talk
from tests.support.chatgpt import chat
from tests.support.household import text

IBAN = "GB82WEST12345698765432"
RENT = f"I pay my rent from {IBAN}"


@pytest.mark.both_engines
async def test_stored_secrets_are_blanked_and_nothing_else_changes(home, sam):
    said = f"DB_PASS=sunshine\n{RENT}. I live in Leeds."
    rent, leeds = await talk(sam, "a", f"About {IBAN}", said, "Enjoy the sunshine.", facts=[RENT, "I live in Leeds"])
    await sam.do(f"share-memory {rent}")
    async with (await sam.context()).write() as space_tx:
        task = await space_tx.tasks.add("Use login('sam', 'gannet77')")
    kim = home.member("kim")
    await talk(kim, "k", "Hers", "DB_PASS=marmalade")

    asked = await sam.do("blank-secrets")
    assert "DB_PASS=[secret]" in text(asked) and IBAN not in text(asked)
    assert (await stored(sam, "a"))[1] == said
    await sam.press(asked, "Blank them")

    assert await stored(sam, "a") == [
        "About [secret]",
        "DB_PASS=[secret]\nI pay my rent from [secret]. I live in Leeds.",
        "Enjoy the sunshine.",
    ]
    memories = [await sam.memory(each) for each in (rent, leeds)]
    assert [(each.text, each.evidence[0].quote) for each in memories] == [
        ("I pay my rent from [secret]",) * 2,
        ("I live in Leeds",) * 2,
    ]
    assert "[secret]" in text(await sam.do(f"task show {task.id}"))
    assert not any(home.holds(each) for each in (IBAN, IBAN.lower(), "gannet77", "PASS=sunshine"))
    assert await stored(kim, "k") == ["Hers", "DB_PASS=marmalade"]
    assert (await sam.do("blank-secrets")).data == {"blanked": 0}


async def test_every_space_and_the_files_that_we_wrote_are_reached(home):
    operator = home.operator("sam")
    await operator.do("space work")
    await talk(operator, "a", "Setup", "DB_PASS=sunshine")
    await operator.do("space personal")
    folder = home.app.folder((await operator.context()).profile)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "share.md").write_text("DB_PASS=sunshine")
    (folder / "other.md").write_text("Enjoy the sunshine.")
    assert (await operator.do("blank-secrets --yes")).data["blanked"] == 1
    assert [each.name for each in folder.glob("*.md")] == ["other.md"]


async def test_a_sentence_that_was_forgotten_with_its_secret_in_it_stays_forgotten(home, sam):
    async with (await sam.context()).write() as space_tx:
        await space_tx.fingerprints.add([digest(home.app.db.key, RENT)], "forgotten")
    await sam.imports(chat("a", f"Hello. {RENT}. I live in Leeds."))
    assert (await stored(sam, "a"))[1] == "Hello. [forgotten] I live in Leeds."
