"""Grok shares, on grok.com and on X."""

import re
from typing import Any
from urllib.parse import quote

from adapters.shares.provider import (
    IMAGE,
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
from skills.core.ports.share_pages import Link, Role, Share, Turn
from skills.share import failures
from skills.share.turns import attached

_CARD = re.compile(r"<grok:render\b([^<>]*)>(?:[^<]|<(?!/?grok:render))*+</grok:render>")
_ROLES: dict[str, Role] = {"human": "User", "user": "User", "assistant": "Assistant", "agent": "Assistant"}


def read_data(body: str) -> Share | None:
    data = decoded(body)
    if at(data, "code") == 5 or (at(data, "conversation") and at(data, "responses") == []):
        raise failures.deleted("Grok")
    turns = (
        Turn(role, _text(response, role), time_at(response, "createTime"))
        for response in list_at(data, "responses") or list_at(data, "data", "grokShare", "items")
        if (role := _ROLES.get(text_at(response, "sender").lower())) and not at(response, "isControl")
    )
    return assemble("grok", text_at(data, "conversation", "title"), turns)


def _text(response: Any, role: Role) -> str:
    text = text_at(response, "message") or "".join(
        text_at(chunk, "text", "text")
        for chunk in list_at(response, "inputChunks" if role == "User" else "outputChunks")
        if at(chunk, "text", "channel") in (None, "CHANNEL_ASSISTANT_RESPONSE")
    )
    cards = [decoded(text_at(card)) for card in list_at(response, "cardAttachmentsJson")]
    links = {text_at(card, "id"): web_link("", text_at(card, "url")[:2000]) for card in cards}

    def cite(tag: re.Match[str]) -> str:
        card = re.search(r'card_id="([^"]*)"', tag[1])
        link = links.get(card[1]) if card else None
        return IMAGE if "image" in tag[1] else f" ({link})" if link else ""

    names = [text_at(file, "fileName") for file in list_at(response, "fileAttachmentsMetadata")]
    files = names or ["" for _ in list_at(response, "fileAttachments")]
    return paragraphs(
        [_CARD.sub(cite, text), *(IMAGE for _ in list_at(response, "generatedImageUrls")), *map(attached, files)]
    )


def _on_x(link: Link) -> bool:
    return link.url.startswith("https://x.com/")


def _calls(link: Link) -> tuple[Call, ...]:
    if _on_x(link):
        return ()
    key = quote(link.id)
    return Call(f"/rest/app-chat/share_links/{key}"), Call(f"/rest/app-chat/share_links_data/{key}", telling=False)


GROK = Provider(
    "grok",
    hosts=lambda link: (
        ("x.com", "api.x.com", "abs.twimg.com") if _on_x(link) else ("grok.com", "www.grok.com", "cdn.grok.com")
    ),
    is_data=lambda url, link: "/app-chat/share_links" in url or "/GrokShare" in url,
    calls=_calls,
    read_data=read_data,
    layout=Layout(
        user='[data-testid="user-message"], div[id^="response-"].items-end',
        assistant='[data-testid="assistant-message"], div[id^="response-"].items-start',
        body=".message-bubble",
    ),
)
