import pytest

from skills.core.errors import Refusal
from tests.exports.invented import ISO, WHEN, load, zipped


def activity(title, minute, chat=None, reply="<p>Fine &amp; <b>well</b>.</p>", header="Gemini Apps"):
    record = {"header": header, "title": title, "time": f"2025-01-01T12:{minute:02}:00.000Z", "products": [header]}
    details = [{"url": f"https://gemini.google.com/u/1/app/{each}"} for each in (chat or "").split()]
    return record | {"safeHtmlItem": [{"html": reply}], "details": details}


def page(*bodies, product="Gemini Apps"):
    cells = "".join(
        f'<div class="outer-cell mdl-cell"><div class="header-cell mdl-cell"><p>{product}<br></p></div>'
        f'<div class="content-cell mdl-cell">{body}</div><div class="content-cell"></div>'
        f'<div class="content-cell mdl-typography--caption"><b>Products:</b><br>{product}</div></div>'
        for body in bodies
    )
    return f"<html><head><style>{'.mdl-a{color:red}' * 8000}</style></head><body>{cells}</body></html>"


def test_gemini_replies_are_read_and_prompts_grouped_by_chat(tmp_path):
    records = [
        activity("Prompted Third.", 9, "bb aa"),
        activity("Used Gemini Apps", 8),
        activity("Prompted Elsewhere.", 5, "cc"),
        activity("Prompted\xa0Second.", 2, "bb"),
        activity("Prompted First.", 1, "aa"),
    ]
    members = {
        "Takeout/a/MyActivity.json": records,
        "Takeout/b/MyActivity.json": [activity("Searched", 1, header="Maps")],
    }
    result = load(tmp_path, zipped(members), "takeout.zip")
    assert result.texts() == ["First.", "Second.", "Third.", "Elsewhere."]
    assert result.texts("assistant") == ["Fine & well."] * 4
    assert result.conversations[1].url == "https://gemini.google.com/app/cc"


@pytest.mark.parametrize(
    "prefix", ["送信したメッセージ: ", "Prompt envoyé : ", "Kysyit ", "Vous avez demandé ", "Has preguntado\xa0"]
)
def test_gemini_in_other_languages_is_grouped_by_pauses(tmp_path, prefix):
    records = [activity(prefix + text, minute) for text, minute in (("Later.", 50), ("Two: b.", 2), ("One.", 1))]
    result = load(tmp_path, records)
    assert (result.texts(), len(result.conversations)) == (["One.", "Two: b.", "Later."], 2)


@pytest.mark.parametrize(
    "stamp",
    [
        "Jan 1, 2025, 7:00:00\u202fAM CDT",
        "1. 1. 2025 13:00:00 SEČ",
        "1 Jan 2025, 17:30:00 GMT+05:30",
        "2025/01/01 21:00:00 JST",
        "2025年1月1日 下午8:00:00 GMT+8",
        "2025年1月1日 GMT+8 20:00:00",
        "2025. 1. 1. 오후 9시 0분 0초 KST",
        "January 1, 2025 at 12:00 PM UTC",
        "1 janv. 2025, 13:00:00 CET",
    ],
)
def test_gemini_html_splits_at_the_last_timestamp(tmp_path, stamp):
    body = f"Prompted&nbsp;It broke at<br>Mar 3, 2024, 1:02:03 PM UTC<br>&lt;why&gt;?<br>{stamp}<br><p>Because.</p>"
    result = load(tmp_path, page(body), "MyActivity.html")
    assert result.texts() == ["It broke at\nMar 3, 2024, 1:02:03 PM UTC\n<why>?"]
    assert (result.texts("assistant"), result.conversations[0].started_at) == (["Because."], WHEN)


@pytest.mark.parametrize("prefix", ["Eingegebener Prompt: ", "Hiciste la petición: "])
def test_other_activity_may_outnumber_the_prompts(tmp_path, prefix):
    records = [activity(prefix + "One.", 1), activity(prefix + "Two.", 2), *[activity("Gemini verwendet", 3)] * 5]
    result = load(tmp_path, [*records, {"header": "Gemini Apps", "time": ISO, "products": ["Gemini Apps"]}])
    assert (result.texts(), result.skipped) == (["One.", "Two."], [])


def test_another_products_activity_is_explained(tmp_path):
    with pytest.raises(Refusal, match="My Activity, then Gemini Apps"):
        load(tmp_path, page("Searched for bees<br>1. 1. 2025 13:00:00 CET", product="Search"), "MyActivity.html")


def test_gemini_in_workspace(tmp_path):
    turns = [
        {"user_turn": {"prompt": "Gone.", "turn_deleted_time": ISO}},
        {"system_turn": {"text": [{"data": "Gone too."}]}},
        {"user_turn": {"prompt": "Hi."}},
        {"system_turn": {"text": [{"data": "Hello."}]}},
    ]
    result = load(tmp_path, {"title": "T", "creation_time": ISO, "conversation_turns": turns}, "conversation_1.txt")
    assert [each.text for each in result.messages()] == ["Hi.", "Hello."]


def test_grok(tmp_path):
    def response(key, sender, text, seconds, parent=None):
        time = {"$date": {"$numberLong": str(int(WHEN + seconds) * 1000)}}
        return {
            "response": {
                "_id": key,
                "sender": sender,
                "message": text,
                "create_time": time,
                "parent_response_id": parent,
            }
        }

    responses = [
        response("r2", "ASSISTANT", 'Again.<grok:render type="cite">3</grok:render>', 9, "q"),
        response("r1", "assistant", "Replaced.", 0, "q"),
        response("q", "human", "Hi.", 0),
    ]
    chats = [{"conversation": {"id": key, "temporary": key == "b"}, "responses": responses} for key in "ab"]
    members = {
        "ttl/30d/export_data/u/prod-grok-backend.json": {"conversations": chats, "projects": []},
        "ttl/30d/export_data/u/prod-mc-asset-server//1/content": {"conversations": chats},
    }
    result = load(tmp_path, zipped(members), "grok.zip")
    assert [(each.text, each.said_at) for each in result.messages()] == [("Hi.", WHEN), ("Again.", WHEN + 9)]
    assert result.outcomes == ["opted_out"]


def test_grok_with_an_undated_message_and_an_empty_regeneration(tmp_path):
    rows = [
        ("q", "human", "One.", ISO, None),
        ("r", "assistant", "Two.", ISO, "q"),
        ("s", "human", "Three.", None, "r"),
    ]
    rows += [("t", "assistant", "Four.", ISO, "s"), ("u", "assistant", "", "2025-02-02T00:00:00Z", "s")]
    responses = [
        dict(zip(("_id", "sender", "message", "create_time", "parent_response_id"), row, strict=True)) for row in rows
    ]
    result = load(tmp_path, [{"conversation": {"id": "a"}, "responses": responses}])
    assert [each.key for each in result.messages()] == list("qrst")
