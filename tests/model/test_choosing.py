import json
import stat

import pytest

from bot import terminal
from skills.distil.model import sample
from skills.distil.model.examine import examine
from tests.model.scripted import Said, claim, error, memories, serving
from tests.support.chatgpt import chat, write_export
from tests.support.household import household, text

KEY = "made-up-key-123"


async def give_key(member, key=KEY):
    offer = await member.do("model key distil")
    assert (await member.press(offer, "Enter the key")).form
    return await member.press(offer, "Enter the key", key=key)


async def test_each_job_and_profile_has_its_own_model(home, sam):
    await sam.do("model use answer house small")
    assert {job: bool(model) for job, model in (await sam.do("models")).data.items()} == {
        "distil": False,
        "consolidate": False,
        "answer": True,
    }
    assert not any((await home.member("kim").do("models")).data.values())
    await sam.do("model off answer")
    assert not any((await sam.do("models")).data.values())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("distil openai big", "--price-in"),
        ("distil nowhere big", "ollama"),
        ("distil {url} big", "ask the operator"),
        ("distil house big --context 100", "2048"),
        ("distil house big --cap nan", "cap"),
        ("distil house big --price-in -1", "price in"),
    ],
)
async def test_a_choice_that_cannot_work_is_refused(sam, server, line, words):
    reply = await sam.do("model use " + line.format(url=server.url))
    assert reply.refused and words in reply.text
    assert (await sam.do("models")).data["distil"] is None


async def test_the_operator_may_give_an_address_in_any_usual_form(home, server):
    operator = home.operator("sam")
    await operator.do(f"model use distil {server.url}/chat/completions/ small")
    assert not (await operator.do("model test")).refused and server.calls[0].path == "/v1/chat/completions"
    refused = await operator.do(f"model use distil http://me:{KEY}@127.0.0.1/v1 small")
    assert refused.refused and KEY not in refused.text


async def test_a_key_is_private_and_goes_only_to_its_own_server(tmp_path, server, caplog):
    caplog.set_level("INFO")
    with serving() as second:
        async with household(tmp_path, model_servers={"one": server.url, "two": second.url}) as home:
            sam, kim = home.member("sam"), home.member("kim")
            await sam.do("model use distil one small")
            assert (await sam.in_channel().do("model key distil")).refused
            saved = await give_key(sam, f" {KEY}\n")
            await kim.do("model use distil one small")
            for member in (sam, kim):
                await member.do("model test")
            assert [call.headers.get("authorization") for call in server.calls] == [f"Bearer {KEY}"] * 2 + [None] * 2

            shown = await sam.do("models")
            assert KEY not in text(saved) + text(shown) + json.dumps(shown.data) + caplog.text
            (file,) = [path for path in home.data.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
            assert file.parent.name == "keys" and stat.S_IMODE(file.stat().st_mode) == 0o600

            await sam.do("model use distil two small")
            await sam.do("model test")
            assert "authorization" not in second.calls[0].headers and not home.holds(KEY)


async def test_chat_cannot_read_a_key_from_the_machine(sam, monkeypatch):
    monkeypatch.setenv("OPERATORS_KEY", KEY)
    await sam.do("model use distil house small")
    assert (await sam.do("model key distil --env OPERATORS_KEY")).refused
    assert not (await sam.do("models")).data["distil"]["has_key"]


async def test_at_the_terminal_naming_no_key_is_a_refusal(operator):
    asked = await operator.do("model key distil")
    assert asked.refused and "--env" in asked.text and asked.data is None
    assert (await give_key(operator)).data == {"has_key": True}


async def test_the_terminal_chat_does_not_echo_a_key(home, operator, monkeypatch):
    hidden = []
    monkeypatch.setattr(terminal, "ask", lambda question, secret=False: hidden.append(secret) or KEY)
    chat = terminal.Terminal(home.bot, operator.caller, None, None)
    saved = await chat.press((await operator.do("model key distil")).buttons[0])
    assert hidden == [True] and saved.data == {"has_key": True}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_key_file_as_editors_save_it(operator, server, tmp_path, encoding):
    (tmp_path / "key").write_text(f"{KEY}\r\n", encoding=encoding)
    await operator.do(f"model key distil --file {tmp_path / 'key'}")
    await operator.do("model test")
    assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"


async def test_the_operators_key_keeps_the_operators_cap(tmp_path, server):
    given = {"url": server.url, "model": "small", "key": KEY, "cap": 1, "price_in": 1, "price_out": 1}
    async with household(
        tmp_path, models={"discord:sam": {"distil": given}}, model_servers={"house": server.url}
    ) as home:
        sam = home.member("sam")
        assert (await sam.do("model cap distil 100")).data == {"cap": 1}
        await sam.do("model use distil house small --price-in 0 --price-out 0")
        assert (await sam.do("models")).data["distil"]["price_in"] == 1
        await sam.do("model use distil house dearer")
        assert not (await sam.do("models")).data["distil"]["has_key"]
        assert (await home.member("sam", "matrix").do("models")).data["distil"] is None


async def test_each_model_is_examined_with_a_real_call(home, sam, server):
    for job in ("distil", "answer"):
        await sam.do(f"model use {job} house small")
    server.will(error(401))
    first, second = await examine(home.app, (await sam.context()).profile)
    assert (first.ok, second.ok, len(server.calls)) == (False, True, 2) and "needs a key" in first.fix


FACTS = [claim(each) for each in ("I teach welding", "my daughter is allergic to sesame", "We live in Tromsø")]


@pytest.mark.parametrize(
    ("answer", "said", "warns"),
    [
        (memories(*FACTS), "found 3 of the 3 facts, and offered 0 wrong", False),
        (memories(*map(claim, sample.MESSAGES)), "offered 4 wrong", True),
        (memories(FACTS[0], claim("We live in Oslo")), "found 1 of the 3", True),
        (Said('{"memories": [', "cut off"), "no usable answer", True),
    ],
)
async def test_a_model_that_distils_worse_than_the_built_in_one_is_found_out(operator, server, answer, said, warns):
    server.will(Said('{"ok": true}'), answer)
    reply = await operator.do("model test")
    assert said in reply.text and ("built-in distiller does better" in reply.text) == warns


async def test_the_built_in_distiller_does_as_well_on_the_sample_as_is_claimed(home):
    member = home.operator("sam")
    await member.imports(*(chat(f"c{n}", each) for n, each in enumerate(sample.MESSAGES)))
    found, junk = sample.marks([(each.text, each.evidence[0].quote) for each in await member.memories()])
    assert len(sample.FACTS) - found + junk <= sample.MOST_MISTAKES


def test_the_command_line_with_a_model_from_the_environment(cli, server, tmp_path):
    cli.env["HEARTHKEEP_MODELS"] = json.dumps({"sam": {"distil": {"url": server.url, "model": "small"}}})
    server.known = [claim("I keep bees")]
    export = write_export(tmp_path / "export.zip", chat("a", "I keep bees"))
    unasked = cli.attempt("import", export, "--profile", "sam")
    assert unasked.returncode and "Text goes to" in unasked.stderr and not server.calls
    report = cli("import", export, "--yes")
    assert report["memories"]["active"] == 1 and report["model"]["used"]["tokens_in"] == 1000
