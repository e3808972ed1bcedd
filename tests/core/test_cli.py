import re
import subprocess
import sys

from tests.support.chatgpt import chat, write_export
from tests.support.cli import ROOT


def test_the_main_job_on_the_command_line(cli, tmp_path):
    export = write_export(tmp_path / "export.zip", chat("a", "I live in Leeds. Where can I swim?", title="Pools"))
    original = export.read_bytes()
    report = cli("import", export, "--no-distil")
    assert report["conversations"] == {
        "found": 1,
        "imported": 1,
        "unchanged": 0,
        "empty": 0,
        "opted_out": 0,
        "failed": 0,
    }
    (hit,) = cli("search", "swim", "--limit", "1", "--today", "2026-04-01")
    assert hit.items() >= {"conversation": "a", "title": "Pools", "date": "2026-03-01", "author": "person"}.items()
    assert cli("memories") == []
    cli("mode", "strict")
    assert cli("distil", "--yes").items() >= {"active": 0, "pending": 1, "merged": 0, "dropped": 0}.items()
    (memory,) = cli("memories", "--status", "pending")
    assert memory["evidence"][0]["conversation"] == "a" and "I live in Leeds" in memory["evidence"][0]["quote"]
    assert cli("approve", memory["id"])["approved"] == 1
    assert [each["id"] for each in cli("recall", "where do I live")] == [memory["id"]]
    assert export.read_bytes() == original


def test_refusals_exit_non_zero_with_a_reason_and_no_traceback(cli, tmp_path):
    (tmp_path / "notes.json").write_text('{"shopping": []}')
    for words, reason in (
        (["memories"], "--profile"),
        (["memories", "--profile", "nobody"], "no profile"),
        (["memories", "--profile", "../up"], "profile name"),
        (["memories", "--wrong"], "--help"),
        (["--profile", "sam", "memories"], "after the command"),
        (["backup", "x" * 300], "too long"),
        (["import", "", "--profile", "sam"], "empty"),
        (["approve", "1,x", "--profile", "sam"], "whole number"),
        (["import", tmp_path / "absent.zip", "--profile", "sam"], "absent.zip"),
        (["import", tmp_path / "notes.json", "--profile", "sam"], "not laid out as any export"),
    ):
        done = cli.attempt(*words, "--json")
        assert done.returncode == 1 and reason in done.stderr and "Traceback" not in done.stderr, words


def test_a_question_needs_yes_where_nobody_can_answer(cli):
    for profile in ("sam", "other"):
        cli("join", profile=profile)
    refused = cli.attempt("merge", "other", "--profile", "sam")
    assert refused.returncode == 1 and "--yes" in refused.stderr
    assert cli("merge", "other", "--yes")["memories"] == 0
    assert cli("whoami", profile="other")["profile"] == "sam"


def test_with_no_platform_the_bot_is_a_terminal_chat(cli, tmp_path):
    export = write_export(tmp_path / "my export.zip", chat("a", "I live in Leeds. Where can I swim?"))
    lines = [
        "mode strict",
        f'/import "{export}" --yes',
        "review",
        "edit 1",
        "I live in York",
        "",
        "approve",
        "/memories",
    ]
    done = cli.attempt("run", typed="\n".join(lines) + "\n")
    assert done.returncode == 0, done.stderr
    assert "1 memory to review" in done.stdout
    assert (
        done.stdout.splitlines()[-2:][0].endswith("1. I live in York") and "pending" not in done.stdout.splitlines()[-1]
    )


def test_the_readmes_first_lines_end_in_the_right_answer(cli):
    lines = re.findall(r"(?m)^> (.*)", (ROOT / "README.md").read_text("utf-8"))
    answers = cli.attempt("run", typed="\n".join(lines) + "\n").stdout
    assert re.findall(r"(?m)^ 1\. (.*)", answers)[-1] == "I live in Leeds now"


def test_starting_loads_no_heavy_library():
    heavy = "numpy discord nio playwright httpx aiohttp mcp onnxruntime dateparser bs4 PIL alembic chardet rich ruamel"
    code = "import sys, bot.command_line as c; c.load_commands(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert set(heavy.split()).isdisjoint(loaded.split())
