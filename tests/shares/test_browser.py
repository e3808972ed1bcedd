import asyncio
import json
from urllib.parse import parse_qs

import pytest
import pytest_asyncio

from adapters.shares.dom import FROM_MARKUP
from adapters.shares.examine import examine
from adapters.shares.pages import BrowserPages
from adapters.shares.settings import ShareSettings
from skills.core.errors import Blocked
from skills.share.links import share_link
from tests.shares.invented import (
    CHAT,
    ID,
    LINKS,
    PAYLOADS,
    TITLE,
    chatgpt_data,
    chatgpt_page,
    enveloped,
    grok_data,
    said,
)
from tests.shares.sites import Sites, offline_chromium
from tests.support.shared import shared

pytestmark = pytest.mark.asyncio(loop_scope="module")

APIS = {
    "chatgpt": f"https://chatgpt.com/backend-api/share/{ID}",
    "claude": f"https://claude.ai/api/chat_snapshots/{ID}",
    "gemini": "https://gemini.google.com/_/BardChatUi/data/batchexecute",
    "grok": f"https://grok.com/rest/app-chat/share_links/bGVnYWN5%3D%3D_{ID}",
}
CHALLENGE = ("<title>Just a moment...</title>", 403, {"cf-mitigated": "challenge"})


def shell(provider):
    return f"<!doctype html><div id=root></div><script>fetch('{APIS[provider]}?rpcids=x,ujx1Bf')</script>"


class Bench(Sites):
    def __init__(self, program):
        super().__init__()
        self.settings = ShareSettings(browser=program)
        self.pages = BrowserPages(self.settings, self.prepare)

    async def fetch(self, provider):
        return await self.pages.fetch(share_link(LINKS.get(provider, provider)))

    async def failure(self, provider):
        with pytest.raises(Blocked) as caught:
            await self.fetch(provider)
        return caught.value


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def running(tmp_path_factory):
    bench = Bench(offline_chromium(tmp_path_factory.mktemp("browser")))
    yield bench
    await bench.pages.close()


@pytest.fixture
def web(running, monkeypatch):
    monkeypatch.setattr("adapters.shares.visit._OWN_CALL_SECONDS", 0.1)
    monkeypatch.setattr("adapters.shares.visit._LAST_LOOK_SECONDS", 0)
    running.answers.clear()
    running.asked.clear()
    running.settings.time_limit, running.settings.idle_time = 200, 200
    return running


async def test_chatgpt_is_read_from_the_page_itself(web):
    web.serve(LINKS["chatgpt"], chatgpt_page())
    share = await web.fetch("chatgpt")
    assert (share.title, said(share), share.warnings, share.link.url) == (TITLE, CHAT, (), LINKS["chatgpt"])


@pytest.mark.parametrize("provider", LINKS)
async def test_the_data_that_a_page_asks_for_is_read(web, provider):
    web.serve(LINKS[provider], shell(provider))
    web.serve(APIS[provider], PAYLOADS[provider])
    share = await web.fetch(provider)
    assert (share.title, said(share), share.warnings) == (TITLE, CHAT, ())


async def test_data_is_asked_for_when_the_page_does_not_and_beats_the_markup(web):
    web.serve(LINKS["gemini"], "<user-query>Only this is drawn</user-query>")
    web.serve(APIS["gemini"], PAYLOADS["gemini"])
    assert said(await web.fetch("gemini")) == CHAT
    (call,) = json.loads(parse_qs(web.asked[-1].post_data)["f.req"][0])[0]
    assert (call[0], json.loads(call[1])) == ("ujx1Bf", [None, "0123456789ab", [4]])


async def test_a_chatgpt_route_that_is_closed_is_not_taken_for_a_failure(web):
    web.serve(LINKS["chatgpt"], "<div></div>")
    web.serve(f"https://chatgpt.com/backend-anon/share/{ID}", "{}", 404)
    web.serve(APIS["chatgpt"], PAYLOADS["chatgpt"])
    assert said(await web.fetch("chatgpt")) == CHAT


async def test_a_slow_page_is_waited_for_even_if_our_own_call_fails(web):
    moved = f"https://claude.ai/api/v2/chat_snapshots/{ID}"
    web.serve(LINKS["claude"], f"<script>setTimeout(() => fetch('{moved}'), 500)</script>")
    web.serve(APIS["claude"], "{}", 404)
    web.serve(moved, PAYLOADS["claude"])
    assert said(await web.fetch("claude")) == CHAT


async def test_chatgpt_is_read_from_the_started_page(web):
    state = {"state": {"loaderData": {"route": {"serverResponse": {"data": chatgpt_data()}}}}}
    web.serve(LINKS["chatgpt"], "<script src=/app.js></script>")
    web.serve("https://chatgpt.com/app.js", f"window.__reactRouterContext = {json.dumps(state)}")
    assert said(await web.fetch("chatgpt")) == CHAT


@pytest.mark.parametrize(
    ("provider", "sample", "title", "pairs"),
    [
        ("chatgpt", "real-2026-01-page-search-image.html", "今天重大新闻概览", 3),
        ("chatgpt", "real-stream-only-wordgame.html", "きから始まる言葉", 3),
        ("claude", "synthetic-out-of-order.json", "Fibonacci helper", 1),
        ("gemini", "synthetic-batchexecute.txt", "Houseplant care tips", 2),
        ("grok", "synthetic-share-links.json", "Starting a Balcony Herb Garden", 3),
    ],
)
async def test_other_peoples_samples(web, provider, sample, title, pairs):
    body = shared(f"samples/shares/{provider}/{sample}").read_text()
    web.serve(LINKS[provider], body if provider == "chatgpt" else shell(provider))
    web.serve(APIS[provider], body)
    share = await web.fetch(provider)
    assert (share.title, [turn.role for turn in share.turns]) == (title, ["User", "Assistant"] * pairs)


VIRTUAL = """<!doctype html><title>Long chat</title><body style="margin:0">
<div id=box style="height:100vh;overflow-y:auto"><div id=list style="position:relative"></div></div><script>
const count = COUNT, height = 150;
list.style.height = count * height + "px";
function draw() {
  const first = Math.floor(box.scrollTop / height), last = Math.min(count, first + box.clientHeight / height + 1);
  let markup = "";
  for (let n = first; n < last; n++) {
    const role = n % 2 ? "assistant" : "user", text = n % 2 ? "Answer " + n : "Go on";
    markup += `<div style="position:absolute;top:${n * height}px;height:${height}px">TURN</div>`;
  }
  list.innerHTML = markup;
}
box.onscroll = () => setTimeout(draw, 10);
box.scrollTop = 1e9;
draw();
</script>"""


@pytest.mark.parametrize(
    ("provider", "count", "turn"),
    [
        (
            "chatgpt",
            300,
            '<section data-turn="${role}" data-turn-id="t${n}"><h4 class=sr-only>Said:</h4>${text}</section>',
        ),
        ("grok", 40, '<div data-testid="${role}-message">${text}</div>'),
    ],
    ids=["with ids", "without ids"],
)
async def test_a_virtualised_chat_is_scrolled_from_end_to_end(web, provider, count, turn):
    web.serve(LINKS[provider], VIRTUAL.replace("COUNT", str(count)).replace("TURN", turn))
    share = await web.fetch(provider)
    assert said(share) == [("Assistant", f"Answer {n}") if n % 2 else ("User", "Go on") for n in range(count)]
    assert (share.title, share.warnings) == ("Long chat", (FROM_MARKUP,))


@pytest.mark.parametrize(
    ("provider", "answer", "kind"),
    [
        ("claude", ('{"type": "error"}', 404), "share_deleted"),
        ("gemini", (enveloped(None),), "share_deleted"),
        ("grok", (json.dumps(grok_data([])),), "share_deleted"),
        ("claude", ('{"type": "error", "error": {"type": "permission_error"}}', 403), "sign_in"),
        ("claude", CHALLENGE, "bot_challenge"),
        ("grok", ("Busy", 503), "unreachable"),
    ],
)
async def test_failures_of_the_data(web, provider, answer, kind):
    web.serve(LINKS[provider], shell(provider))
    web.serve(APIS[provider], *answer)
    assert (await web.failure(provider)).kind == kind


@pytest.mark.parametrize(
    ("answer", "kind", "advice"),
    [
        ((chatgpt_page(route={"serverResponse": {"type": "error"}}),), "share_deleted", "share the chat again"),
        (("Not found", 404), "share_deleted", "Check the link"),
        (CHALLENGE, "bot_challenge", "save the page"),
        (("", 302, {"location": "https://auth.openai.com/log-in"}), "sign_in", "public link"),
        (("<script>location = '/auth/login'</script>",), "sign_in", "public link"),
        (("", 302, {"location": "https://chatgpt.com/"}), "led_away", "Check the link"),
    ],
    ids=["error", "404", "challenge", "redirect", "script", "home"],
)
async def test_failures_of_the_page(web, answer, kind, advice):
    web.serve(LINKS["chatgpt"], *answer)
    failure = await web.failure("chatgpt")
    assert failure.kind == kind
    assert advice in str(failure)


async def test_no_connection(web):
    assert "could not reach Claude (ERR_FAILED)" in str(await web.failure("claude"))


@pytest.mark.parametrize(
    ("more", "kind"),
    [("", "changed_layout"), ("<script>document.title = 'Just a moment...'</script>", "bot_challenge")],
)
async def test_a_page_with_no_turns_is_never_a_success(web, monkeypatch, more, kind):
    monkeypatch.setattr("adapters.shares.visit._DRAWING_SECONDS", 0.1)
    web.serve(LINKS["claude"], shell("claude") + more)
    web.serve(APIS["claude"], '{"entries": [{"who": "human"}]}')
    assert (await web.failure("claude")).kind == kind


@pytest.mark.parametrize("page", [None, "<script>while (true);</script>"], ids=["silent", "spinning"])
async def test_the_time_limit_holds_and_the_next_fetch_works(web, page):
    web.settings.time_limit = 1
    web.serve(LINKS["chatgpt"], page)
    failure = await web.failure("chatgpt")
    assert (failure.kind, "within 1 second" in str(failure)) == ("time_out", True)
    web.settings.time_limit = 200
    web.serve(LINKS["chatgpt"], chatgpt_page())
    assert said(await web.fetch("chatgpt")) == CHAT


async def test_fetches_take_turns_in_one_browser_which_closes_when_idle(web, monkeypatch):
    seen = []

    async def prepare(window):
        seen.append((window.browser, len(window.browser.contexts)))
        await web.prepare(window)

    monkeypatch.setattr(web.pages, "_prepare", prepare)
    web.serve(LINKS["chatgpt"], chatgpt_page())
    web.settings.idle_time = 0.2
    await asyncio.gather(web.fetch("chatgpt"), web.fetch("chatgpt"))
    assert seen == [(seen[0][0], 1)] * 2
    async with asyncio.timeout(60):
        while web.pages.is_open:
            await asyncio.sleep(0.05)
    assert not seen[0][0].is_connected()


async def test_a_browser_that_stops_is_reported_and_replaced(web, monkeypatch):
    web.serve(LINKS["chatgpt"], chatgpt_page())
    with monkeypatch.context() as patch:
        patch.setattr(web.pages, "_prepare", lambda window: window.browser.close())
        assert "the browser stopped" in str(await web.failure("chatgpt"))
    assert said(await web.fetch("chatgpt")) == CHAT


async def test_doctor_starts_the_browser(web):
    (finding,) = await examine(web.settings)
    assert finding.ok


async def test_without_a_browser_the_person_hears_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setattr("adapters.shares.locate._PROGRAMS", ())
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    pages = BrowserPages(ShareSettings(), Sites().prepare)
    with pytest.raises(Blocked, match=r"I found none.*apt install chromium"):
        await pages.fetch(share_link(LINKS["claude"]))
    await pages.close()
    (finding,) = await examine(ShareSettings(browser=tmp_path / "absent"))
    assert (finding.ok, "not a program" in finding.detail, "apt install" in finding.fix) == (False, True, True)
