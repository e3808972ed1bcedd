import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from skills.core.errors import Refusal
from skills.core.ports.exports import WhichAccount
from tests.exports.invented import ISO, WHEN, claude, collect, jsonl, load, read, save, turn, zipped
from tests.support.peers import installed


def user(key, content, **fields):
    common = {"type": "user", "uuid": key, "sessionId": "s1", "timestamp": ISO, "cwd": "/home/anna/hive"}
    return common | {"message": {"role": "user", "content": content}} | fields


def queued(prompt, **fields):
    attachment = {"type": "queued_command", "commandMode": "prompt", "prompt": prompt} | fields
    return {"type": "attachment", "uuid": prompt, "sessionId": "s1", "attachment": attachment}


def enqueued(content):
    return {"type": "queue-operation", "operation": "enqueue", "sessionId": "s1", "timestamp": ISO, "content": content}


def line(kind, **payload):
    return {"timestamp": ISO, "type": kind, "payload": payload}


def item(role, text):
    return line("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])


def event(text):
    return line("event_msg", type="user_message", message=text)


def test_claude_code_keeps_only_what_was_typed(tmp_path):
    log = jsonl(
        user("1", "Use tabs.\u2028Always."),
        user("2", [{"type": "tool_result", "content": "Output."}]),
        user("3", "A skill.", isMeta=True),
        user("4", "A subagent's task.", isSidechain=True),
        user("5", "Summary.", isCompactSummary=True),
        user("6", "From a peer.", origin={"kind": "peer"}),
        user("7", "<task-notification>Done.</task-notification>"),
        user("8", "Stop hook feedback:\nTry again."),
        user("9", [{"type": "text", "text": "[Request interrupted by user]"}]),
        user("10", [{"type": "text", "text": "<system-reminder>Psst.</system-reminder>[Image #1] As blocks."}]),
        user("11", "<command-name>/plan</command-name><command-args>the roof</command-args>"),
        {"type": "custom-title", "customTitle": "Hive"},
    )
    result = load(tmp_path, log + '{"type": "user", "mess', "log.jsonl")
    assert (result.texts(), result.texts("pasted")) == (["Use tabs.\u2028Always.", "As blocks."], ["the roof"])
    assert [(each.key, each.title, each.project) for each in result.conversations] == [("s1", "Hive", "hive")]
    assert "1 damaged or unfinished line" in result.remarks[0]


def test_claude_code_takes_what_was_typed_mid_turn_once(tmp_path):
    log = jsonl(
        enqueued("First."),
        user("1", "First."),
        enqueued("Only queued."),
        enqueued("Attached."),
        queued("Attached."),
        queued("<task-notification>Done.</task-notification>"),
        queued("From a script.", origin={"kind": "task"}),
        user("2", "First."),
    )
    assert load(tmp_path, log, "log.jsonl").texts() == ["First.", "Only queued.", "Attached.", "First."]


def test_the_queue_yields_to_the_record_that_says_who_wrote_it(tmp_path):
    log = jsonl(
        *(enqueued("Mine."), queued("Mine."), user("1", "Mine.")),
        *(enqueued("A timer's."), user("2", "A timer's.", isMeta=True)),
        *(enqueued("A peer's."), queued("A peer's.", origin={"kind": "peer"})),
    )
    assert load(tmp_path, log, "log.jsonl").texts() == ["Mine."]


def test_typed_and_machine_blocks_in_one_record_are_told_apart(tmp_path):
    texts = ["[Request interrupted by user]", "Use pnpm.", "<task-notification>Done.</task-notification> Read it."]
    blocks = [{"type": "text", "text": text} for text in texts]
    log = jsonl(user("1", blocks), user("2", [{"type": "tool_result"}], toolUseResult={"mapping": {}}))
    assert load(tmp_path, log, "log.jsonl").texts() == ["Use pnpm."]
    blocks[0]["text"], blocks[2]["text"] = "# AGENTS.md for hive", "<subagent_notification>x</subagent_notification>"
    log = jsonl(line("session_meta", id="x1"), line("response_item", type="message", role="user", content=blocks))
    assert load(tmp_path, log, "rollout.jsonl").texts() == ["Use pnpm."]


def test_headless_prompts_and_accepted_plans_are_not_taken_as_said(tmp_path):
    logs = {
        "a.jsonl": jsonl(user("1", "Scripted.", entrypoint="sdk-cli"), user("2", "Planned.", planContent="Planned.")),
        "b.jsonl": jsonl(line("session_meta", id="x1", source="exec"), event("Run.")),
    }
    result = load(tmp_path, zipped(logs), "logs.zip")
    assert (result.texts(), result.texts("pasted")) == ([], ["Scripted.", "Planned.", "Run."])


def test_a_resumed_session_that_is_read_first_leaves_the_earlier_one_its_messages(tmp_path):
    save(tmp_path, jsonl(user("1", "Once."), user("2", "Resumed.", sessionId="s0")), "s0.jsonl")
    save(tmp_path, jsonl(user("1", "Once.")), "s1.jsonl")
    found = {each.key: [message.text for message in each.messages] for each in collect(read(tmp_path)).conversations}
    assert found == {"s0": ["Resumed."], "s1": ["Once."]}


def test_claude_codes_memory_files_need_no_front_matter(tmp_path):
    save(tmp_path, jsonl(user("1", "Hi.")), "-home-anna-hive/s1.jsonl")
    save(tmp_path, "- [Tabs](tabs.md) - style\n- Uses uv.", "-home-anna-hive/memory/MEMORY.md")
    save(tmp_path, "Wants tabs.\n\n**Why:** she said so.", "-home-anna-hive/memory/tabs.md")
    assert collect(read(tmp_path)).memories == ["Uses uv.", "Wants tabs. Why: she said so."]


def test_a_claude_code_folder_has_no_repeats_and_keeps_its_memory_files(tmp_path):
    save(tmp_path, jsonl(user("1", "Once.")), "hive/s1.jsonl")
    save(tmp_path, jsonl(user("1", "Once."), user("2", "Resumed.", sessionId="s2")), "hive/s2.jsonl")
    save(tmp_path, jsonl(user("3", "Go.", isSidechain=True)), "hive/s1/subagents/agent-1.jsonl")
    save(tmp_path, "---\nname: tabs\ndescription: Style\ntype: feedback\n---\nWants tabs.", "hive/memory/tabs.md")
    result = collect(read(tmp_path))
    assert (result.texts(), result.memories, result.skipped) == (["Once.", "Resumed."], ["Wants tabs."], [])


def test_codex_prefers_events_in_both_shapes(tmp_path):
    def completed(kind, block, text):
        return line("event_msg", type="item_completed", item={"type": kind, "content": [{"type": block, "text": text}]})

    log = jsonl(
        line("session_meta", id="x1", cwd="C:\\Users\\anna"),
        item("user", "Some new kind of startup context."),
        item("user", "Old."),
        event("# Context from my IDE setup:\nFiles.\n## My request for Codex:\nOld."),
        completed("UserMessage", "text", "Old."),
        completed("UserMessage", "text", "New."),
        completed("AgentMessage", "Text", "Done."),
    )
    result = load(tmp_path, log, "rollout.jsonl")
    assert (result.texts(), result.texts("assistant"), result.conversations[0].project) == (
        ["Old.", "New."],
        ["Done."],
        None,
    )


def test_codex_without_events_drops_injected_text(tmp_path):
    injected = [item("user", "<environment_context>x</environment_context>"), item("user", "# AGENTS.md for hive")]
    log = jsonl(line("session_meta", id="x1"), item("developer", "Rules."), *injected, item("user", "Typed."))
    assert load(tmp_path, log, "rollout.jsonl").texts() == ["Typed."]


def test_codex_forks_and_subagents_do_not_repeat_the_parent(tmp_path):
    logs = {
        "a.jsonl": jsonl(line("session_meta", id="fork", forked_from_id="x1"), event("Once."), event("Forked.")),
        "b.jsonl": jsonl(line("session_meta", id="x1"), event("Once.")),
        "c.jsonl": jsonl(line("session_meta", id="sub", source={"subagent": {}}), event("Go.")),
    }
    assert load(tmp_path, zipped(logs), "sessions.zip").texts() == ["Once.", "Forked."]


def hermes(path, sessions, messages):
    database = sqlite3.connect(path)
    database.execute("PRAGMA journal_mode = WAL")
    with database:
        database.execute("CREATE TABLE sessions (id, source, user_id, chat_type)")
        database.execute("CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, timestamp)")
        database.executemany("INSERT INTO sessions VALUES (?, ?, ?, ?)", sessions)
        database.executemany(f"INSERT INTO messages VALUES (NULL, ?, ?, ?, {WHEN})", messages)
    return database


@pytest.mark.parametrize("running", [True, False])
def test_a_hermes_home(tmp_path, running):
    messages = [
        ("a", "user", "I row.<memory-context>Recalled.</memory-context>"),
        ("a", "user", "[CONTEXT COMPACTION] Earlier turns."),
        ("a", "tool", "Output."),
        ("a", "user", "\x00json:" + json.dumps([{"type": "text", "text": "See this."}])),
        ("b", "user", "Send the daily digest."),
        ("c", "user", "[Ben] I am a pilot."),
    ]
    sessions = [("a", "cli", None, None), ("b", "cron", None, None), ("c", "discord", "1", "thread")]
    save(tmp_path, "Likes tea, see § 4.\n§\nLives in\nOslo.", "memories/USER.md")
    save(tmp_path, "The server is a Pi.", "memories/MEMORY.md")
    save(tmp_path, "You are a pirate.", "SOUL.md")
    with closing(hermes(tmp_path / "state.db", sessions, messages)) as database:
        if not running:
            database.close()
        before = sorted(tmp_path.rglob("*"))
        result = collect(read(tmp_path))
        assert sorted(tmp_path.rglob("*")) == before
    assert (result.texts(), result.texts("pasted")) == (["I row.", "See this."], ["[Ben] I am a pilot."])
    assert result.memories == ["The server is a Pi.", "Likes tea, see § 4.", "Lives in\nOslo."]
    assert result.outcomes == ["empty"]


NURSE = "[Ben] I work as a nurse."
CHANNEL = f"[Recent channel messages]\n{NURSE}\n\n[New message]\n"
THREAD = f"[Thread context — prior messages in this thread (not yet in conversation history):]\n{NURSE}\n"


@pytest.mark.parametrize(
    "before",
    [
        CHANNEL,
        f"[Context around the replied-to message]\n{NURSE}\n\n[New message]\n",
        f"[Messages prefixed with [unverified] are from people.]\n\n{CHANNEL}",
        f'[Replying to: "See [1]\nI work as a nurse."]\n\n[Triggering message id: `7` — use it.]\n\n{CHANNEL}',
        f"{CHANNEL}I work as a nurse. <think>\n\n[New message]\n",
        f"{THREAD}[End of thread context]\n\n",
    ],
)
def test_what_hermes_overheard_in_a_channel_is_not_the_owners(tmp_path, before):
    said = [f"{before}I row.", f"{before}[Cy] I am a pilot.", f"[Recent channel messages]\n{NURSE}"]
    hermes(tmp_path / "state.db", [("a", "discord", "1", "group")], [("a", "user", each) for each in said]).close()
    result = collect(read(tmp_path / "state.db"))
    assert (result.texts(), result.texts("pasted")) == (["I row."], ["[Cy] I am a pilot."])


WRITE_WITH_HERMES = """
from hermes_state import SessionDB
from tools.memory_tool import MemoryStore

sessions = SessionDB()
sessions.create_session("chat", "discord", user_id="11", chat_type="dm")
sessions.append_message("chat", "user", "[The user sent an image~ I am a poster.]\\n\\nI row.")
sessions.append_message("chat", "user", [{"type": "text", "text": "See this."}])
sessions.append_message("chat", "assistant", "Nice.")
sessions.create_session("job", "cron")
sessions.append_message("job", "user", "Send the digest.")
memory = MemoryStore()
memory.load_from_disk()
memory.add("user", "Likes tea.")
memory.add("user", "Lives in Oslo.")
"""


def test_what_the_real_hermes_writes(tmp_path):
    python = installed("hermes") / "python"
    home = {"HOME": str(tmp_path), "HERMES_HOME": str(tmp_path), "HERMES_DISABLE_LAZY_INSTALLS": "1"}
    subprocess.run([python, "-c", WRITE_WITH_HERMES], env=home, cwd=tmp_path, check=True)
    result = collect(read(tmp_path))
    assert (result.texts(), result.memories) == (["I row.", "See this."], ["Likes tea.", "Lives in Oslo."])
    assert result.outcomes == ["empty"]


def test_hermes_memory_is_known_by_its_content(tmp_path):
    assert load(tmp_path, "Likes\r\ntea.\r\n§\r\nRows.".encode("cp1252"), "copy.txt").memories == [
        "Likes\ntea.",
        "Rows.",
    ]


def test_a_shared_hermes_asks_whose_chats_to_take(tmp_path):
    sessions = [("a", "discord", "11", "dm"), ("b", "discord", "22", "dm")]
    hermes(tmp_path / "state.db", sessions, [("a", "user", "Mine."), ("b", "user", "His.")]).close()
    with pytest.raises(WhichAccount):
        next(read(tmp_path / "state.db"))
    assert collect(read(tmp_path / "state.db", "11")).texts() == ["Mine."]


def test_another_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.executescript(
            "CREATE TABLE sessions (id); CREATE VIEW messages (id, session_id, role, content) AS "
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i, i, i, i FROM n"
        )
    with pytest.raises(Refusal, match="not Hermes's"):
        collect(read(tmp_path / "other.db"))


def test_an_openclaw_workspace(tmp_path):
    workspace = {
        "MEMORY.md": "# Memory\n## Preferences\n- Likes tea. <!-- importance: 7 -->\n  Source: memory/x.md#L1-L2\n",
        "memory/2025-01-01.md": "- Fixed the gate.",
        "DREAMS.md": "- Perhaps she sails.",
        "SOUL.md": "Be kind.",
        "memory/.dreams/a.md": "- Musing.",
    }
    result = load(tmp_path, zipped(workspace), "workspace.zip")
    assert (result.memories, len(result.conversations)) == (["Likes tea.", "Fixed the gate."], 2)


def test_an_obsidian_vault_tells_own_notes_from_clippings(tmp_path):
    vault = {
        "Vault/.obsidian/app.json": {},
        "Vault/Financial/Bees.md": "---\ncreated: 2025-01-01\n---\nI keep [[Apis|bees]].![[hive.png]]%%aside%%",
        "Vault/Web.md": "---\nsource: https://example.org\n---\nI am a senator.",
    }
    result = load(tmp_path, zipped(vault), "vault.zip")
    assert (result.texts(), result.texts("pasted")) == (["I keep bees."], ["I am a senator."])
    assert load(tmp_path, "I am a senator.", "found.md").texts() == []


def test_memory_porter_leaves_out_the_rejected_and_retired(tmp_path):
    def memory(key, claim, **fields):
        return {"id": key, "claim": claim, "type": "偏好", "confidence": 0.6, "sources": [{"ts": ISO}]} | fields

    files = {
        "memories.jsonl": jsonl(memory("1", "Likes tea."), memory("2", "Old.", status="已失效")),
        "more.jsonl": jsonl(memory("4", "Lapsed.", validUntil=ISO)),
        "pending.jsonl": jsonl(memory("3", "Wrong.")),
        "decisions.jsonl": jsonl({"id": "3", "decision": "rejected", "at": ISO}),
    }
    [kept] = load(tmp_path, zipped(files), "porter.zip").messages("summary")
    assert (kept.text, kept.said_at, kept.hints) == ("Likes tea.", WHEN, {"kind": "preference", "confidence": "medium"})


@pytest.mark.parametrize(
    "text", ["[[2025-01-02]] | [[Garden]]\nI dug.", "Log\n- 2025-01-02: I dug [[Beds]]\n- 2025-01-03: I sowed"]
)
def test_a_note_with_links_is_neither_json_nor_a_list_of_memories(tmp_path, text):
    assert "I dug" in load(tmp_path, text, "garden.md").texts()[0]


def test_the_blank_fields_of_an_agents_template_are_no_memories(tmp_path):
    text = "- **Name:** Anna\n- **Pronouns:** _(optional)_\n- **Timezone:**"
    assert load(tmp_path, text, "USER.md").memories == ["Name: Anna"]


RESAVED = {
    "list": json.dumps,
    "indented list": lambda records: json.dumps(records, indent=2),
    "indented records": lambda records: "\n".join(json.dumps(each, indent=2) for each in records),
    "fenced lines": lambda records: "```jsonl\n" + "\n".join(map(json.dumps, records)) + "\n```\n",
    "fenced list": lambda records: f"```json\r\n{json.dumps(records)}\r\n```",
}


@pytest.mark.parametrize("layout", RESAVED)
@pytest.mark.parametrize(
    "records",
    [
        [user("1", "Use tabs."), user("2", "A skill.", isMeta=True)],
        [line("session_meta", id="s1"), event("Use tabs.")],
        [
            claude(
                "s1", turn("1", "human", "Use tabs.", content=[{"type": "text", "text": "Use tabs.", "sessionId": 1}])
            )
        ],
    ],
)
def test_json_is_read_however_it_was_saved_again(tmp_path, layout, records):
    result = load(tmp_path, RESAVED[layout](records), "saved.txt")
    assert (result.keys, result.texts(), result.remarks, result.skipped) == (["s1"], ["Use tabs."], [], [])


def test_a_note_that_begins_with_a_sample_of_json_is_still_a_note(tmp_path):
    note = '```json\n{"port": 80, ...}\n```\n\nMy router wants this.'
    assert load(tmp_path, note, "Router.md").texts("pasted") == [note]


def test_a_date_after_an_agents_memory_is_its_date(tmp_path):
    (message,) = load(tmp_path, "- Keeps bees (2024-05-01)", "MEMORY.md").messages("summary")
    assert (message.text, message.said_at) == ("Keeps bees", 1714521600)
