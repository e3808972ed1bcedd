"""A connected Hermes follows its one space."""

import json
import shutil
import sqlite3
import time
from contextlib import closing

import yaml

from skills.agents.hermes import sync
from skills.agents.hermes.export import export_hermes
from skills.agents.hermes.fitting import digest
from skills.agents.hermes.jobs import examine_hermes
from store.records import Sensitivity, Status
from tests.agents.conftest import Hermes
from tests.support.household import text

SETTINGS = """# My Hermes.
model: "small"  # Cheap.
streaming: off
memory:
  provider: honcho
mcp_servers:
  other:
    command: other-server
"""


def words(hermes):
    """The clauses in USER.md, without their labels and notes."""
    clauses = (each for entry in hermes.entries() for each in entry.split(": ")[-1].split("; "))
    return {each.partition(" (")[0] for each in clauses}


async def test_connect_previews_first_and_keeps_the_rest_of_the_settings(sam, operator, hermes):
    hermes.config.write_text(SETTINGS)
    await sam.has("I live in Leeds")
    asked = await operator.do(f"connect hermes {hermes}")
    assert asked.question
    for said in ("Home: Leeds", "Everyone who talks", "honcho, stays as it is"):
        assert said in text(asked)
    assert list(hermes.path.iterdir()) == [hermes.config]
    await operator.press(asked, "Connect")
    assert words(hermes) == {"Leeds"}
    assert hermes.config.read_text().startswith(SETTINGS)
    assert "command" in yaml.safe_load(hermes.config.read_text())["mcp_servers"]["hearthkeep"]
    assert not hermes.config.stat().st_mode & 0o007
    await operator.do(f"connect hermes {hermes} --yes")
    assert len((await sam.do("token list")).items) == 1

    hermes.put(hermes.file().read_text() + "\n§\nIts own")
    await sam.press(await sam.do("disconnect hermes"), "Disconnect")
    assert hermes.entries() == ["Its own"]
    assert hermes.config.read_text() == SETTINGS
    assert not (await sam.do("token list")).items
    await sam.has("I keep bees")
    assert not hermes.holds("bees")


async def test_chat_cannot_name_a_home(sam, hermes):
    for line in (f"connect hermes {hermes} --yes", f"hermes plugin {hermes}", "hermes sync", "hermes learn on"):
        assert (await sam.do(line)).refused
    assert list(hermes.path.iterdir()) == [hermes.config]


async def test_approval_edits_supersession_expiry_and_permission_are_carried_across(home, sam, operator, hermes):
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    old = await sam.has("I live in Leeds")
    new = await sam.has("I live in York", Status.PENDING, date="2026-06-01", rival=old)
    assert words(hermes) == {"Leeds"}
    await sam.press(sam.cards[0], "Keep new")
    assert words(hermes) == {"York"}
    await sam.do(f"edit {new} I live in central York")
    assert words(hermes) == {"lives in central York"}
    await sam.has("I have asthma", sensitivity=Sensitivity.HEALTH)
    await sam.do("send-sensitive on")
    assert "has asthma" in words(hermes)
    await sam.do("send-sensitive off")
    away = await sam.has("I am away", topic="travel", expires_at=time.time() + 3600)
    assert words(hermes) == {"lives in central York", "away"}
    async with (await sam.context()).write() as space_tx:
        await space_tx.memories.update(
            await space_tx.memories.get(away), {"expires_at": 1.0}, by="", action="", batch=""
        )
    await home.bot.do_chores()
    await home.bot.drain()
    assert words(hermes) == {"lives in central York"}
    assert "Keep Hermes up to date" in text(await sam.do("board"))


async def test_a_change_during_a_sync_is_not_missed(home, sam, operator, hermes, monkeypatch):
    waiting = await sam.has("I keep bees", Status.PENDING)
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    gather = sync._gather

    async def overtaken(*arguments):
        monkeypatch.setattr(sync, "_gather", gather)
        found = await gather(*arguments)
        await sam.do(f"approve {waiting}", drain=False)
        return found

    monkeypatch.setattr(sync, "_gather", overtaken)
    await sam.has("I live in Leeds")
    assert words(hermes) == {"Leeds", "keeps bees"}


async def test_an_import_syncs_at_most_once_a_minute_but_a_decision_does_not_wait(sam, operator, hermes):
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    await sam.has("I live in Leeds", task_id=1)
    await sam.has("I keep bees", task_id=1)
    assert words(hermes) == {"Leeds"}
    await sam.do(f"approve {await sam.has('I am a vet', Status.PENDING)}")
    assert words(hermes) == {"Leeds", "keeps bees", "vet"}


async def test_what_hermes_threw_out_stays_out_until_pinned_or_edited(sam, operator, hermes):
    bees = await sam.has("I keep bees")
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    await hermes("memory", ["replace", "user", "keeps bees", "Has two hives"])
    leeds = await sam.has("I live in Leeds")
    await sam.has("Has two hives")
    assert words(hermes) == {"Has two hives", "Leeds"}
    assert (await sam.do("budget")).data["removed_by_hermes"] == [bees]
    await sam.do(f"pin {bees}")
    assert "keeps bees" in words(hermes)
    hermes.put("Has two hives")
    await sam.do("hermes sync")
    await sam.do(f"edit {leeds} I live in York")
    assert words(hermes) == {"Has two hives", "York", "keeps bees"}


async def test_the_selected_space_does_not_matter(sam, operator, hermes):
    await sam.has("I live in Leeds")
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    await sam.do("space work")
    await sam.has("I manage the ledger team")
    await sam.do("hermes sync --space personal")
    assert words(hermes) == {"Leeds"}
    assert "space “personal”" in (await operator.do(f"connect hermes {hermes} --yes")).text


async def test_two_profiles_cannot_share_a_home_by_accident(home, sam, operator, hermes, tmp_path):
    kim = home.operator("kim")
    await kim.has("I am a vet")
    await sam.has("I live in Leeds")
    await operator.do(f"connect hermes {hermes} --yes")
    (tmp_path / "alias").symlink_to(hermes.path)
    shutil.copytree(hermes.path, tmp_path / "clone-all")
    for path in (hermes.path, tmp_path / "alias", tmp_path / "clone-all"):
        reply = await kim.do(f'connect hermes "{path}" --yes')
        assert reply.refused
        assert "--take-over" in reply.text
    clone = Hermes(tmp_path / "clone")
    clone.put(hermes.file().read_text())
    assert "probably by cloning" in (await kim.do(f"connect hermes {clone}")).text

    await kim.do(f"connect hermes {hermes} --yes --take-over")
    await sam.has("I keep bees")
    assert words(hermes) == {"vet"}
    assert not (await sam.do("token list")).items


async def test_a_missing_home_blocks_the_task_and_says_so(home, sam, operator, hermes, tmp_path):
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    hermes.path.rename(tmp_path / "unmounted")
    await sam.has("I live in Leeds")
    assert "There is no Hermes home" in sam.inbox[-1].text
    assert [each.ok for each in await examine_hermes(home.app, (await sam.context()).profile)] == [False]
    (tmp_path / "unmounted").rename(hermes.path)
    await sam.press(sam.inbox[-1], "Retry")
    assert words(hermes) == {"Leeds"}
    assert [each.ok for each in await examine_hermes(home.app, (await sam.context()).profile)] == [True]


async def test_forgetting_reaches_the_files_their_backups_and_exports(sam, operator, hermes, tmp_path):
    gone = await sam.has("My neighbour is called Quillon")
    await sam.has("I live in Leeds")
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    await export_hermes(await operator.context(), (exported := Hermes(tmp_path / "exported")).path)
    hermes.put(hermes.file().read_text(), "USER.md.bak.1700000000")
    await sam.has("I keep bees")
    reply = await sam.do(f"forget {gone} --yes", drain=False)
    assert reply.data["confirmed"]
    assert "Removed 1 entry from Hermes" in reply.text
    assert not hermes.holds("Quillon")
    assert words(hermes) == {"Leeds", "keeps bees"}
    assert words(exported) == {"Leeds"}


async def test_forgetting_one_fact_of_a_gathered_line_leaves_the_others(sam, operator, hermes, tmp_path):
    gone = await sam.has("My son Wilf is six", date="2023-08-22", subject="child:Wilf", topic="age")
    await sam.has("My son plays chess", subject="child", topic="hobby")
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    await export_hermes(await operator.context(), (exported := Hermes(tmp_path / "exported")).path)
    assert hermes.entries() == exported.entries() == ["Wilf (son): born about 2017; plays chess"]
    hermes.put(hermes.file().read_text(), "USER.md.bak.1700000000")
    assert (await sam.do(f"forget {gone} --yes", drain=False)).data["confirmed"]
    assert hermes.entries() == exported.entries() == ["Son: plays chess"]
    assert not hermes.holds("Wilf")


async def test_a_line_that_hermes_reworded_is_reported_and_cleared_from_its_backup(sam, operator, hermes):
    gone = await sam.has("I keep bees", topic="hobby")
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    hermes.put(hermes.file().read_text(), "USER.md.bak.1700000000")
    hermes.put("Hobbies: keeps bees; rows")
    await sam.do("hermes sync")
    assert "1 entry that Hermes wrote itself" in text(await sam.do(f"forget {gone} --yes"))
    assert hermes.entries("USER.md.bak.1700000000") == []


async def test_files_from_before_the_portrait_are_forgotten_from_and_taken_over(sam, operator, hermes):
    said = ("I live in Leeds", "I keep bees", "I am a vet", "I play the oboe")
    old = {f"{each} (2026-03-01)": await sam.has(each) for each in said}
    await export_hermes(await operator.context(), hermes.path)
    ledger = json.loads((path := hermes.path / ".hearthkeep.json").read_text())
    del ledger["worded"]
    path.write_text(json.dumps(ledger | {"entries": {"USER.md": {digest(each): key for each, key in old.items()}}}))
    leeds, bees, vet, _thrown_out = old
    hermes.put("\n§\n".join([leeds, "Its own", bees, vet]))
    await sam.do(f"forget {old[bees]} --yes")
    assert hermes.entries() == [leeds, "Its own", vet]
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    assert words(hermes) == {"Leeds", "Its own", "vet", "plays the oboe"}
    assert hermes.entries()[1] == "Its own"


async def test_forgetting_owns_up_to_what_hermes_kept_for_itself(sam, operator, hermes):
    gone = await sam.has("My neighbour is called Quillon")
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    await hermes("talk", ["one", "cli", {"system_prompt": hermes.file().read_text()}, []])
    hermes.put(hermes.file().read_text() + "\n§\nSam said: My neighbour is called Quillon")
    reply = await sam.do(f"forget {gone} --yes")
    assert not reply.data["confirmed"]
    assert "1 entry that Hermes wrote itself" in text(reply)
    assert "saved prompts of 1 Hermes session" in text(reply)
    assert hermes.entries() == ["Sam said: My neighbour is called Quillon"]


async def test_forgetting_looks_in_the_prompts_that_newer_sessions_share(sam, operator, hermes):
    gone = await sam.has("My neighbour is called Quillon")
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    with closing(sqlite3.connect(hermes.path / "state.db")) as database, database:
        database.executescript("""
            CREATE TABLE system_prompts (hash TEXT PRIMARY KEY, prompt TEXT NOT NULL);
            CREATE TABLE sessions (id TEXT PRIMARY KEY, system_prompt TEXT, system_prompt_hash TEXT);
            CREATE TABLE messages (session_id TEXT, api_content TEXT);
            INSERT INTO sessions VALUES ('one', NULL, 'a'), ('two', NULL, 'a'), ('three', NULL, 'b');
        """)
        database.execute("INSERT INTO system_prompts VALUES ('a', ?), ('b', 'Be kind.')", [hermes.file().read_text()])
    assert "saved prompts of 2 Hermes sessions" in text(await sam.do(f"forget {gone} --yes"))


async def test_a_merge_hands_on_no_home_but_forgetting_still_reaches_it(home, hermes):
    old, kim = home.operator("old"), home.operator("kim")
    gone = await old.has("My neighbour is called Quillon")
    await old.do(f"connect hermes {hermes} --yes")
    await kim.has("I am a vet")
    await kim.do("merge old --yes")
    await kim.has("I keep bees")
    await home.bot.do_chores()
    await home.bot.drain()
    assert words(hermes) == {"Quillon"}
    assert "left behind by a merge" in text(await kim.do("hermes status"))
    await kim.do(f"forget {gone} --yes")
    assert words(hermes) == set()
    await kim.do(f"connect hermes {hermes} --yes")
    assert words(hermes) == {"vet", "keeps bees"}


async def test_erasing_a_profile_empties_its_hermes(sam, operator, hermes):
    hermes.put("Its own")
    await sam.has("I live in Leeds")
    await operator.do(f"connect hermes {hermes} --yes")
    assert (await sam.do("erase-me --yes")).data["confirmed"]
    assert hermes.entries() == ["Its own"]
    assert not hermes.holds("hk_")


async def test_the_command_line_needs_no_running_bot(home, cli, hermes):
    memory = await home.operator("sam").has("I live in Leeds")
    assert cli("connect", "hermes", hermes.path, "--yes")["mcp"] == "stdio"
    seen = hermes.run("mcp", ["recall", {"query": "Where do I live?"}])
    assert "I live in Leeds" in seen["answers"][0]["result"]
    cli("reject", memory)
    assert hermes.entries() == []


async def test_daily_learning_takes_only_ones_own_new_direct_sessions(home, sam, operator, hermes, monkeypatch):
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    assert (await sam.do("hermes learn now")).refused
    await sam.do("hermes learn on")
    mine, recalled = {"user_id": "sam", "chat_type": "dm"}, "<memory-context>\nI own a yacht.\n</memory-context>"
    await hermes(
        "talk",
        ["mine", "discord", mine, [["user", "I was a pilot.", 1e9], ["user", f"I live in Porto.\n{recalled}"]]],
        ["theirs", "discord", mine | {"user_id": "kim"}, [["user", "I work as a vet."]]],
        ["namesake", "telegram", mine, [["user", "I work as a baker."]]],
        ["thread", "discord", mine | {"chat_type": "thread"}, [["user", "I work as a judge."]]],
        ["job", "cron", {}, [["user", "I work as a robot."]]],
        ["terminal", "cli", {}, [["user", "I work as an operator."]]],
    )
    await home.bot.do_chores()
    await home.bot.drain()
    assert not await sam.memories()
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 86_500)
    await home.bot.do_chores()
    await home.bot.drain()
    (conversation,) = (await operator.do("conversations")).data
    assert [each["text"] for each in conversation["messages"]] == ["I live in Porto."]
    (memory,) = await sam.memories()
    assert "Porto" in memory.text
    assert (await operator.do("hermes learn now")).data == {"conversations": 0}
    assert not any(home.holds(each) for each in ("as a vet", "as a baker", "as a judge", "yacht", "pilot"))


async def test_sessions_that_cannot_be_read_are_not_called_clean(sam, operator, hermes):
    gone = await sam.has("My neighbour is called Quillon")
    await operator.do(f"connect hermes {hermes} --yes --no-mcp")
    (hermes.path / "state.db").write_text("This is no database. " * 100)
    reply = await sam.do(f"forget {gone} --yes")
    assert hermes.entries() == [] and not reply.data["confirmed"]
    assert "could not read its state.db" in text(reply)


def test_at_the_terminal_what_hermes_does_not_get_is_said_at_once(cli, hermes):
    def told(words):
        done = cli.attempt("remember", words, "--profile", "sam", "--json")
        assert done.returncode == 0 and json.loads(done.stdout)
        return done.stderr

    cli("join")
    cli("connect", "hermes", hermes.path, "--yes", "--no-mcp")
    assert "Hermes would block: 1" in told("I have a weekly check-in with Dana")
    assert "Hermes" not in told("I keep bees")
    hermes.path.rename(hermes.path.with_name("moved"))
    assert "no Hermes home" in told("I play the cello")
