import json
import pickle

import pytest

from adapters.exports import read_all
from skills.core.errors import Refusal
from skills.core.ports.exports import WhichAccount
from tests.exports.invented import claude, collect, load, read, save, turn, zipped

ROOT = "00000000-0000-4000-8000-000000000000"
MEMORIES = {
    "account_uuid": "anna",
    "conversations_memory": "**Work context**\n\nAnna is a vet.\n\n---\n\n**Brief history**\n\n"
    "*Recent months*\n\nShe moved.",
    "project_memories": {"p1": "The barn is red."},
    "memory_files": [
        {"path": "/profile.md", "content": "---\nname: profile\n---\n- [stated] Rows.\n- [inferred] Is tidy."}
    ],
}
PROJECT = {
    "uuid": "p1",
    "name": "Barn",
    "prompt_template": "Use metric units.",
    "docs": [],
    "creator": {"uuid": "anna"},
}


def test_a_zip_with_conversations_alone_is_claudes(tmp_path):
    result = load(tmp_path, zipped({"conversations.json": [claude("a", "Hi.", "Hello.")]}), "conversations-000.zip")
    assert [(each.source, each.url) for each in result.conversations] == [("claude", "https://claude.ai/chat/a")]


def test_the_manifest_gets_advice_without_its_links(tmp_path):
    names = ["conversations-000.zip", "light_metadata-000.zip", "https://claude.ai/export/once"]
    manifest = {"data_files": [{"export_url": "https://claude.ai/export/once", "filename": name} for name in names]}
    with pytest.raises(Refusal, match=r"download conversations-000\.zip\. ") as refusal:
        load(tmp_path, manifest)
    assert "claude.ai" not in str(refusal.value)


@pytest.mark.parametrize("memories", [MEMORIES, [MEMORIES]])
def test_memories_in_both_shapes_and_projects_in_split_zips(tmp_path, memories):
    starter = PROJECT | {"uuid": "p2", "is_starter_project": True, "creator": {"uuid": "vendor"}}
    parts = {
        "memories-000.zip": zipped({"memories/anna.json": memories}),
        "projects-000.zip": zipped({"projects/p1.json": PROJECT, "projects/p2.json": starter}),
    }
    result = load(tmp_path, zipped(parts), "all.zip")
    assert result.memories == ["Anna is a vet.", "She moved.", "Rows.", "Is tidy.", "The barn is red."]
    assert result.messages("summary")[0].hints == {"kind": "career"}
    assert result.texts(form="instructions") == ["Use metric units."]
    assert [each.project for each in result.conversations] == ["Barn", None, "Barn"]


def test_unknown_json_is_refused(tmp_path):
    with pytest.raises(Refusal, match="not laid out as any export"):
        load(tmp_path, [{"who": "me", "words": "Hi."}])


def test_attachments_are_pasted_and_shells_are_counted(tmp_path):
    only_a_file = turn("m", "human", "", content=[], attachments=[{"file_name": "", "extracted_content": "A log."}])
    result = load(tmp_path, [claude("a", only_a_file), claude("b"), claude("c", "", "")])
    assert (result.texts("pasted"), result.texts(), result.outcomes) == (["A log."], [], ["empty", "empty"])


def test_the_newest_branch_is_followed(tmp_path):
    messages = [
        turn("q1", "human", "I live in Rome.", parent_message_uuid=ROOT),
        turn("q2", "human", "I live in Oslo.", parent_message_uuid=ROOT),
        turn("a2", "assistant", "Oslo!", parent_message_uuid="q2", created_at="2025-01-02T00:00:00+00:00"),
        turn("a1", "assistant", "Rome!", parent_message_uuid="q1"),
    ]
    assert [each.key for each in load(tmp_path, [claude("a", *messages)]).messages()] == ["q2", "a2"]
    chosen = claude("a", *messages, current_leaf_message_uuid="a1")
    assert [each.key for each in load(tmp_path, chosen).messages()] == ["q1", "a1"]


def test_injected_and_tool_blocks_are_nobodys_words(tmp_path):
    asked = turn("q", "human", "Hi.")
    asked["content"].insert(0, {"type": "injected_prompt_block", "prompt": "The user is a vet."})
    answered = turn("r", "assistant", " <antThinking>Hm.</antThinking>Hello.")
    answered["content"].append({"type": "tool_use", "input": {"account": {"uuid": "someone"}}})
    assert [each.text for each in load(tmp_path, [claude("a", asked, answered)]).messages()] == ["Hi.", "Hello."]


def test_a_team_export_asks_whose_account_to_take(tmp_path):
    people = [{"uuid": key, "full_name": key.title(), "email_address": f"{key}@example.org"} for key in ("anna", "ben")]
    members = {
        "conversations.json": [claude("a", "Mine."), claude("b", "His.", account="ben"), claude("c", "Mine too.")],
        "memories.json": [MEMORIES],
        "projects.json": [PROJECT],
        "users.json": people,
    }
    team = zipped(members)
    for account in (None, "carl"):
        with pytest.raises(WhichAccount) as asked:
            next(read(save(tmp_path, team, "team.zip"), account))
    choices = pickle.loads(pickle.dumps(asked.value)).choices
    assert [(each.key, each.name, each.conversations) for each in choices] == [("anna", "Anna", 2), ("ben", "Ben", 1)]
    assert load(tmp_path, team, "team.zip", account="Ben@example.org").keys == ["b"]
    assert load(tmp_path, team, "team.zip", account="anna").texts() == ["Mine.", "Mine too."]


@pytest.mark.parametrize(
    ("parents", "kept"),
    [((None, "0", None, "2"), "23"), ((ROOT, "0", "gone", "2"), "0123"), ((None, None, None, "2"), "0123")],
)
def test_a_null_or_missing_parent(tmp_path, parents, kept):
    messages = [
        turn(str(place), ("human", "assistant")[place % 2], "Hi.", parent_message_uuid=parent)
        for place, parent in enumerate(parents)
    ]
    assert [each.key for each in load(tmp_path, [claude("a", *messages)]).messages()] == list(kept)


def test_everything_that_was_downloaded_gives_no_advice_and_no_artifacts(tmp_path):
    manifest = {"data_files": [{"export_url": "https://claude.ai/x", "filename": "conversations-000.zip"}]}
    paths = [
        save(tmp_path, manifest, "manifest.json"),
        save(tmp_path, zipped({"conversations.json": [claude("a", "Hi.")]}), "conversations-000.zip"),
        save(tmp_path, zipped({"artifacts/story.md": "I live on Mars."}), "frames-000.zip"),
    ]
    result = collect(read_all([(path, path.name) for path in paths]))
    assert (result.keys, result.remarks) == (["a"], ["frames-000.zip holds no conversations, memories or notes."])


@pytest.mark.parametrize("kind", [None, "Text"])
def test_a_text_block_whose_type_is_missing_or_capitalised(tmp_path, kind):
    asked = turn("q", "Human ", "", content=[{"type": kind, "text": "Hi."}])
    assert load(tmp_path, [claude("a", asked)]).texts() == ["Hi."]


def test_members_in_different_parts_of_one_export_are_still_a_team(tmp_path):
    hers, his = (zipped({"conversations.json": [claude(key, "Hi.", account=key)]}) for key in ("anna", "ben"))
    with pytest.raises(WhichAccount):
        load(tmp_path, zipped({"conversations-000.zip": hers, "conversations-001.zip": his}), "team.zip")
    assert load(tmp_path, zipped({"home.zip": hers, "work.zip": his}), "mine.zip").keys == ["anna", "ben"]


def test_a_team_export_saved_as_lines_still_asks_whose_account(tmp_path):
    chats = [claude(name, turn("1", "human", "Hello."), account=name) for name in ("anna", "ben")]
    with pytest.raises(WhichAccount):
        load(tmp_path, "\n".join(map(json.dumps, chats)), "conversations.jsonl")
