"""The memory provider, loaded and called by the real Hermes."""

import ast
import json
import sys

import httpx
import yaml

from skills.agents import prompt_block
from skills.agents.hermes import speakers
from skills.core.ports.chat_models import tokens
from skills.memory import portrait
from store.records import Kind, Sensitivity, Status
from tests.support.household import text

QUESTION = "Where do I live?"
OWN_WORDS = (portrait.HEADING, prompt_block.BEARING, prompt_block.HELD_BACK, prompt_block.NOT_ALL)


def direct(user, platform="discord"):
    return {"platform": platform, "user_id": user, "chat_type": "dm"}


def settings(hermes):
    return json.loads((hermes.path / "plugins/hearthkeep/settings.json").read_text())


async def test_each_speaker_gets_their_own_memories_and_nobody_else_gets_any(served, hermes, caplog):
    sam, kim, lee = served.member("sam"), served.member("@kim:example.org", "matrix"), served.member("lee")
    await sam.has("I live in Leeds")
    await sam.has("I live with asthma", sensitivity=Sensitivity.HEALTH)
    await sam.has("I live on a boat", Status.PENDING)
    await kim.has("I live in Porto")
    await lee.has("I live in Oslo")
    assert (await kim.do("hermes recall on")).refused
    operator = served.operator(sam.peer)
    await operator.do(f"hermes plugin {hermes}")
    await kim.do("hermes recall on")
    await kim.do("space work")
    await kim.has("I live at the office")
    barred = [
        direct("lee"),
        direct("stranger"),
        direct("sam", "telegram"),
        direct("sam") | {"chat_type": "thread", "thread_id": "7"},
        direct("sam") | {"chat_type": "group"},
        direct("sam") | {"chat_type": None},
        direct("sam") | {"agent_context": "cron"},
        direct("sam", "cron"),
        {"platform": "cron"},
        {"platform": "cli"},
        {"platform": "desktop"},
    ]
    before = await sam.memories()
    to_sam, to_kim, *rest = await hermes(
        "prefetch", QUESTION, direct("sam"), direct("@kim:example.org", "matrix"), *barred
    )
    for told, town in ((to_sam, "Leeds"), (to_kim, "Porto")):
        facts = [line for line in told.splitlines() if line not in OWN_WORDS]
        assert facts == [f"Home: {town}", f"- Home: {town} (said 2026-03-01)"]
    assert rest == [""] * len(barred)
    assert await sam.memories() == before
    assert (await operator.do("hermes status")).data["unmapped"] == ["telegram:sam", "discord:stranger"]
    assert "discord:stranger" in caplog.text
    assert QUESTION not in caplog.text


async def test_hermess_model_gets_the_core_once_and_then_only_what_bears(served, hermes):
    sam = served.member("sam")
    for fact in ("My name is Sam Okafor", "My mobile is 07700 900123", "I play the cello", "I drive a Skoda"):
        await sam.has(fact)
    await sam.has("Use British spelling, always", kind=Kind.INSTRUCTION)
    await sam.has("I take warfarin", sensitivity=Sensitivity.HEALTH)
    allergy = await sam.has("My son Wilf is allergic to peanuts", sensitivity=Sensitivity.HEALTH)
    await sam.do(f"allow {allergy}")
    await served.operator(sam.peer).do(f"hermes plugin {hermes}")
    turns = ["Give me the command to list open ports", "Plan dinner for the kids", "Can I take aspirin?"]
    port = served.app.options.mcp.port
    sent = await hermes("converse", direct("sam"), port, turns, ["What number should they ring me on?"])

    for system, *_ in sent:
        assert all(each in system["content"] for each in ("Sam Okafor", "British spelling", "peanuts"))
        assert "cello" not in system["content"] and "900123" not in system["content"]
    assert [str(each).count("British spelling") for each in sent] == [1, 1, 1, 1]
    ports, dinner, aspirin, number = (each[-1]["content"] for each in sent)
    assert ports == turns[0]
    assert "peanuts" in dinner and "Skoda" not in dinner
    assert prompt_block.HELD_BACK in aspirin and "warfarin" not in str(sent)
    assert "07700 900123" in number and "900123" not in str(sent[:3])


async def test_the_budget_holds_and_each_way_of_ending_it_works(served, hermes):
    sam = served.operator("sam")
    for number in range(12):
        await sam.has(f"I live in flat {number} of the old mill by the canal")
    await sam.do(f"hermes plugin {hermes} --tokens 80 --terminal")
    plugin = settings(hermes)

    async def ask(token=plugin["token"], **more):
        request = {"platform": "cli", "query": QUESTION, "tokens": plugin["tokens"]} | more
        async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
            return await client.post(plugin["url"], json=request, headers={"Authorization": f"Bearer {token}"})

    answer = (await ask()).json()["text"]
    assert "old mill" in answer
    assert tokens(answer) <= 80
    assert (await ask(platform="desktop")).json()["text"] == answer
    assert (await ask(unattended=True)).json() == {"text": ""}
    assert (await ask((await sam.do("token new")).data["token"])).status_code == 401
    assert (await ask(tokens="many")).status_code == 400
    assert (await ask(query="x" * 300_000)).status_code == 413
    assert not served.holds(plugin["token"])
    await sam.do("hermes recall off")
    assert (await ask()).json() == {"text": ""}
    await sam.do(f"hermes plugin {hermes} --remove")
    assert (await ask()).status_code == 401
    assert not hermes.holds("MemoryProvider")
    assert not yaml.safe_load(hermes.config.read_text())["memory"]


async def test_without_a_port_the_plugin_starts_the_command(home, operator, hermes):
    await operator.has("I live in Leeds")
    await operator.do(f"hermes plugin {hermes}")
    plugin = settings(hermes)
    assert "url" not in plugin
    block, first, second = await hermes("late", QUESTION, direct("sam"))
    # The core could not be fetched as the conversation began, so it comes with the next turn, and only that one.
    assert block == "" and first.startswith(portrait.HEADING)
    assert second == f"{prompt_block.BEARING}\n- Home: Leeds (said 2026-03-01)"


async def test_another_provider_is_replaced_only_when_asked(operator, hermes):
    hermes.config.write_text(before := "memory:\n  provider: honcho\n")
    reply = await operator.do(f"hermes plugin {hermes}")
    assert reply.refused
    assert hermes.config.read_text() == before
    assert not (hermes.path / "plugins").exists()
    assert "It replaces honcho" in text(await operator.do(f"hermes plugin {hermes} --replace-provider"))
    assert hermes.config.read_text() == "memory:\n  provider: hearthkeep\n"
    source = ast.parse((hermes.path / "plugins/hearthkeep/__init__.py").read_text())
    imported = {each.module for each in ast.walk(source) if isinstance(each, ast.ImportFrom)}
    imported |= {name.name for each in ast.walk(source) if isinstance(each, ast.Import) for name in each.names}
    assert {each.partition(".")[0] for each in imported} - sys.stdlib_module_names == {"agent"}


async def test_a_merge_does_not_hand_on_the_opt_in(home, sam, operator, hermes):
    await sam.has("I live in Leeds")
    await operator.do(f"hermes plugin {hermes}")
    secret = settings(hermes)["environment"]["HEARTHKEEP_TOKEN"]
    request = speakers.Request(**direct("sam"), query=QUESTION, tokens=400)
    assert "Leeds" in await speakers.answer(home.app, secret, request)
    kim = home.operator("kim")
    await kim.has("I am a vet")
    await kim.do(f"merge {sam.peer} --yes")
    assert await speakers.answer(home.app, secret, request) == ""
