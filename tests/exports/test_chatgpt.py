import json

import pytest

from adapters.exports import read_all
from skills.core.ports.exports import Found
from tests.exports.invented import WHEN, chatgpt, load, said, zipped
from tests.support.chatgpt import chat as invented_chat


def context(profile):
    wrapped = f"The user provided the following information about themselves:\n```{profile}```"
    return said("user", "", content={"content_type": "user_editable_context", "user_profile": wrapped})


def test_every_shard_is_read_and_nothing_else(tmp_path):
    members = {f"conversations-{n:03}.json": [chatgpt(f"c{n}")] for n in range(3)}
    members |= {"shared_conversations.json": [{"id": "s", "title": "x"}], "user_settings.json": {"theme": "dark"}}
    members |= {"chat.html": "<html><title>ChatGPT Data Export</title>", "file-Ab12Cd34-chats.json": [chatgpt("other")]}
    result = load(tmp_path, zipped(members), "export.zip")
    assert (result.keys, result.skipped) == (["c0", "c1", "c2"], [])
    assert result.conversations[0].url == "https://chatgpt.com/c/c0"


def test_the_slim_shape_has_no_children_metadata_or_recipient(tmp_path):
    chat = chatgpt("a", "One.", "Two.", "Three.")
    assert not any(word in json.dumps(chat) for word in ("children", "metadata", "recipient"))
    assert [each.text for each in load(tmp_path, [chat]).messages()] == ["One.", "Two.", "Three."]


def test_custom_instructions_come_once_and_apart_from_the_chat(tmp_path):
    newer = chatgpt("b", context("I am a vet."), said("user", "Hi."), create_time=WHEN + 99)
    result = load(tmp_path, [newer, chatgpt("a", context("I am a student."), said("user", "Hello."))])
    assert result.texts() == ["Hi.", "Hello."]
    assert result.texts(form="instructions") == ["I am a vet."]


def test_saved_memories_are_the_vendors_summary(tmp_path):
    snapshot = {
        "content_type": "model_editable_context",
        "model_set_context": "1. [2024-09-29]. Likes tea.\n\n2. Rows.",
    }
    messages = [said("assistant", "", content=snapshot), said("assistant", "Has a cat.", recipient="bio"), "Hi."]
    result = load(tmp_path, [chatgpt("a", *messages), chatgpt("b", *messages)])
    assert result.memories == ["Likes tea.", "Rows.", "Has a cat."]
    assert result.messages("summary")[0].said_at == 1_727_568_000
    assert result.texts("assistant") == []


def test_an_opted_out_chat_gives_nothing(tmp_path):
    private = chatgpt(
        "a", context("I am a vet."), said("assistant", "Is ill.", recipient="bio"), is_do_not_remember=True
    )
    result = load(tmp_path, [private, chatgpt("b", is_do_not_remember=None)])
    assert (result.keys, result.outcomes) == (["b"], ["opted_out"])


def test_one_bad_conversation_does_not_lose_the_rest(tmp_path):
    result = load(tmp_path, [chatgpt("a"), chatgpt("b", mapping="oops"), None, {"id": "c"}, chatgpt("d")])
    assert (result.keys, result.outcomes) == (["a", "d"], ["failed"] * 3)


def test_hidden_and_tool_nodes_do_not_split_the_chain(tmp_path):
    machine = [
        said("system", "Rules."),
        said("user", "Hidden.", metadata={"is_visually_hidden_from_conversation": True}),
        said("assistant", "draw(cat)", recipient="dalle.text2im"),
        said("tool", "Result.", recipient="all"),
        said("assistant", "", content={"content_type": "brand_new", "parts": ["Unknown."]}),
    ]
    result = load(tmp_path, [chatgpt("a", "Before.", *machine, said("user", "After."))])
    assert [each.text for each in result.messages()] == ["Before.", "After."]
    assert result.noise > 30


@pytest.mark.parametrize("leaf", ["edited", None, "dangling"])
def test_only_the_current_or_newest_branch_is_read(tmp_path, leaf):
    chat = chatgpt("a", "I live in Rome.", "Nice.", current_node=leaf)
    edited = said("user", "I live in Oslo.", create_time=WHEN + 60)
    chat["mapping"]["edited"] = {"parent": "client-created-root", "message": edited}
    assert load(tmp_path, [chat]).texts() == ["I live in Oslo."]


def test_a_long_chain_and_a_loop_both_end(tmp_path):
    chat = chatgpt("a", *["Again."] * 3000)
    chat["mapping"]["client-created-root"]["parent"] = chat["current_node"]
    assert len({each.key for each in load(tmp_path, [chat]).messages()}) == 3000


@pytest.mark.parametrize("time", [None, "soon", -1, 1e300, float("nan"), {}])
def test_missing_titles_and_times_get_defaults(tmp_path, time):
    undated = chatgpt("b", said("user", "Hi.", create_time=time), create_time=time)
    first, second = load(tmp_path, [chatgpt("a", title=None, create_time=time), undated]).conversations
    assert (first.title, first.started_at, second.started_at) == ("Untitled", WHEN, None)


def test_voice_and_captions_are_the_persons_words(tmp_path):
    parts = [{"content_type": "audio_transcription", "text": "I row."}, {"content_type": "image_asset_pointer"}, "See?"]
    voice = said("user", "", content={"content_type": "multimodal_text", "parts": parts})
    assert load(tmp_path, [chatgpt("a", voice)]).texts() == ["I row.\nSee?"]


def test_markers_go_and_the_words_in_them_stay(tmp_path):
    text = (
        '\ue200entity\ue202["people","Ada Lovelace",0]\ue201 wrote \ue203the notes\ue204.'
        "\ue200cite\ue202turn0search3\ue201【7†source】"
    )
    reply = said("assistant", text, metadata={"content_references": [{"matched_text": " "}]})
    assert load(tmp_path, [chatgpt("a", "Who?", reply)]).texts("assistant") == ["Ada Lovelace wrote the notes."]


def test_a_project_is_a_scope_and_a_custom_gpt_is_not(tmp_path):
    chats = [chatgpt("a", gizmo_id="g-p-123"), chatgpt("b", gizmo_id="g-456", memory_scope="new_scope")]
    result = load(tmp_path, chats)
    assert [each.project for each in result.conversations] == ["g-p-123", None]
    assert "1 conversation" in result.remarks[0]


def test_unstorable_characters_are_dropped(tmp_path):
    assert load(tmp_path, [chatgpt("a", "a\x00b\ud83dc\r\nd")]).texts() == ["abc\nd"]


def test_a_role_is_read_whatever_its_case(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([invented_chat("a", "Hello")]).replace('"user"', '"User"'))
    (found,) = [entry for entry in read_all([(tmp_path / "a.json", "a.json")]) if isinstance(entry, Found)]
    assert [each.author for each in found.conversation.messages] == ["person", "assistant"]


def test_a_node_that_was_left_out_does_not_lose_what_came_before(tmp_path):
    chat = chatgpt("a", "One.", "Two.", said("tool", "Result."), said("assistant", "Three."))
    chat["mapping"]["replaced"] = {"parent": "a-2", "message": said("assistant", "Old.", create_time=WHEN + 2.5)}
    del chat["mapping"]["a-2"], chat["mapping"]["client-created-root"]
    assert [each.text for each in load(tmp_path, [chat]).messages()] == ["One.", "Two.", "Three."]


def test_children_will_do_where_there_are_no_parents(tmp_path):
    mapping = {"q": {"message": said("user", "One."), "children": ["r"]}, "r": {"message": said("assistant", "Two.")}}
    assert len(load(tmp_path, [chatgpt("a", mapping=mapping, current_node=None)]).messages()) == 2


def test_a_current_node_at_the_bare_root_is_not_an_empty_chat(tmp_path):
    assert load(tmp_path, [chatgpt("a", "One.", current_node="client-created-root")]).texts() == ["One."]


@pytest.mark.parametrize("content", ["Hi.", {"text": "Hi."}, {"parts": [{"content_type": "text", "text": "Hi."}]}])
def test_text_outside_the_usual_parts(tmp_path, content):
    assert load(tmp_path, [chatgpt("a", said("user", "", content=content))]).texts() == ["Hi."]


def test_openais_lead_in_is_not_the_persons_instruction(tmp_path):
    wrapped = context(
        "Follow the instructions below naturally, and so on!\n\n"
        "All the following instructions should guide your behavior silently!\n\nBe brief."
    )
    assert load(tmp_path, [chatgpt("a", wrapped)]).texts(form="instructions") == ["Be brief."]


def test_a_saved_memory_keeps_its_numbered_steps(tmp_path):
    snapshot = {
        "content_type": "model_editable_context",
        "model_set_context": "1. Steps:\n1. Dig.\n2. Sow.\n\n2. Rows.",
    }
    result = load(tmp_path, [chatgpt("a", said("assistant", "", content=snapshot))])
    assert result.memories == ["Steps:\n1. Dig.\n2. Sow.", "Rows."]


def test_a_reply_that_stops_inside_a_marker(tmp_path):
    assert load(tmp_path, [chatgpt("a", "Who?", "Ada.\ue200cite\ue202turn0se")]).texts("assistant") == ["Ada."]
