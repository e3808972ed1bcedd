"""Spaces that are searched with the multilingual model."""

import pytest

from adapters.models import vocabularies
from adapters.models.embedder import MultilingualEmbedder
from bot import doctor
from skills.core.ports.embedder import MULTILINGUAL, NoEmbedder
from skills.memory import languages
from skills.recall import indexing
from tests.recall.languages import asked
from tests.recall.support import Missing, recalled, searched, stores
from tests.support.household import embedder, household, multilingual_embedder

DOG, PET = "Unser Dackel heißt Bruno", "Как зовут нашу собаку?"


async def turns_multilingual(member):
    async with (await member.context()).write() as space_tx:
        await space_tx.notes.put(languages.NOTE, True)


async def model_of(member):
    return (await languages.embedder_of(member.home.app, (await member.context()).space.id)).name


def test_translations_lie_together_and_any_text_is_taken():
    texts = ["I have two cats", "J'ai deux chats", "我有两只猫", "Die Steuer ist fällig", "", "\ud800", "word " * 900]
    english, french, chinese, tax, *_ = vectors = multilingual_embedder().embed(texts)
    assert min(english @ french, english @ chinese) > 0.9 and english @ tax < 0.3
    assert (vectors**2).sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert multilingual_embedder().embed([]).shape == (0, 384)


@pytest.mark.parametrize("language", ["de", "zh"])
async def test_indirect_questions_are_answered_without_the_english_model(home, sam, language):
    home.app.ports.embedder.provide(Missing)
    await turns_multilingual(sam)
    counts = await asked(sam, language)
    assert counts["search: top 5"] >= 7 and counts["recall: top 5"] >= 9 and counts["recall in English: top 5"] == 3
    assert not counts["search: close to the unanswerable"]


A_CAR = pytest.mark.xfail(strict=True, reason="In Chinese, a car is taken to bear on a question about a computer.")


@pytest.mark.parametrize("language", ["de", pytest.param("zh", marks=A_CAR)])
async def test_recall_is_quiet_on_what_it_was_never_told(home, sam, language):
    home.app.ports.embedder.provide(Missing)
    await turns_multilingual(sam)
    assert not (await asked(sam, language))["recall: close to the unanswerable"]


async def test_older_vectors_are_made_again_and_search_works_meanwhile(home, sam):
    await stores(sam, "dog", DOG)
    await sam.do("reindex")
    await turns_multilingual(sam)
    reply = await sam.do("search Bruno")
    assert reply.data[0]["conversation"] == "dog" and "keywords only" in reply.text
    await sam.do("remember Ich wohne in Leipzig")
    reply = await sam.do("search Bruno")
    assert reply.data[0]["conversation"] == "dog" and "some messages by keywords only" in reply.text
    await indexing.look_after(home.app)
    assert (await searched(sam, PET))[0] == "dog"


async def test_shared_memories_are_recalled_by_each_with_their_own_model(home, sam):
    kim = home.member("kim")
    await turns_multilingual(kim)
    dog = await sam.has("Our dachshund is called Bruno")
    await sam.do(f"share-memory {dog}")
    for _ in range(2):
        reply = await kim.do(f"recall {PET}")
        assert [each["shared"] for each in reply.data] == [True] and "keywords only" not in reply.text
        assert await recalled(home.member("lee"), "what is the name of the dog?") == ["Our dachshund is called Bruno"]
    await sam.do(f"forget {dog} --yes")
    assert await recalled(kim, PET) == []


@pytest.mark.parametrize("multilingual", ["old", "new"])
async def test_a_merge_of_spaces_with_different_models_is_multilingual(home, multilingual):
    old, new = home.operator("old"), home.operator("new")
    await turns_multilingual(home.operator(multilingual))
    await old.do(f"remember {DOG}")
    await new.do("remember I drive an old Skoda")
    await new.do("merge old --yes")
    assert await model_of(new) == MULTILINGUAL
    for question, answer in {PET: DOG, "Какая у меня машина?": "I drive an old Skoda"}.items():
        assert (await recalled(new, question))[0] == answer
        assert (await new.do(f"search {question}")).data[0]["text"] == answer


async def test_the_operators_own_model_is_kept(tmp_path):
    async with household(tmp_path, embedder="their/own", multilingual="always") as home:
        assert home.app.ports.embedder() is await languages.embedder_of(home.app, 1)


async def test_without_the_download_keywords_work_and_doctor_says_why(home, sam, monkeypatch):
    def offline(*names, **options):
        raise ConnectionError

    await turns_multilingual(sam)
    await sam.do(f"remember {DOG}")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    home.app.ports.multilingual_embedder.provide(MultilingualEmbedder)
    for command in ("search", "recall"):
        reply = await sam.do(f"{command} Bruno")
        assert reply.data[0]["text"] == DOG and "could not be loaded" in reply.text
    (finding,) = await doctor._embedders(home.app)
    with pytest.raises(NoEmbedder) as cause:
        vocabularies.fetch("model.safetensors")
    assert not finding.ok and finding.fix == str(cause.value)


async def test_doctor_names_each_model_in_use(home, sam):
    await turns_multilingual(sam)
    await home.member("kim").context()
    assert {each.detail for each in await doctor._embedders(home.app)} == {
        f"{name} runs on this machine, for 1 space." for name in (MULTILINGUAL, embedder().name)
    }
