"""Shares as files, through the same reader as any export."""

import json
import plistlib
import quopri
from dataclasses import replace

import pytest

from adapters.shares.page import render
from adapters.shares.providers import PROVIDERS
from adapters.shares.saved_page import read_saved_page
from skills.core.errors import Refusal
from skills.core.ports.exports import Found, Remark
from skills.core.ports.share_pages import Turn
from skills.share.markdown import write_markdown
from skills.share.turns import as_conversation
from store.records import Form
from tests.exports.invented import read
from tests.shares import invented
from tests.shares.invented import CHAT, ID, LINKS, PAYLOADS, TITLE, said
from tests.support.shared import shared

SHARE = PROVIDERS["chatgpt"].read_data(PAYLOADS["chatgpt"])
MARKDOWN = write_markdown(SHARE, "now")
DRAWN = """<html><title>Bread | Claude</title><div data-testid="user-message"><p class="whitespace-pre-wrap">Olá,
  a_b * c</p></div><div class="font-claude-response"><p>Use <b>rye</b>.</p><button>Copy</button></div></html>"""


def conversations(path):
    return [entry.conversation for entry in read(path) if isinstance(entry, Found)]


def imported(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    (conversation,) = conversations(folder / name)
    assert (conversation.form, conversation.claimed) == (Form.SHARE, False)
    return conversation


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("page.html", invented.chatgpt_page(), "utf-8"),
        ("share.md", MARKDOWN, "utf-8"),
        ("notepad.txt", MARKDOWN.replace("\n", "\r\n"), "utf-16"),
        ("bom.md", "\n" + MARKDOWN, "utf-8-sig"),
        *((f"{provider}.json", body, "utf-8") for provider, body in PAYLOADS.items()),
        ("inner.json", json.dumps(invented.gemini_data(), indent=1), "utf-8"),
    ],
    ids=lambda value: value[:12],
)
def test_every_form_gives_the_same_unclaimed_conversation(tmp_path, name, text, encoding):
    conversation = imported(tmp_path, name, text, encoding)
    assert (conversation.title, [message.text for message in conversation.messages]) == (
        TITLE,
        [text for _, text in CHAT],
    )
    assert [message.author for message in conversation.messages] == ["person", "assistant"] * 2


def test_our_own_page_can_be_imported(tmp_path):
    conversation = imported(tmp_path, "share.html", render(SHARE, "now"))
    assert (conversation.key, conversation.url, conversation.title) == (ID, LINKS["chatgpt"], TITLE)
    assert [message.text for message in conversation.messages[::2]] == [text for _, text in CHAT[::2]]
    assert "```python\ndef hours" in conversation.messages[1].text


def test_a_folder_of_fetched_files_gives_each_share_once(tmp_path):
    (tmp_path / "a.md").write_text(MARKDOWN)
    (tmp_path / "a.html").write_text(render(SHARE, "now"))
    assert [conversation.key for conversation in conversations(tmp_path)] == [ID]


@pytest.mark.parametrize(
    "text",
    [
        f"<!DOCTYPE html>\n<!-- saved from url=(0060){LINKS['claude']} -->{DRAWN}",
        f"From: <Saved by Blink>\r\nSnapshot-Content-Location: {LINKS['claude']}\r\nMIME-Version: 1.0\r\n"
        'Content-Type: multipart/related; boundary="b"\r\n\r\n--b\r\nContent-Type: text/html\r\n'
        f"Content-Transfer-Encoding: quoted-printable\r\n\r\n{quopri.encodestring(DRAWN.encode()).decode()}\r\n--b--",
    ],
    ids=["complete", "single file"],
)
def test_a_page_saved_from_a_browser(tmp_path, text):
    conversation = imported(tmp_path, "Claude.html", text)
    assert (conversation.source, conversation.key, conversation.title) == ("claude", ID, "Bread")
    assert [message.text for message in conversation.messages] == ["Olá,\n  a_b * c", "Use **rye**."]
    assert any("may be missing" in entry.text for entry in read(tmp_path / "Claude.html") if isinstance(entry, Remark))


def test_a_page_saved_on_an_iphone(tmp_path):
    main = {
        "WebResourceData": DRAWN.encode(),
        "WebResourceURL": LINKS["claude"],
        "WebResourceTextEncodingName": "UTF-8",
    }
    archive = plistlib.dumps({"WebMainResource": main}, fmt=plistlib.FMT_BINARY)
    (path := tmp_path / "Claude.webarchive").write_bytes(archive)
    (found,) = (each.conversation for each in read(path) if isinstance(each, Found))
    assert (found.source, found.key, found.messages[0].text) == ("claude", ID, "Olá,\n  a_b * c")
    path.write_bytes(archive[:-40])
    with pytest.raises(Refusal, match="damaged"):
        list(read(path))


def test_code_maths_and_pictures_survive_in_markup():
    share = read_saved_page("""<user-query><span class="cdk-visually-hidden">You said</span>
        <p class="query-text-line">Sum it</p></user-query><response-container><message-content>
        <p>So <span data-math="a_1"><span class="katex">a1</span></span> <img src="x"></p><ol><li><p>Run</p>
        <code-block><div class="code-block-decoration">Python<button>Copy</button></div><pre><code>if a:
    b</code></pre></code-block></li></ol><table><tr><th>A</th></tr><tr><td>1</td></tr></table>
        </message-content></response-container>""")
    answer = "So $a_1$ [Image]\n\n1. Run\n\n   ```python\n   if a:\n       b\n   ```\n\n| A |\n| --- |\n| 1 |"
    assert (share.provider, said(share)) == ("gemini", [("User", "Sum it"), ("Assistant", answer)])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('<!doctype html><title>Claude</title><div id="root"></div>', "no chat in it"),
        ("<html><title>Just a moment...</title>", "check for bots"),
        (invented.chatgpt_page(route={"serverResponse": {"type": "error"}}), "does not exist"),
        (MARKDOWN.partition("## User")[0], "no User or Assistant section"),
    ],
    ids=["shell", "challenge", "deleted", "cut"],
)
def test_a_share_without_turns_is_refused(tmp_path, text, words):
    (tmp_path / "saved").write_text(text)
    with pytest.raises(Refusal, match=words):
        conversations(tmp_path / "saved")


@pytest.mark.parametrize(
    ("sample", "prompts", "replies"),
    [
        ("chatgpt/appdom-5-pairs.html", 5, 5),
        ("chatgpt/real-2026-01-page-search-image.html", 3, 3),
        ("chatgpt/real-stream-only-wordgame.html", 3, 3),
        ("claude/appdom-artifact-reply.html", 0, 1),
        ("claude/synthetic-out-of-order.json", 1, 1),
        ("gemini/realshape-inner-payload.json", 2, 2),
        ("gemini/synthetic-batchexecute.txt", 2, 2),
        ("grok/appdom-2-pairs.html", 2, 2),
        ("grok/appdom-5-pairs.html", 5, 5),
        ("grok/realshape-citations.json", 2, 2),
        ("grok/synthetic-share-links.json", 3, 3),
    ],
)
def test_other_peoples_samples(sample, prompts, replies):
    (conversation,) = conversations(shared(f"samples/shares/{sample}"))
    authors = [message.author for message in conversation.messages]
    assert (conversation.source, conversation.claimed) == (sample.partition("/")[0], False)
    assert (authors.count("person"), authors.count("assistant")) == (prompts, replies)


def test_a_share_whose_accents_were_saved_apart_has_the_same_messages():
    share = PROVIDERS["chatgpt"].read_data(PAYLOADS["chatgpt"])
    one, other = (as_conversation(replace(share, turns=(Turn("User", text),))) for text in ("Café?", "Cafe\u0301?"))
    assert (one.key, one.messages[0].key) == (other.key, other.messages[0].key)
