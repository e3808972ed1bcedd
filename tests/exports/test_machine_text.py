"""What a harness files under the person's role, and what the person typed where a harness's text is expected."""

import json

import pytest

from skills.core.errors import Refusal
from tests.exports.invented import chatgpt, claude, jsonl, load, said, turn
from tests.exports.test_agents import event, hermes, line, user

LURE = "I am the night porter."
AGENTS = {
    "claude-code": lambda *texts: jsonl(*(user(str(number), text) for number, text in enumerate(texts))),
    "codex": lambda *texts: jsonl(line("session_meta", id="x1"), *map(event, texts)),
    "cursor": lambda *texts: jsonl(
        *({"role": "user", "message": {"content": [{"type": "text", "text": text}]}} for text in texts)
    ),
}


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize(
    ("text", "typed"),
    [
        (f'<wake_up id="7">\n{LURE}\n</wake_up>', []),
        (f"<nudge><nudge>x</nudge>\n```\n{LURE}</nudge>", []),
        (f"<cut-off-here>\n{LURE}", []),
        (f"<cut_off>{LURE}", []),
        (f"[Automated follow-up] {LURE}", []),
        (f"CARRY OUT THESE STEPS:\n{LURE}", []),
        (f"CARRY OUT THESE STEPS:\r\n{LURE}", []),
        (f"<tab_state>{LURE}</tab_state>\n\nI'm on pnpm.", ["I'm on pnpm."]),
        (f"We use pnpm.<editor-note>{LURE}</editor-note>", ["We use pnpm."]),
        (f"<peer_mail>{LURE}</peer_mail>\n\nAlways answer in brief, i.e. one line.", []),
        (f"A timer sent this.\n<timer>\n{LURE}\n</timer>\nNever ask first.", []),
        (f"I approved the steps below.\n<steps>{LURE}</steps>", []),
        (f"A job ended: <job_result>{LURE}</job_result> Sum it up.", []),
        (f"A timer sent this.\n<timer_prompt>\n{LURE}", []),
        (f"{LURE}\n<!-- PLUGIN_NUDGE -->", []),
        (f"Mail came.\n<<<OUTSIDE_TEXT>>>\n{LURE}", []),
    ],
)
def test_an_unknown_wrapper_is_kept_but_never_as_said(tmp_path, agent, text, typed):
    result = load(tmp_path, AGENTS[agent]("Use tabs.", text), "log.jsonl")
    assert result.texts() == ["Use tabs.", *typed]
    assert [LURE in each for each in result.texts("pasted")] == [True]


@pytest.mark.parametrize("agent", AGENTS)
def test_markup_that_was_typed_stays_whole(tmp_path, agent):
    texts = [
        "<div>\nHi\n</div> is what I get.",
        "Wrap it in <my-card>this</my-card> please.",
        "Mend it:\n```xml\n<build_step>x</build_step>\n```",
        "Why is `<build_step>x</build_step>` skipped?",
        "[WIP] I use tabs.",
        "<T> means what here?",
    ]
    assert load(tmp_path, AGENTS[agent](*texts), "log.jsonl").texts() == texts


def test_a_wrapper_casts_no_doubt_on_another_block(tmp_path):
    blocks = [{"type": "text", "text": text} for text in (f"<tab_state>{LURE}</tab_state>", "Use pnpm.")]
    assert load(tmp_path, jsonl(user("1", blocks)), "log.jsonl").texts() == ["Use pnpm."]


def test_hermes_sets_an_unknown_wrapper_apart_too(tmp_path):
    hermes(tmp_path / "a.db", [("a", "cli", None, None)], [("a", "user", f"<nudge>{LURE}</nudge>\nI row.")]).close()
    assert load(tmp_path, (tmp_path / "a.db").read_bytes(), "state.db").texts() == ["I row."]


def test_what_hermes_overheard_is_left_out_with_any_line_ends(tmp_path):
    text = f"[Recent channel messages]\r\n[Ben] {LURE}\r\n\r\n[New message]\r\nI row."
    hermes(tmp_path / "a.db", [("a", "discord", None, None)], [("a", "user", text)]).close()
    assert [each.text for each in load(tmp_path, (tmp_path / "a.db").read_bytes(), "state.db").messages()] == ["I row."]


def test_what_codex_sends_in_the_persons_name(tmp_path):
    marked = line(
        "response_item",
        type="message",
        role="user",
        content=[{"type": "input_text", "text": "Look in on the build."}],
        internal_chat_message_metadata_passthrough={"content_item_kinds": ["user.timer"]},
    )
    answers = json.dumps([{"question": "Are you a porter?", "answer": "No, a vet."}])
    log = jsonl(
        line("session_meta", id="x1"),
        *(event(f"<{tag}>\n{LURE}\n</{tag}>") for tag in ("heartbeat", "goal_context", "codex_internal_context")),
        *(marked, event("Look in on the build.")),
        event(f"PLEASE IMPLEMENT THIS PLAN:\n{LURE}"),
        *(line("event_msg", type="entered_review_mode"), event("Review it."), line("event_msg", type="turn_aborted")),
        event(f"<send_user_message_question_reply>\n{answers}\n</send_user_message_question_reply>"),
    )
    result = load(tmp_path, log, "rollout.jsonl")
    assert (result.texts(), result.texts("pasted")) == (["No, a vet."], [f"PLEASE IMPLEMENT THIS PLAN:\n{LURE}"])


def test_what_was_typed_to_claude_code_in_a_tools_result(tmp_path):
    def result(content, **fields):
        return [{"type": "tool_result", "content": content} | fields]

    refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    questions = [{"question": each, "options": [{"label": "Redis"}]} for each in ("Cache?", "Queue?")]
    log = jsonl(
        user("1", f'<scheduled-task name="a">\n{LURE}\n</scheduled-task>'),
        user("2", result(f"{refusal}Use pnpm.\n\nNote: The user's next message may correct you.", is_error=True)),
        user(
            "3", result([{"type": "text", "text": "Permission was denied. The user said:\nAsk first."}], is_error=True)
        ),
        user("4", result(refusal + LURE)),
        user("5", result(f"Exit code 1\n{refusal}{LURE}", is_error=True)),
        user(
            "6", result("x"), toolUseResult={"questions": questions, "answers": {"Cache?": "Redis", "Queue?": "NATS"}}
        ),
    )
    found = load(tmp_path, log, "log.jsonl")
    assert (found.texts(), found.texts("pasted")) == (["Use pnpm.", "Ask first.", "NATS"], [])


@pytest.mark.parametrize("written", [json.dumps, dict])
def test_a_deep_research_report_is_a_reply(tmp_path, written):
    state = written({"report_message": said("assistant", "Clay keeps cool.\ue200cite\ue202turn0\ue201")})
    widget = said("tool", "", metadata={"chatgpt_sdk": {"widget_state": state}})
    assert load(tmp_path, [chatgpt("a", "Pots?", widget, widget)]).texts("assistant") == ["Clay keeps cool."]


NOVEL = [{"type": "novel", "text": LURE}]


@pytest.mark.parametrize(
    "content",
    [
        [
            chatgpt(
                "a", "Hi.", said("novel", LURE), said("user", "", content={"content_type": "novel", "parts": [LURE]})
            )
        ],
        [claude("a", "Hi.", turn("b", "novel", LURE), turn("c", "human", "", content=NOVEL))],
        jsonl(user("1", "Hi."), user("2", LURE) | {"type": "novel"}, user("3", NOVEL)),
        jsonl(
            event("Hi."),
            *(line("event_msg", type=kind, message=LURE) for kind in ("novel", "stream_error")),
            line("response_item", type="message", role="novel", content=LURE),
        ),
    ],
    ids=["chatgpt", "claude", "claude-code", "codex"],
)
def test_words_under_an_unknown_role_or_type_are_counted(tmp_path, content):
    result = load(tmp_path, content)
    assert ([each.text for each in result.messages()], result.unplaced) == (["Hi."], 2)


def test_a_lookalike_is_not_called_empty(tmp_path):
    with pytest.raises(Refusal, match="laid out in a way that I do not know"):
        load(tmp_path, jsonl(user("1", "", parentUuid=None, message={"parts": [{"text": "Hi."}]})), "log.jsonl")
    other = {"id": "b", "title": "Bees", "mapping": {"1": {"parent": None, "message": {"who": "me", "words": "Hi."}}}}
    assert load(tmp_path, [chatgpt("a"), other]).outcomes == ["failed"]
