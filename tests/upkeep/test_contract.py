"""What scripts rely on, where the command line meets an unkind machine."""

import json
import subprocess

import pytest

from bot import command_line, settings
from skills.core.replies import cmd


def test_the_terminal_chat_leaves_standard_output_to_the_json(cli):
    done = cli.attempt("run", "--json", typed="help\n")
    assert json.loads(done.stdout) == {"message": ""} and "terminal chat" in done.stderr


def test_a_command_that_is_mentioned_in_json_is_spelt_out():
    found = json.loads(command_line._json({"findings": [{"fix": f"See {cmd('board')}.", "ok": False}]}))
    assert found == {"findings": [{"fix": "See `hearthkeep board`.", "ok": False}]}


@pytest.mark.parametrize(("redirection", "code"), [("<&- >&-", 0), (">/dev/full", 1)])
def test_closed_and_full_streams(cli, redirection, code):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *cli.command("profiles", "--json")]
    done = subprocess.run(command, env=cli.env, capture_output=True, text=True)
    assert done.returncode == code and "Traceback" not in done.stderr


async def test_a_data_folder_in_nobodys_home(monkeypatch, capsys):
    monkeypatch.setenv("HEARTHKEEP_DATA", "~nobody-at-all/data")
    assert await command_line.run(["profiles"]) == 1
    assert "home folder" in capsys.readouterr().err


async def test_a_fault_in_an_operators_command_is_logged_without_its_words(monkeypatch, capsys, caplog, faults):
    monkeypatch.setattr(settings, "load", lambda: {}[" ".join(["private", "words"])])
    assert await command_line.run(["health"]) == 1
    said = capsys.readouterr().err
    assert "fault" in said and "private words" not in said + caplog.text
    faults.clear()


async def test_a_loop_of_links_is_refused_by_name(home, tmp_path):
    (loop := tmp_path / "loop").symlink_to(loop)
    sam = home.operator("sam")
    await sam.has("I keep bees")
    for line in ("export --to", "export --format hermes --to", "server add holographic"):
        reply = await sam.do(f"{line} {loop}")
        assert reply.refused and str(loop) in reply.text, line


@pytest.mark.parametrize("token", ["", "made-up"])
def test_a_new_profile_hears_of_chat_accounts_only_if_there_is_a_chat(cli, token):
    cli.env["HEARTHKEEP_DISCORD_TOKEN"] = token
    said = cli.attempt("join", "--profile", "sam").stderr
    assert "Made a new profile, “sam”." in said and ("alias add" in said) == bool(token)


async def test_in_the_terminal_chat_a_lists_numbers_hold_until_the_next_list(home, cli):
    sam = home.operator("sam")
    await sam.has("I keep bees")
    await sam.has("I play chess", "pending")
    assert cli.attempt("chat", "--profile", "sam", typed="review\n/edit 2 I play go\nreject 1\n").returncode == 0
    assert [each["text"] for each in (await sam.do("memories")).data] == ["I keep bees"]
