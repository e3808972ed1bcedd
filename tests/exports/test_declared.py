"""Each record holds a dropped branch or machine text, marked "Stray", beside one question and its answer."""

import json
import sqlite3
from contextlib import closing

import pytest

from adapters.exports.files import zstd
from skills.core.errors import Refusal
from skills.core.ports.exports import WhichAccount
from skills.text.strings import day
from tests.exports.invented import ISO, WHEN, chatgpt, collect, jsonl, load, read, save, zipped
from tests.exports.test_agents import hermes

ASKED, TOLD = "I keep bees.", "Good."


def blocks(text, **fields):
    return [{"type": "text", "text": text} | fields]


def fragments(key, parent, second, **kinds):
    parts = [{"type": kind, "content": text} for kind, text in kinds.items()]
    return {"id": key, "parent": parent, "message": {"inserted_at": WHEN + second, "fragments": parts}}


def webui(owner="u1"):
    thought = '<details type="reasoning">Stray</details>\n'
    nodes = [("a", None, "user", ASKED), ("b", "a", "assistant", thought + TOLD), ("c", None, "user", "Stray")]
    messages = {key: {"id": key, "parentId": up, "role": role, "content": text} for key, up, role, text in nodes}
    return {"id": owner, "user_id": owner, "chat": {"history": {"currentId": "b", "messages": messages}}}


def claw(role, text, **fields):
    return {"type": "message", "message": {"role": role, "content": blocks(text)} | fields}


CLAW = {"type": "session", "id": "s", "version": 3}
TALK = [
    {"role": "user", "content": ASKED},
    {"role": "tool", "content": "Stray"},
    {"role": "assistant", "content": TOLD},
]
OPENCODE = [
    {"info": {"id": "1", "role": "user"}, "parts": blocks(ASKED) + blocks("Stray", synthetic=True)},
    {"info": {"id": "2", "role": "assistant"}, "parts": blocks("Stray", type="reasoning") + blocks(TOLD)},
    {"info": {"id": "3", "role": "assistant", "summary": True}, "parts": blocks("Stray")},
    {"info": {"id": "4", "role": "user"}, "parts": blocks("Create or update `AGENTS.md` for this repository.\nStray")},
]
FILES = {
    "deepseek": [
        {
            "id": "d",
            "inserted_at": ISO,
            "mapping": {
                "root": {"id": "root", "message": None},
                "1": fragments("1", "root", 1, REQUEST="Stray"),
                "2": fragments("2", "root", 3, REQUEST=ASKED),
                "3": fragments("3", "2", 2, THINK="Stray", RESPONSE=f"{TOLD}[citation:1]"),
            },
        }
    ],
    "deepseek raw": [
        {
            "data": {
                "biz_data": {
                    "chat_session": {"id": "d", "current_message_id": 2},
                    "chat_messages": [
                        {"message_id": key, "parent_id": up, "fragments": [{"type": kind, "content": text}]}
                        for key, up, kind, text in [
                            (1, None, "REQUEST", ASKED),
                            (2, 1, "RESPONSE", TOLD),
                            (3, 1, "RESPONSE", "Stray"),
                        ]
                    ],
                }
            }
        }
    ],
    "perplexity": [{"metadata": {"thread_id": "p"}, "conversations": [{"query": ASKED, "answer": TOLD}]}],
    "perplexity entries": [{"entries": [{"query_str": ASKED, "blocks": [{}, {"markdown_block": {"answer": TOLD}}]}]}],
    "perplexity chunks": [
        {
            "entries": [
                {"query_str": ASKED, "blocks": [{"markdown_block": {"answer": "", "chunks": ["Go", None, "od."]}}]}
            ]
        }
    ],
    "perplexity own": [{"context_uuid": "p", "entries": [{"entry_uuid": "e", "query": ASKED, "answer": TOLD}]}],
    "ai-studio": [
        {
            "chunkedPrompt": {
                "chunks": [
                    {"role": "user", "text": ASKED},
                    {"role": "model", "text": "Stray", "isThought": True},
                    {"role": "model", "parts": [{"text": "Stray", "thought": True}, {"text": TOLD}]},
                ]
            }
        }
    ],
    "le-chat": [
        {"id": "b", "chatId": "c", "role": "assistant", "createdAt": ISO, "contentChunks": blocks(TOLD)},
        {"id": "a", "chatId": "c", "role": "user", "createdAt": ISO, "content": ASKED},
    ],
    "open-webui": [webui()],
    "open-webui output": [
        {
            "chat": {
                "models": ["m"],
                "messages": [
                    TALK[0],
                    {
                        "role": "assistant",
                        "content": "",
                        "output": [
                            {"type": "reasoning", "content": blocks("Stray")},
                            {"type": "message", "content": blocks(TOLD, type="output_text")},
                        ],
                    },
                ],
            }
        }
    ],
    "librechat": [
        {
            "conversationId": "l",
            "messagesTree": [
                {
                    "messageId": "a",
                    "isCreatedByUser": True,
                    "text": ASKED,
                    "children": [
                        {"messageId": "b", "parentMessageId": "a", "sender": "User", "text": "Stray"},
                        {"messageId": "c", "parentMessageId": "a", "content": [{"type": "think"}, *blocks(TOLD)]},
                    ],
                }
            ],
        }
    ],
    "lm-studio": [
        {
            "messages": [
                {
                    "currentlySelected": 0,
                    "versions": [{"role": "user", "content": blocks(text)} for text in (ASKED, "Stray")],
                },
                {
                    "versions": [
                        {
                            "role": "assistant",
                            "steps": [
                                {"style": {"type": "thinking"}, "content": blocks("Stray")},
                                {"content": blocks(TOLD)},
                            ],
                        }
                    ]
                },
            ]
        }
    ],
    "saved-chat": [
        {
            "metadata": {"powered_by": "An exporter"},
            "messages": [{"role": "Prompt", "say": ASKED}, {"role": "Response", "say": TOLD}],
        }
    ],
    "saved-chat titled": [{"title": "Bees", "messages": TALK}],
    "saved-chat bare": [{"role": "system", "content": "Stray"}, *TALK],
    "saved-chat request": [{"messages": [{"role": "user", "content": blocks(ASKED)}, *TALK[1:]]}],
    "opencode": [{"info": {"id": "ses_1"}, "messages": OPENCODE}],
    "gemini-cli": [
        {"sessionId": "g", "projectHash": "h"},
        {
            "id": "1",
            "type": "user",
            "content": [{"text": ASKED}, {"text": "--- Content from referenced files ---Stray"}],
        },
        *({"id": "2", "type": "gemini", "content": text} for text in ("Stray", TOLD)),
        {"id": "3", "type": "info", "content": "Stray"},
        *({"id": key, "type": "user", "content": "Stray"} for key in "45"),
        {"$rewindTo": "4"},
    ],
    "gemini-cli compressed": [
        {"sessionId": "g", "projectHash": "h"},
        {"id": "0", "type": "user", "content": "Stray"},
        {"$set": {"messages": [{"id": "1", "type": "user", "content": ASKED}]}},
        {"id": "2", "type": "gemini", "content": TOLD},
        {"$set": {"messages": [{"type": "user", "content": [{"text": "<state_snapshot>Stray</state_snapshot>"}]}]}},
        {"$patch": {"removeIds": ["1", "2"]}},
    ],
    "cursor": [
        {"role": "user", "message": {"content": blocks(f"Stray\n<user_query>\n{ASKED}\n</user_query>")}},
        {"role": "assistant", "message": {"content": blocks(TOLD)}},
        {
            "role": "user",
            "message": {"content": "<user_query>Briefly inform the user about the task. Stray</user_query>"},
        },
    ],
    "copilot-cli": [
        {"type": "session.start", "data": {"sessionId": "c"}},
        {"type": "user.message", "data": {"content": ASKED, "transformedContent": "Stray"}},
        {"type": "user.message", "data": {"content": "Stray", "source": "skill-bees"}},
        {"type": "assistant.message", "data": {"content": TOLD}},
    ],
    "openclaw": [
        CLAW,
        claw("user", "System: [2025-01-01] Stray\n\nRead HEARTBEAT.md if it exists."),
        claw("assistant", "HEARTBEAT_OK"),
        claw("user", "[cron:1 Digest] Stray"),
        claw(
            "user", f"Sender (untrusted metadata):\n```json\n{{}}\n```\n\n[Telegram Anna id:7] {ASKED}\n[message_id: 3]"
        ),
        claw("assistant", f"[[reply_to_current]] {TOLD}"),
        claw("assistant", "Stray", model="delivery-mirror"),
    ],
    "openclaw marked": [
        CLAW,
        claw(
            "user",
            "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>Stray<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\n"
            "Untrusted context (metadata):\n<active_memory_plugin>\nStray\n</active_memory_plugin>\n"
            '[Mon 2025-01-06 10:00 UTC] Conversation info: ⟦openclaw:ctx⟧\n```json\n{"id":"Stray"}\n```\n\n'
            "Delivery: use the `message` tool. Stray\n\n"
            f"Chat history since last reply: ⟦openclaw:ctx⟧\n#1 Ben: Stray\nStray\n\n#2 Ben: Stray\n\n{ASKED}",
        ),
        claw("assistant", TOLD),
    ],
    "hermes": [{"id": "h", "title": "Bees", "source": "cli", "started_at": WHEN, "messages": TALK}],
    "hermes session": [{"session_id": "h", "platform": "cli", "session_start": ISO, "messages": TALK}],
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "written",
    [lambda each: jsonl(*each), lambda each: json.dumps(each, indent=1, sort_keys=True)],
    ids=["lines", "list"],
)
def test_a_source_gives_its_question_and_answer(tmp_path, name, written):
    result = load(tmp_path, zipped({"Plan v2.5 for May": written(FILES[name])}), "all.zip")
    [chat] = result.conversations
    assert [(each.author, each.text) for each in chat.messages] == [("person", ASKED), ("assistant", TOLD)]
    assert (chat.source, result.skipped, result.unread, result.unplaced) == (name.split()[0], [], [], 0)


@pytest.mark.parametrize(
    ("name", "keyword"),
    [
        ("deepseek", "RESPONSE"),
        *((name, "user") for name in ("ai-studio", "le-chat", "open-webui", "lm-studio", "saved-chat bare", "hermes")),
        *((name, "text") for name in ("le-chat", "saved-chat request")),
        ("gemini-cli", "gemini"),
        ("copilot-cli", "assistant.message"),
    ],
)
def test_a_message_of_an_unknown_kind_is_counted(tmp_path, name, keyword):
    log = jsonl(*FILES[name]).replace(f': "{keyword}"', ': "novel"')
    result = load(tmp_path, log, "saved.jsonl")
    assert len(result.messages()) == 1 and result.unplaced >= 1


def test_cursors_dates(tmp_path):
    text = f"<timestamp>Wednesday, Jan 1, 2025, 5:30 PM (UTC+5:30)</timestamp>\n<user_query>{ASKED}</user_query>"
    [chat] = load(tmp_path, jsonl({"role": "user", "message": {"content": blocks(text)}}), "a.jsonl").conversations
    assert chat.started_at == WHEN


def test_a_set_for_training_is_nobodys_chats(tmp_path):
    with pytest.raises(Refusal, match="not laid out as any export"):
        load(tmp_path, jsonl({"messages": TALK}, {"messages": TALK}), "train.jsonl")


def test_sources_side_by_side_are_told_apart(tmp_path):
    members = {f"{name}/conversations.json": jsonl(*records) for name, records in FILES.items() if " " not in name}
    result = load(tmp_path, zipped(members | {"conversations.json": [chatgpt("a")]}), "all.zip")
    assert sorted(each.source for each in result.conversations) == sorted(
        {"chatgpt", *(name.split()[0] for name in FILES)}
    )


@pytest.mark.parametrize("name", ["deepseek", "cursor"])
def test_a_comment_above_json_is_passed_over(tmp_path, name):
    result = load(tmp_path, "// Saved in May\n" + jsonl(*FILES[name]), "saved.json")
    assert (result.texts(), result.remarks) == ([ASKED], [])


def test_the_data_in_chat_html_is_read_unless_it_is_a_copy(tmp_path):
    page = f"<html><script>\nvar jsonData = {json.dumps([chatgpt('a', '</script> ];'), chatgpt('b')])};\nvar x = {{}}"
    assert load(tmp_path, page, "chat.html").texts() == ["</script> ];", ASKED]
    result = load(tmp_path, zipped({"chat.html": page, "conversations.json": [chatgpt("a")]}), "all.zip")
    assert (result.keys, result.unread) == (["a"], [])


@pytest.mark.parametrize(("delimiter", "order"), [(",", 1), (";", 1), ("\t", -1)])
def test_copilots_table(tmp_path, delimiter, order):
    rows = [("AI", '"Good,\n[yes](ca://s?q=x)"'), ("Human", ASKED), ("Human", "")]
    lines = [delimiter.join(["Bees", "2025-01-01T12:00:00", *row]) for row in rows][::order]
    table = "\r\n".join([delimiter.join(["\ufeffConversation", "Time", "Author", "Message"]), *lines])
    [chat] = load(tmp_path, zipped({"history.csv": table}), "all.zip").conversations
    assert (chat.title, day(chat.started_at)) == ("Bees", "2025-01-01")
    assert [each.text for each in chat.messages] == [ASKED, "Good,\nyes"]


def test_copilots_table_after_a_spreadsheet(tmp_path):
    rows = ["Conversation,Time,Author,Message", "A,31 Jan 2025 9:00,Human,Hi.", "B,1/2/2025 9:00,Human,Hi."]
    result = load(tmp_path, "\n".join('"' + row.replace(",", '","') + '"' for row in rows), "history.csv")
    assert [day(each.started_at) for each in result.conversations] == ["2025-01-31", None]
    assert "could not tell the date of 1 row" in result.remarks[0]


def test_copilots_chat_activity_has_the_month_first(tmp_path):
    rows = ["CreatedAt,MessageContent,Author,ChatName", "1/2/2025 1:00:00 PM +01:00,Hi.,user,Bees"]
    assert load(tmp_path, "\n".join(rows), "chat.csv").conversations[0].started_at == WHEN + 86_400


def test_opencodes_database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "opencode.db")) as database, database:
        database.executescript(
            "CREATE TABLE session (id, parent_id, title, directory, time_created);"
            "CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, data);"
            "INSERT INTO session VALUES ('a', NULL, 'Bees', '/srv/hive', 1), ('b', 'a', 'Task', '/srv/hive', 1)"
        )
        for key, message in enumerate(OPENCODE):
            database.execute("INSERT INTO message VALUES (?, 'a', 1, ?)", [key, json.dumps(message["info"])])
            parts = [(number, key, json.dumps(part)) for number, part in enumerate(message["parts"])]
            database.executemany("INSERT INTO part VALUES (?, ?, ?)", parts)
    result = collect(read(tmp_path))
    assert ([each.text for each in result.messages()], result.outcomes) == ([ASKED, TOLD], ["empty"])


def test_opencodes_second_version_is_read_in_place_of_the_first(tmp_path):
    turns = [("user", {"text": ASKED}), ("synthetic", {"text": "Stray"}), ("assistant", {"content": blocks(TOLD)})]
    with closing(sqlite3.connect(tmp_path / "opencode.db")) as database, database:
        database.executescript(
            "CREATE TABLE session (id, parent_id, title, directory, time_created);"
            "CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, data);"
            "INSERT INTO session VALUES ('a', NULL, 'Bees', '/srv/hive', 1);"
            "CREATE TABLE session_v2 AS SELECT * FROM session;"
            "CREATE TABLE session_message (id, session_id, type, seq, time_created, data);"
            """INSERT INTO message VALUES (1, 'a', 1, '{"role": "user"}');"""
        )
        database.execute("INSERT INTO part VALUES (1, 1, ?)", [json.dumps(blocks("Stray")[0])])
        rows = [(-at, kind, at, json.dumps(data)) for at, (kind, data) in enumerate(turns)]
        database.executemany("INSERT INTO session_message VALUES (?, 'a', ?, ?, 1, ?)", rows[::-1])
    assert [each.text for each in collect(read(tmp_path)).messages()] == [ASKED, TOLD]


def test_openclaws_database(tmp_path):
    asked, told = (json.dumps(claw(*each)) for each in (("user", ASKED), ("assistant", TOLD)))
    with closing(sqlite3.connect(tmp_path / "openclaw-agent.sqlite")) as database, database:
        database.executescript(
            "CREATE TABLE session_windows (session_id, chat_type, spawned_by);"
            "CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd);"
            "INSERT INTO session_windows VALUES ('a', 'direct', NULL), ('b', 'group', NULL), ('c', NULL, 'a')"
        )
        rows = [("a", 2, None, zstd.compress(told.encode())), *((key, 1, asked, None) for key in "abc")]
        database.executemany("INSERT INTO transcript_events VALUES (?, ?, ?, ?)", rows)
    result = collect(read(tmp_path))
    said = [(each.author, each.text) for each in result.messages()]
    assert (said, result.outcomes) == ([("person", ASKED), ("assistant", TOLD), ("pasted", ASKED)], ["empty"])


def test_perplexitys_entries_are_put_in_order(tmp_path):
    entries = [{"query_str": f"Day {day}.", "entry_created_datetime": f"2025-01-0{day}"} for day in (2, 1)]
    assert load(tmp_path, {"entries": entries}).texts() == ["Day 1.", "Day 2."]


def test_what_was_said_in_a_group_is_not_the_owners(tmp_path):
    group = 'Conversation info (untrusted metadata):\n```json\n{"group_subject": "Club"}\n```\nI am a pilot.'
    marked = 'Conversation info: ⟦openclaw:ctx⟧\n```json\n{"is_group_chat":true}\n```\n\nI sail.'
    log = jsonl(
        CLAW, claw("user", group), claw("user", marked), claw("user", "I fly.", __openclaw={"senderIsOwner": False})
    )
    result = load(tmp_path, log, "s.jsonl")
    assert (result.texts(), result.texts("pasted")) == ([], ["I am a pilot.", "I sail.", "I fly."])


@pytest.mark.parametrize(
    "record", [webui, lambda owner: {"id": owner, "user_id": owner, "source": "x", "started_at": 1, "messages": TALK}]
)
def test_an_export_of_several_peoples_chats_asks_whose_to_take(tmp_path, record):
    path = save(tmp_path, jsonl(record("anna"), record("ben")), "all.jsonl")
    with pytest.raises(WhichAccount):
        next(read(path))
    assert collect(read(path, "ben")).keys == ["ben"]


def test_session_files_do_not_bring_back_what_a_shared_hermes_kept_out(tmp_path):
    sessions = [("a", "discord", "11", "dm"), ("b", "discord", "22", "dm")]
    hermes(tmp_path / "state.db", sessions, [("a", "user", "Mine."), ("b", "user", "His.")]).close()
    for key in "bc":
        save(
            tmp_path, {"session_id": key, "platform": "discord", "session_start": ISO, "messages": TALK}, f"{key}.json"
        )
    assert collect(read(tmp_path, "11")).texts() == ["Mine."]
