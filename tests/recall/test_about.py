import json

import pytest
from PIL import Image, ImageColor

from skills.recall.chart import COLOURS
from skills.recall.people import people
from store.records import Destination, Kind, Memory, Sensitivity
from tests.model.scripted import Said, error, serving
from tests.support.chatgpt import chat
from tests.support.household import household, text


@pytest.mark.parametrize(
    ("words", "labels"),
    [
        ("My wife Ines is a midwife", ["Ines (wife)"]),
        ("My little brother theo lives in Oregon", ["Theo (brother)"]),
        ("My manager is called aoife", ["Aoife (manager)"]),
        ("Pickle is our border terrier", ["Pickle (terrier)"]),
        ("I have a rabbit named Momo and my son, Finn, feeds it", ["Momo (rabbit)", "Finn (son)"]),
        ("My mum never drives", ["Your mum"]),
        ("My dad is Polish", ["Your dad"]),
        ("My sister recently moved", ["Your sister"]),
        ("I work as a teacher", []),
    ],
)
def test_people_are_known_by_how_they_are_introduced(words, labels):
    assert [each.label for each in people([Memory(words, Kind.IDENTITY, Destination.USER_PROFILE, 1)])] == labels


async def test_the_profile_is_the_portrait_with_people_and_projects_linked(sam):
    ada = [await sam.has(each) for each in ("My daughter Ada is nine", "Ada has asthma", "My daughter plays chess")]
    job = await sam.has("I lead the Atlas team", kind=Kind.CAREER)
    note = await sam.has("The database is Postgres", kind=Kind.ENVIRONMENT, project="Atlas")
    await sam.has("I live in Hull", "pending")
    await sam.has("My exam is on Friday", expires_at=1)
    reply = await sam.do("profile")
    assert {kind: [each["id"] for each in found] for kind, found in reply.data["kinds"].items()} == {
        "identity": ada,
        "career": [job],
    }
    assert reply.data["people"] == [{"name": "Ada", "relation": "daughter", "memories": tuple(ada)}]
    assert reply.data["projects"] == [{"name": "Atlas", "memories": [job, note]}]
    assert "Ada (daughter): born about 2016; has asthma; plays chess" in text(reply)
    assert "Hull" not in text(reply) and "Postgres" in text(await sam.do("profile atlas"))
    assert {each["id"] for each in (await sam.do("profile my daughter")).data} == set(ada)
    assert (await sam.do("profile Zebedee")).refused


async def test_a_long_profile_is_cut_in_chat_and_whole_at_the_terminal(home, sam):
    for number in range(5):
        await sam.has(f"I own clock number {number}{', and more' * 90}", topic="possession")
    assert "and 2 more" in text(await sam.do("profile"))
    assert text(await home.operator("discord:sam").do("profile")).count("clock") == 5


async def test_a_line_is_corrected_through_its_section(sam):
    await sam.has("I'm on day 9 of a diet", date="2020-01-01")
    wrong = await sam.has("I live in Hull")
    shown = await sam.do("profile")
    assert "day 9" not in text(shown) and "day 9" in text(await sam.press(shown, "Over by now (1)"))
    behind = await sam.press(await sam.press(shown, "Open", 1), "Correct", 1)
    assert [each["id"] for each in behind.data] == [wrong]
    await sam.press(behind, "Edit", 1, text="I live in York")
    assert (await sam.do("profile --section home")).data == [
        {"section": "Home", "label": "Home", "text": "Home: York", "memories": (wrong,)}
    ]
    assert (await sam.do("profile --section attic")).refused and (await sam.do("profile --line 999")).refused


async def test_with_no_memories_there_is_advice(sam):
    for line, words in (("profile", "nothing about you"), ("stats", "nothing to draw"), ("ask who am I", "don't know")):
        assert words in (await sam.do(line)).text


@pytest.mark.both_engines
async def test_stats_draws_bars_in_proportion_to_the_counts(home, sam):
    for date in ("2023-01-10", "2023-01-20", "2023-04-02"):
        await sam.has(f"I bought a clock on {date}", date=date)
    await sam.has("I am a joiner", kind=Kind.CAREER, date="2023-04-03")
    await sam.has("I live in Hull", "pending")
    await home.member("kim").has("I keep bees")
    reply = await sam.do("stats")
    assert reply.data["periods"] == {"2023-01": 2, "2023-02": 0, "2023-03": 0, "2023-04": 2}
    assert (reply.data["kinds"], reply.data["sources"]) == ({"identity": 3, "career": 1}, {"chatgpt": 4})
    with Image.open(reply.files[0]) as picture:
        areas = {colour: area for area, colour in picture.crop((0, 0, 1100, 540)).getcolors(1 << 20)}
    first, second = (areas[ImageColor.getrgb(each)] for each in COLOURS[:2])
    assert first / second == pytest.approx(3, rel=0.05)


async def test_without_a_model_ask_gives_the_best_evidence(sam):
    await sam.has("I drive a Skoda")
    await sam.has("I drive a tank", "rejected")
    await sam.imports(chat("tyres", "Which tyres suit the car that I drive?"))
    reply = await sam.do("ask what car do I drive?")
    assert [each["text"] for each in reply.data["memories"]] == ["I drive a Skoda"]
    assert [each["conversation"] for each in reply.data["messages"]] == ["tyres"]
    assert reply.data["answer"] is None and "best evidence" in reply.text and "tank" not in text(reply)


@pytest.fixture
async def modelled(tmp_path):
    with serving() as server:
        async with household(tmp_path, model_servers={"house": server.url}) as home:
            sam = home.member("sam")
            await sam.has("I drive a Skoda")
            assert not (await home.operator("discord:sam").do("model use answer house small")).refused
            server.calls.clear()
            yield sam, server


async def test_a_model_is_sent_nothing_unasked_and_its_answer_cites(modelled):
    sam, server = modelled
    preview = await sam.do("ask what car do I drive? --since 2020")
    assert preview.question and {"Text goes to", "Size", "Price"} <= dict(preview.facts).keys()
    assert "Skoda" in text(await sam.press(preview, "Just the evidence")) and not server.calls
    server.will(Said('```json\n{"answer": "You drive a \\u0002Skoda\\u0003.", "evidence": [1]}\n```'))
    reply = await sam.press(preview, "Send")
    assert reply.data["answer"] == "You drive a Skoda." and "“I drive a Skoda”" in text(reply)
    (call,) = server.calls
    assert json.loads(call.text)["evidence"] == [{"n": 1, "memory": "I drive a Skoda", "date": "2026-03-01"}]


async def test_a_model_rewords_the_portrait_only_where_it_keeps_to_the_memories(modelled):
    sam, server = modelled
    gone, _ = [await sam.has(f"I use {each}", topic="software") for each in ("Zotero", "Vim")]
    await sam.has("I take insulin", sensitivity=Sensitivity.HEALTH)
    preview = await sam.press(await sam.do("profile"), "Reword")
    assert preview.question and not server.calls
    offers = [
        ([1], "drives a Ferrari"),
        ([1, 2], "drives a Skoda, Zotero"),
        ([7], "x"),
        ([2, 3], "uses Zotero and Vim"),
    ]
    server.will(Said("", "cut off"))
    assert "ran out of room" in (await sam.press(preview, "Send")).text
    server.will(Said(json.dumps({"sentences": [*({"from": n, "text": said} for n, said in offers), 5]})))
    reply = await sam.press(preview, "Send")
    assert reply.data["refused"] == 4 and "insulin" not in server.calls[0].text
    assert {"Transport: drives a Skoda", "Software: uses Zotero and Vim"} < {
        each["text"] for each in (await sam.do("profile")).data["portrait"]
    }
    assert (await sam.do(f"forget {gone} --yes")).data["confirmed"]
    assert "Software: uses Vim" in text(await sam.do("profile")) and not sam.home.holds("Zotero")


async def test_an_answer_that_rests_on_nothing_is_not_shown(modelled):
    sam, server = modelled
    claims = [{"answer": "A Ferrari.", "evidence": cited} for cited in ([], [7], [0], ["1"], [True], [[1]], 1)]
    whole = json.dumps({"answer": "A Ferrari.", "evidence": [1]})
    bad = [*(Said(json.dumps(each)) for each in claims), Said("A Ferrari."), Said('{"answer": 1, "evidence": [1]}')]
    for answer in (*bad, Said(whole, "cut off"), error(401)):
        server.will(answer)
        reply = await sam.do("ask what car do I drive? --yes")
        assert reply.data["answer"] is None and "Skoda" in text(reply) and "Ferrari" not in text(reply)
    assert len(server.calls) == len(bad) + 2
