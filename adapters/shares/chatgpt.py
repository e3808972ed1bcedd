"""ChatGPT shares: data streamed in the page, or one of two JSON routes."""

import json
import re
from collections.abc import Iterator
from typing import Any

from adapters.exports.branches import branch
from adapters.exports.chatgpt import without_markers
from adapters.exports.fields import record
from adapters.shares import turbo_stream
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
from skills.share.turns import attached
from skills.text.markup import fenced

_OLDER_PAGES = re.compile(r'window\.__remixContext\s*=\s*(?=\{)|id="__NEXT_DATA__"[^<>]{0,200}>\s*(?=\{)')
_MARKER = re.compile("\ue200[^\ue200\ue201]*\ue201|【\\d+(?::\\d+)?†[^【】]*】")
_UNSHOWN = {
    "thoughts", "reasoning_recap", "model_editable_context", "user_editable_context", "execution_output",
    "system_error", "tether_quote", "tether_browsing_display",
}  # fmt: skip
_STATE = """() => {
    const routes = (window.__reactRouterContext ?? window.__remixContext)?.state?.loaderData ?? {};
    const route = Object.values(routes).find(route => route?.serverResponse ?? route?.postWithProfile);
    const {serverResponse, postWithProfile} = route ?? {};
    return route ? JSON.stringify({serverResponse, postWithProfile}) : null;
}"""


def read_page(page: str) -> Share | None:
    root = turbo_stream.decode(page)
    if root is None and (found := _OLDER_PAGES.search(page)):
        try:
            root = json.JSONDecoder().raw_decode(page, found.end())[0]
        except (ValueError, RecursionError):
            return None
    routes = at(root, "loaderData") or at(root, "state", "loaderData") or at(root, "props")
    return next(filter(None, map(_route, routes.values())), None) if isinstance(routes, dict) else None


def read_data(body: str) -> Share | None:
    data = decoded(body)
    return _route(data) or _conversation(data)


def _route(route: Any) -> Share | None:
    if at(route, "serverResponse", "type") == "error":
        raise failures.deleted("ChatGPT")
    if post := at(route, "postWithProfile", "post"):
        messages = (message for part in list_at(post, "attachments") for message in list_at(part, "messages"))
        link = share_link_or_none(f"chatgpt.com/s/{text_at(post, 'id')}")
        return assemble(
            "chatgpt", text_at(post, "text"), (turn for message in messages for turn in _turns(message)), link
        )
    return _conversation(at(route, "serverResponse", "data"))


def _conversation(data: Any) -> Share | None:
    turns = (turn for node in _branch(data) for turn in _turns(at(node, "message")))
    link = share_link_or_none(f"chatgpt.com/share/{text_at(data, 'conversation_id')}")
    share = assemble("chatgpt", text_at(data, "title"), turns, link)
    if share is None and at(data, "is_public") is False:
        raise failures.deleted("ChatGPT")
    return share


def _branch(data: Any) -> list[Any]:
    nodes: dict[str | int, Any] = {}
    for place, entry in enumerate(list_at(data, "linear_conversation")):
        key = text_at(entry) or text_at(entry, "id")
        nodes[key or place] = entry if at(entry, "message") else at(data, "mapping", key)
    if nodes:
        return list(nodes.values())
    tree = record(at(data, "mapping"))
    parents = {key: text_at(node, "parent") for key, node in tree.items()}
    keys = branch(parents, text_at(data, "current_node"), lambda key: time_at(tree, key, "message", "create_time"))
    return [tree[key] for key in keys]


def _turns(message: Any) -> Iterator[Turn]:
    role, metadata, content = text_at(message, "author", "role"), at(message, "metadata"), at(message, "content")
    said_at = time_at(message, "create_time")
    if report := at(decoded(text_at(metadata, "chatgpt_sdk", "widget_state")), "report_message"):
        yield Turn("Assistant", _cited(_content(at(report, "content")), at(report, "metadata")), said_at)
    elif at(metadata, "is_visually_hidden_from_conversation") or text_at(content, "content_type") in _UNSHOWN:
        return
    elif role == "user":
        files = [
            file for file in list_at(metadata, "attachments") if not text_at(file, "mime_type").startswith("image/")
        ]
        yield Turn(
            "User", paragraphs([_content(content), *(attached(text_at(file, "name")) for file in files)]), said_at
        )
    elif role == "tool":
        # A generated picture is filed under the tool that drew it, and may be the whole reply.
        yield Turn("Assistant", paragraphs(IMAGE for part in list_at(content, "parts") if _is_image(part)), said_at)
    elif role == "assistant" and text_at(message, "recipient").startswith("canmore.create"):
        canvas = decoded(text_at(content, "text") or text_at(content, "parts", 0))
        kind, _, language = text_at(canvas, "type").partition("/")
        body = text_at(canvas, "content")
        yield Turn("Assistant", fenced(body, language) if kind == "code" else body, said_at)
    elif role == "assistant" and _is_answer(message):
        yield Turn("Assistant", _cited(_content(content), metadata), said_at)


def _is_answer(message: Any) -> bool:
    """Not a call of a tool, nor a note on progress."""
    return (
        text_at(message, "recipient") in ("", "all")
        and text_at(message, "channel") in ("", "final")
        and not at(message, "metadata", "is_thinking_preamble_message")
    )


def _is_image(part: Any) -> bool:
    return text_at(part, "content_type") == "image_asset_pointer"


def _content(content: Any) -> str:
    if isinstance(parts := at(content, "parts"), list):
        return paragraphs(IMAGE if _is_image(part) else text_at(part) or text_at(part, "text") for part in parts)
    if at(content, "content_type") == "code":
        return fenced(text_at(content, "text"), text_at(content, "language").removeprefix("unknown"))
    return text_at(content, "text") or UNREAD


def _cited(text: str, metadata: Any) -> str:
    """Markers are looked up one by one: some references match ordinary text, such as a single space."""
    references = {text_at(item, "matched_text"): item for item in list_at(metadata, "content_references")}
    room = 10 * len(text) + 100_000  # One long reference, cited without end, must not fill the memory.

    def replace(marker: re.Match[str]) -> str:
        nonlocal room
        words = _reference(references.get(marker[0])) or marker[0]
        room -= len(words)
        if room < 0:
            raise failures.too_large()
        return words

    return without_markers(_MARKER.sub(replace, text))


def _reference(reference: Any) -> str:
    if alt := text_at(reference, "alt"):
        return alt
    if name := text_at(reference, "name"):
        return attached(name)
    items = list_at(reference, "items") or [reference]
    links = ", ".join(filter(None, (web_link(text_at(item, "title"), text_at(item, "url")) for item in items[:50])))
    return f"({links})" if links else ""


def _calls(link: Link) -> tuple[Call, ...]:
    if "/share/" not in link.url:
        return ()
    return tuple(Call(f"/{route}/share/{link.id}", telling=False) for route in ("backend-anon", "backend-api"))


CHATGPT = Provider(
    "chatgpt",
    hosts=lambda link: ("chatgpt.com", "chat.openai.com", "cdn.openai.com", "*.oaistatic.com"),
    is_data=lambda url, link: any(url.partition("?")[0].endswith(call.path) for call in _calls(link)),
    calls=_calls,
    read_data=read_data,
    read_page=read_page,
    state=_STATE,
    layout=Layout(
        user='[data-turn="user"], [data-message-author-role="user"]',
        assistant='[data-turn="assistant"], [data-message-author-role="assistant"]',
        body="[data-message-author-role]",
    ),
)
