"""Gemini shares: one call of Google's batchexecute, whose answer is nested lists without names."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from adapters.shares.provider import (
    IMAGE,
    UNREAD,
    Call,
    Layout,
    Provider,
    assemble,
    at,
    decoded,
    list_at,
    paragraphs,
    text_at,
    time_at,
    web_link,
)
from skills.core.ports.share_pages import Link, Share, Turn
from skills.share import failures
from skills.share.links import share_link_or_none

_CALL = "ujx1Bf"
_FENCE_QUERY = re.compile(r"^([ \t]*```[\w+#-]*)\?code_(?:reference|stdout|stderr)\S*", re.M)
_WIDGETS = re.compile(r"</?(?:FollowUp|ElicitationsGroup|Elicitation|Sequence|Step)\b([^<>]*)>")
_PLACEHOLDER = re.compile(r"https?://googleusercontent\.com/(\w+)/[\w/]*")
_CODE = re.compile(r"(^[ \t]*```.*?(?:^[ \t]*```|\Z)|`[^`\n]+`)", re.M | re.S)


def read_data(body: str) -> Share | None:
    if not body.lstrip().startswith(")]}'"):
        return _share(decoded(body))
    # The lengths between frames count UTF-16 units, so it is safer to go by lines.
    for line in body.split("\n"):
        for row in list_at(decoded(line)):
            if at(row, 0) == "wrb.fr" and at(row, 1) == _CALL:
                payload = decoded(text_at(row, 2))
                if at(row, 2) is None or (isinstance(payload, list) and at(payload, 0) is None):
                    raise failures.deleted("Gemini")
                return _share(payload)
    return None


def _share(payload: Any) -> Share | None:
    turns = (turn for exchange in list_at(payload, 0, 1) for turn in _turns(exchange))
    link = share_link_or_none(f"gemini.google.com/share/{text_at(payload, 0, 3)}")
    return assemble("gemini", text_at(payload, 0, 2, 1), turns, link)


def _turns(exchange: Any) -> Iterator[Turn]:
    said_at, drafts = time_at(exchange, 4, 0), list_at(exchange, 3, 0)
    yield Turn("User", text_at(exchange, 2, 0, 0), said_at)
    draft = next((draft for draft in drafts if at(draft, 0) == at(exchange, 3, 3)), at(drafts, 0))
    answer = _tidy(text_at(draft, 1, 0))
    if IMAGE not in answer and _has_picture(draft):
        answer = paragraphs([answer, IMAGE])
    cited = {text_at(item, 2, 0, 0): text_at(item, 2, 0, 1) for item in list_at(draft, 2, 1)}
    links = [f"- {link}" for url, title in cited.items() if (link := web_link(title, url))]
    yield Turn("Assistant", paragraphs([answer or UNREAD, "Sources:" if links else "", "\n".join(links)]), said_at)


def _tidy(text: str) -> str:
    pieces = _CODE.split(_FENCE_QUERY.sub(r"\1", text))
    pieces[::2] = [_PLACEHOLDER.sub(_placeholder, _WIDGETS.sub(_step_title, prose)) for prose in pieces[::2]]
    return "".join(pieces)


def _step_title(tag: re.Match[str]) -> str:
    title = re.search(r'\btitle="([^"]+)"', tag[1]) if tag[0].startswith("<Step") else None
    return f"**{title[1]}**\n" if title else ""


def _placeholder(found: re.Match[str]) -> str:
    return IMAGE if "image" in found[1] else UNREAD if "immersive" in found[1] else ""


def _has_picture(draft: Any) -> bool:
    waiting = [draft]
    while waiting:
        value = waiting.pop()
        waiting += list_at(value)
        if text_at(value).startswith("https://lh3.googleusercontent.com/gg"):
            return True
    return False


def _calls(link: Link) -> tuple[Call, ...]:
    request = json.dumps([[[_CALL, json.dumps([None, link.id, [4]]), None, "generic"]]])
    return (Call(f"/_/BardChatUi/data/batchexecute?rpcids={_CALL}", urlencode({"f.req": request})),)


GEMINI = Provider(
    "gemini",
    hosts=lambda link: ("gemini.google.com", "share.gemini.google", "g.co", "gemini.gstatic.com", "www.gstatic.com"),
    is_data=lambda url, link: "/batchexecute" in url and _CALL in url,
    calls=_calls,
    read_data=read_data,
    layout=Layout(
        user="user-query", assistant="response-container, model-response", body=".query-text-line, message-content"
    ),
)
