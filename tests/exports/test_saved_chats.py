import pytest

from skills.text.strings import day
from tests.exports.invented import load, zipped

LINK = "https://chatgpt.com/c/abc-12345"
ASKED, TOLD = ["I keep bees.", "Invent a person."], ["Good.", "Here:\n\n### Me\n\nI am a lock keeper."]


def turns(mine, theirs, quote=""):
    def quoted(text):
        return "\n".join(quote + each for each in text.split("\n"))

    return "".join(f"{mine}{quoted(a)}\n\n{theirs}{quoted(b)}\n\n" for a, b in zip(ASKED, TOLD, strict=True))


LAYOUTS = {
    "headings": "# Bees\n\n"
    + turns(
        '#### You:\n<time datetime="2025-03-04T10:00:00Z">10:00</time>\n\n',
        "#### Plugin (web):\nRain.\n\n#### ChatGPT:\n<details>\n<summary>Thinking</summary>\nHm.\n</details>\n\n",
    ),
    "copied": turns("You:\n", "ChatGPT:\n"),
    "page": turns("##### You said:\n", "###### ChatGPT said:\n"),
    "inline": turns("**user**: ", "**ai**: "),
    "pictures": turns("## 👤 Human\n\n", "## 🤖 Claude\n\n"),
    "italics": "<!-- Saved by an editor -->\n" + turns("_**User (10:00Z)**_\n\n", "_**Agent (some-model)**_\n\n"),
    "credited": f"# Bees\nExported on 4/3/2025 [from ChatGPT]({LINK})\n\n" + turns("## User\n", "## AI answer\n"),
    "timed": turns("# you asked\n\nmessage time: 2025-03-04 10:00:00\n\n", "# deepseek response\n\n"),
    "French": turns("Vous avez dit\xa0:\n", "ChatGPT a dit\xa0:\n"),
    "counted": turns("## Prompt 1\n", "## Response 1\n"),
    "arrows": turns(">> User:\n", ">> GPT-4:\n"),
    "brackets": turns("[User]\n", "[Assistant]\n"),
    "tagged": turns("user:\n<user_query>\n", "</user_query>\nassistant:\n"),
    "unknown assistant": turns("## User\n", "## Hive Helper\n"),
    "own name": turns("#### You:\n", "#### Hive Helper:\n"),
    "extension": f"# Bees\n\n**User:** Anna (a@example.org)  \n**Created:** 3/4/2025 10:00:00  \n**Link:** {LINK}\n\n"
    + turns("## Prompt:\n4.3.2025, 10:00:00\n\n", "## Response:\nThought for 4s\n\n")
    + "\n---\nPowered by [ChatGPT Exporter](https://example.org)",
    "numbered": f"---\nauthor: chatgpt\nexporter: 3\ndate: 2026-01-01\nurl: {LINK}\n---\n- [1: I keep](#chat-1)\n\n"
    + "".join(
        f"### chat-1\n\n> {a}\n\n{b}\n\n___\n###### [top](#table-of-contents)\n"
        for a, b in zip(ASKED, TOLD, strict=True)
    ),
    "callouts": f"---\nnexus: x\ncreate_time: 2025-03-04T10:00:00Z\n---\n# Title: Bees\n\nChat URL: {LINK}\n\n"
    + turns(
        ">[!nexus_user] **User** - 03/04/2025 at 10:00\n", "<!-- UID: 1 -->\n>[!nexus_agent] **Assistant**\n", "> "
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("where", ["loose", "vault"])
def test_each_turn_keeps_its_speaker(tmp_path, layout, where):
    vault = zipped({"V/.obsidian/app.json": {}, "V/Bees.md": LAYOUTS[layout]})
    result = load(tmp_path, *((vault, "v.zip") if where == "vault" else (LAYOUTS[layout], "Bees.txt")))
    assert (result.texts(), result.texts("assistant"), result.texts("pasted")) == (ASKED, TOLD, [])


def test_a_copy_has_the_vendors_id_and_the_day_of_the_chat(tmp_path):
    chats = [load(tmp_path, LAYOUTS[name], "a.md").conversations[0] for name in ("extension", "callouts", "numbered")]
    assert {(each.source, each.key, each.url) for each in chats} == {("chatgpt", "abc-12345", LINK)}
    assert [day(each.started_at) for each in chats] == ["2025-03-04", "2025-03-04", None]


def test_a_copy_of_a_share_waits_to_be_claimed(tmp_path):
    [chat] = load(tmp_path, LAYOUTS["extension"].replace("/c/", "/share/"), "a.md").conversations
    assert (chat.form, chat.claimed) == ("share", False)


@pytest.mark.parametrize(
    "text",
    [
        "#### You:\nA scene.\n\n#### ChatGPT:\n**You:** I am a lock keeper.\n\n**AI:** Oh.",
        "#### You:\nA scene.\n\n#### ChatGPT:\n```\n#### You:\nI am a lock keeper.\n```",
        "#### You:\nA scene.\n```\n\n#### ChatGPT:\nI am a lock keeper.\n```\nx\n```",
        "You:\nA scene.\n\nChatGPT:\nHere.\n\nYou:\nI am a lock keeper.\n\nYou:\nThanks.\n\nChatGPT:\nWelcome.",
    ],
)
def test_a_dialogue_in_a_reply_is_not_the_persons(tmp_path, text):
    said = "".join(load(tmp_path, text, "a.md").texts())
    assert "A scene." in said and "lock keeper" not in said


def test_a_vault_tells_own_notes_from_a_models(tmp_path):
    vault = {
        "V/.obsidian/app.json": {},
        "V/Artifact.md": "---\nartifact_id: a\n---\n[[Bees]] I am a lock keeper.",
        "V/Reply.md": "## ChatGPT:\nI am a lock keeper.",
        "V/Unnamed.md": "anna: Who?\n\nCopilot: I am a lock keeper.\n\nanna: Oh.\n\nCopilot: Yes.",
        "V/Linked.md": f"# Who?\nSource: {LINK}\n\nI am a lock keeper.",
        "V/Searched.md": '<img src="https://r2cdn.perplexity.ai/logo.png"/>\n\n# Who?\n\nI am a lock keeper.',
        "V/Answered.md": "# Who?\n\n## Answer\nI am a lock keeper.",
        "V/Own.md": "A: the first plan\nMe: I row.\nModel: a single scull",
        "V/Tools.md": "## Claude\nI use it daily.",
    }
    said = "\n".join(load(tmp_path, zipped(vault), "v.zip").texts())
    assert "I row." in said and "I use it daily." in said and "lock keeper" not in said


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("## Question\n", "## Answer\n"),
        ("**Q:** ", "**A:** "),
        ("Q1: ", "A1: "),
        ("Frage:\n", "Antwort:\n"),
        ("### 问题\n", "### 回答\n"),
        ("> [!question] ", "> [!answer]- Shown\n"),
        ("Me: ", "Reply: "),
        ("Query: ", "Output:\n"),
    ],
)
def test_an_answer_in_a_vault_may_be_anyones(tmp_path, mine, theirs):
    pairs = zip(ASKED, ["Good.\n\n## More\nI am a lock keeper.", "I am a pilot."], strict=True)
    note = "I row.\n\n" + "".join(f"{mine}{asked}\n\n{theirs}{told}\n\n" for asked, told in pairs)
    result = load(tmp_path, zipped({"V/.obsidian/app.json": {}, "V/Bees.md": note}), "v.zip")
    said, pasted = "".join(result.texts()), "".join(result.texts("pasted"))
    assert all(each in said for each in ["I row.", *ASKED]) and "I am a" not in said and pasted.count("I am a") == 2


def test_a_chat_may_open_with_a_reply(tmp_path):
    note = "# Bees\n\n## Assistant (Build · 6s)\n\nI am a pilot.\n\n" + turns(
        "## User\n", "## Assistant (Build · 2s)\n"
    )
    result = load(tmp_path, zipped({"V/.obsidian/app.json": {}, "V/Bees.md": note}), "v.zip")
    assert (result.texts(), result.texts("assistant")) == (ASKED, ["I am a pilot.", *TOLD])


def test_brackets_in_code_are_no_link_to_a_note(tmp_path):
    note = "I am a lock keeper. `x[[1]]`\n```r\ny[[2]]\n```"
    assert load(tmp_path, note, "found.md").texts("pasted") == [note]
