import pytest

from skills.core.errors import Refusal
from skills.share.links import Request, request_in, share_link
from tests.shares.invented import ID, LINKS

LINK = LINKS["chatgpt"]


@pytest.mark.parametrize(
    ("given", "opened"),
    [
        *((link, link) for link in LINKS.values()),
        (f"https://chat.openai.com/share/{ID}/continue?utm=1#end", LINK),
        (f" <HTTPS://WWW.ChatGPT.com/share/{ID}/> ", LINK),
        (f"chatgpt.com/share/{ID}", LINK),
        ("https://chatgpt.com/s/t_0123abcd", "https://chatgpt.com/s/t_0123abcd"),
        ("https://g.co/gemini/share/0123456789ab", LINKS["gemini"]),
        (f"https://www.grok.com/share/bGVnYWN5==_{ID}", LINKS["grok"]),
        ("https://twitter.com/i/grok/share/AbCd1234", "https://x.com/i/grok/share/AbCd1234"),
    ],
)
def test_a_link_is_rebuilt_from_its_id(given, opened):
    assert share_link(given).url == opened


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (f"https://chatgpt.com/c/{ID}", "private ChatGPT chat"),
        (f"https://chatgpt.com/g/g-abc/c/{ID}", "private ChatGPT chat"),
        (f"https://claude.ai/chat/{ID}", "private Claude chat"),
        ("https://gemini.google.com/u/1/app/0123", "private Gemini chat"),
        (f"https://chatgpt.com/share/e/{ID}", "workspace"),
        (f"https://chatgpt.com/g/g-p-1-trip/shared/c/{ID}?owner_user_id=1", "workspace or project"),
        (f"http://chatgpt.com/share/{ID}", "only https"),
        *(
            (other, "not a share link")
            for other in (
                "",
                "https://[",
                f"https://chatgpt.com.example.test/share/{ID}",
                f"https://chatgpt.com@example.test/share/{ID}",
                f"https://chatgpt.com:8443/share/{ID}",
                f"https://example.test/chatgpt.com/share/{ID}",
                f"ftp://chatgpt.com/share/{ID}",
                "https://chatgpt.com/share/..%2F..%2Fapi",
                "https://chatgpt.com/share/",
            )
        ),
    ],
)
def test_other_links_are_refused_for_what_they_are(given, words):
    with pytest.raises(Refusal, match=words):
        share_link(given)


@pytest.mark.parametrize(
    ("message", "into"),
    [
        ("{}", ""),
        ("<{}>", ""),
        ("fetch this ChatGPT share into /data: {}", "/data"),
        ("Please save {}.", ""),
        ("I want you to fetch {} in a minute", ""),
        ("fetch {} into my folder", ""),
        ("grab ({}) into research", "research"),
        ("save {} in the recipes folder", "recipes"),
        ('fetch this into "Trips 2027/Japan": {}', "Trips 2027/Japan"),
        ("save {} to /data/notes/bread.md", "/data/notes/bread.md"),
        ("fetch {} into recipes as bread.md", "recipes/bread.md"),
        ("export {} as markdown and html", ""),
    ],
)
def test_requests(message, into):
    assert request_in(message.format(LINK)) == Request((LINK,), into)


@pytest.mark.parametrize(
    "message",
    [
        "fetch my slippers",
        "fetch https://example.test/a",
        f"don't fetch {LINK}",
        f"remember to keep {LINK}",
        f"I wrote {LINK}",
    ],
)
def test_other_messages_are_no_request(message):
    assert request_in(message) is None


def test_several_links_are_each_taken_once():
    assert request_in(f"{LINK}\n{LINKS['grok']} and {LINK}").links == (LINK, LINKS["grok"])
