import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adapters.shares import chatgpt, claude, gemini, grok
from adapters.shares.page import render
from adapters.shares.provider import UNREAD
from adapters.shares.providers import PROVIDERS
from skills.core.errors import Refusal
from skills.share.markdown import write_markdown
from skills.share.turns import as_conversation
from tests.shares import invented
from tests.shares.invented import CHAT, chatgpt_data, claude_data, message, said
from tests.support.shared import shared

PICTURE = {"content_type": "image_asset_pointer", "asset_pointer": "sediment://file_1"}
CITE, ENTITY = "\ue200cite\ue202turn0\ue201", '\ue200entity\ue202["city","Porto"]\ue201'
REFERENCES = [{"matched_text": CITE, "alt": "([Atlas](https://example.test/a))"}, {"matched_text": " ", "alt": ""}]
BUSY_CHATGPT = chatgpt_data(
    [
        message("system", "Be brief"),
        message("user", "Instructions unavailable", metadata={"is_visually_hidden_from_conversation": True}),
        message("user", PICTURE, "Where is this?", metadata={"attachments": [{"name": "trip.pdf"}]}),
        message("assistant", "Let me look", channel="commentary"),
        message("assistant", "hmm", kind="thoughts"),
        message("assistant", "search()", recipient="web.run"),
        message("tool", "Redacted"),
        message("assistant", f"It is {ENTITY}. {CITE}", metadata={"content_references": REFERENCES}),
        message("assistant", "Go in May."),
        message("user", "Draw it"),
        message("tool", PICTURE, kind="multimodal_text"),
    ]
)


def artifact(**given):
    return {"type": "tool_use", "name": "artifacts", "input": {"id": "a"} | given}


BUSY_CLAUDE = claude_data(
    [
        {
            "sender": "human",
            "text": "Fix it",
            "attachments": [{"file_name": "cv.txt", "extracted_content": "I am a vet.\n```"}],
        },
        {
            "sender": "assistant",
            "content": [
                {"type": "thinking", "thinking": "hmm"},
                artifact(command="create", title="Sum", language="python", content="x = 1"),
                artifact(command="update", old_str="1", new_str="2"),
                {"type": "text", "text": "Done.", "citations": [{"url": "https://example.test/a", "title": "A"}]},
            ],
        },
        {"sender": "human", "content": [{"type": "hologram"}], "file_count": 1},
    ]
)
BUSY_GROK = invented.grok_data(
    [
        {"sender": "human", "message": "Why?"},
        {"sender": "assistant", "message": "control", "isControl": True},
        {
            "sender": "assistant",
            "outputChunks": [
                {"text": {"text": "hmm", "channel": "CHANNEL_ASSISTANT_ANALYSIS"}},
                {"text": {"text": 'Heat.<grok:render card_id="c"><argument name="n">0</argument></grok:render>'}},
            ],
            "cardAttachmentsJson": ['{"id": "c", "url": "https://example.test/a_(b)"}'],
            "generatedImageUrls": ["x.jpg"],
        },
    ]
)


def test_chatgpt_keeps_what_the_page_shows():
    assert said(chatgpt.read_page(invented.chatgpt_page(BUSY_CHATGPT))) == [
        ("User", "[Image]\n\nWhere is this?\n\n[File: trip.pdf]"),
        ("Assistant", "It is Porto. ([Atlas](https://example.test/a))\n\nGo in May."),
        ("User", "Draw it"),
        ("Assistant", "[Image]"),
    ]


def test_chatgpt_in_its_other_shapes():
    data = chatgpt_data()
    route = {"serverResponse": {"data": data}}
    post = {"text": "T", "attachments": [{"messages": [message(role.lower(), text) for role, text in CHAT]}]}
    data["mapping"]["other"] = {"parent": "n1", "message": message("assistant", "An abandoned answer")}
    shares = [
        chatgpt.read_data(json.dumps(data | {"linear_conversation": None})),
        chatgpt.read_data(json.dumps(data | {"linear_conversation": ["n0", "n1", {"id": "n2"}, "n3", "n4"]})),
        chatgpt.read_page(f"<script>window.__remixContext = {json.dumps({'state': {'loaderData': {'r': route}}})};"),
        chatgpt.read_page(
            f'<script id="__NEXT_DATA__" type="x">{json.dumps({"props": {"pageProps": route}})}</script>'
        ),
        chatgpt.read_page(invented.chatgpt_page(route={"postWithProfile": {"post": post}})),
    ]
    assert [said(share) for share in shares] == [CHAT] * 5


def test_a_real_chatgpt_page_keeps_citations_and_pictures():
    share = chatgpt.read_page(shared("samples/shares/chatgpt/real-2026-01-page-search-image.html").read_text())
    assert "U.S. Department of Homeland Security" in share.turns[1].text
    assert "([CNA](https://www.channelnewsasia.com/" in share.turns[1].text
    assert share.turns[3].text == "[Image]"
    assert not any("\ue200" <= letter <= "\ue206" for turn in share.turns for letter in turn.text)


def test_a_small_stream_that_stands_for_a_vast_one_is_refused():
    with pytest.raises(Refusal, match="larger"):
        chatgpt.read_page(invented.streamed([[n + 1, n + 1] for n in range(60)] + ["x"]))


def test_claude_keeps_artifacts_and_sets_attachments_apart():
    share = claude.read_data(json.dumps(BUSY_CLAUDE))
    assert [(each.author, each.text) for each in as_conversation(share).messages] == [
        ("person", "Fix it\n\n[File: cv.txt]"),
        ("pasted", "I am a vet.\n```"),
        ("assistant", "**Sum**\n\n```python\nx = 2\n```\n\nDone.\n\nSources: [A](https://example.test/a)"),
        ("person", f"{UNREAD}\n\n[File: not included in the share]"),
    ]
    assert "cannot read" in share.warnings[0]


def test_gemini_widgets_go_but_not_from_code():
    answer = (
        '<Sequence><Step title="Mix">Stir.</Step></Sequence><FollowUp label="More?"/>\n'
        "```jsx?code_reference&code_event_index=1\n<Step />\n```\nhttp://googleusercontent.com/image_generation_content/0"
    )
    share = gemini.read_data(json.dumps(invented.gemini_data([("User", "How?"), ("Assistant", answer)])))
    assert share.turns[1].text == "**Mix**\nStir.\n```jsx\n<Step />\n```\n[Image]"


def test_grok_citations_and_chunks():
    expected = "Heat. ([example.test](https://example.test/a_%28b%29))\n\n[Image]"
    assert said(grok.read_data(json.dumps(BUSY_GROK))) == [("User", "Why?"), ("Assistant", expected)]


def test_grok_on_x():
    items = [{"sender": "User", "message": "Why?"}, {"sender": "Agent", "message": "Heat."}]
    share = grok.read_data(json.dumps({"data": {"grokShare": {"items": items}}}))
    assert (share.title, said(share)) == ("Why?", [("User", "Why?"), ("Assistant", "Heat.")])


ODD = st.sampled_from(
    [
        None,
        True,
        -1,
        0,
        3,
        10**30,
        1e999,
        "",
        "\ud800\x00",
        "https://",
        "https://[\ud800",
        "\ue200",
        "[",
        [],
        [[]],
        {},
        {"_1": 0},
        ["N", {}],
    ]
)
FUZZED = {
    "chatgpt": (BUSY_CHATGPT | {"mapping": None}, lambda data: chatgpt.read_data(json.dumps(data))),
    "chatgpt tree": (chatgpt_data() | {"linear_conversation": None}, lambda data: chatgpt.read_data(json.dumps(data))),
    "stream": (
        invented.table_of({"loaderData": {"r": {"serverResponse": {"data": chatgpt_data() | {"mapping": None}}}}}),
        lambda table: chatgpt.read_page(invented.streamed(table)),
    ),
    "claude": (BUSY_CLAUDE, lambda data: claude.read_data(json.dumps(data))),
    "gemini": (invented.gemini_data(), lambda data: gemini.read_data(invented.enveloped(data))),
    "grok": (BUSY_GROK, lambda data: grok.read_data(json.dumps(data))),
}
SEEDED = settings(
    derandomize=True, deadline=None, database=None, max_examples=80, suppress_health_check=list(HealthCheck)
)


def slots(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from slots(item)


def check(read, given):
    with suppress(Refusal):
        if share := read(given):
            assert share.title and share.turns
            assert all(message.text.strip() for message in as_conversation(share).messages)
            assert (write_markdown(share, "now") + render(share, "now")).encode()


@pytest.mark.parametrize("name", FUZZED)
@SEEDED
@given(changes=st.lists(st.tuples(st.integers(0, 10_000), ODD), min_size=1, max_size=6))
def test_a_damaged_payload_ends_in_a_result_or_a_refusal(name, changes):
    original, read = FUZZED[name]
    data = json.loads(json.dumps(original))
    places = list(slots(data))
    for place, value in changes:
        holder, key = places[place % len(places)]
        holder[key] = value
    check(read, data)


@pytest.mark.parametrize("name", PROVIDERS)
@SEEDED
@given(cut=st.integers(0, 2000), noise=st.text(max_size=8) | st.just("[" * 5000))
def test_a_cut_payload_ends_in_a_result_or_a_refusal(name, cut, noise):
    check(PROVIDERS[name].read_data, invented.PAYLOADS[name][:cut] + noise)
    check(PROVIDERS[name].read_page, invented.chatgpt_page()[: cut * 3] + noise)


def test_prompts_without_text_are_reported():
    share = gemini.read_data(json.dumps(invented.gemini_data([("User", ""), ("Assistant", "A cat.")])))
    assert (said(share), "1 prompt with no text" in share.warnings[0]) == ([("Assistant", "A cat.")], True)
