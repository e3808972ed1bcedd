"""Claude shares: a snapshot that the page asks for."""

from collections.abc import Iterator
from typing import Any

from adapters.shares.provider import (
    IMAGE,
    LARGEST,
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
from skills.core.ports.share_pages import Share, Turn
from skills.share import failures
from skills.share.links import share_link_or_none
from skills.share.turns import attached
from skills.text.markup import fenced

_UNSHOWN = {"thinking", "redacted_thinking", "tool_use", "tool_result", "token_budget"}
_LANGUAGES = {
    "text/html": "html",
    "image/svg+xml": "svg",
    "application/vnd.ant.react": "jsx",
    "application/vnd.ant.mermaid": "mermaid",
}


def read_data(body: str) -> Share | None:
    data = decoded(body)
    if at(data, "error", "type") in ("permission_error", "authentication_error"):
        raise failures.sign_in("Claude")
    if at(data, "error", "type") == "not_found_error":
        raise failures.deleted("Claude")
    messages = list_at(data, "chat_messages")
    if all(isinstance(at(message, "index"), int | float) for message in messages):
        messages = sorted(messages, key=lambda message: message["index"])
    artifacts = _Artifacts()
    turns = (
        Turn(
            "User" if message["sender"] == "human" else "Assistant",
            paragraphs([*_blocks(message, artifacts), *_files(message)]),
            time_at(message, "created_at"),
        )
        for message in messages
        if at(message, "sender") in ("human", "assistant")
    )
    link = share_link_or_none(f"claude.ai/share/{text_at(data, 'uuid')}")
    return assemble("claude", text_at(data, "snapshot_name") or text_at(data, "name"), turns, link)


class _Artifacts:
    """An artifact is created once and then edited, so each reply shows it as that reply left it."""

    def __init__(self) -> None:
        self._versions: dict[str, dict[str, str]] = {}
        self._edited = 0

    def change(self, change: Any) -> str:
        key = text_at(change, "id")
        artifact = self._versions.setdefault(key, {"title": "Artifact", "type": "", "language": "", "content": ""})
        artifact.update({name: text_at(change, name) for name in artifact if text_at(change, name)})
        if at(change, "command") == "update":
            old, new = text_at(change, "old_str"), text_at(change, "new_str")
            content = artifact["content"]
            artifact["content"] = content.replace(old, new, 1) if old in content else paragraphs([content, new])
        self._edited += len(artifact["content"])
        if self._edited > 4 * LARGEST:
            raise failures.too_large()
        return key

    def show(self, key: str) -> str:
        artifact = self._versions[key]
        body = artifact["content"]
        if body and artifact["type"] != "text/markdown":
            body = fenced(body, artifact["language"] or _LANGUAGES.get(artifact["type"], ""))
        return paragraphs([f"**{artifact['title']}**", body])


def _blocks(message: Any, artifacts: _Artifacts) -> list[str]:
    parts: list[str] = []
    places: dict[str, int] = {}
    for block in list_at(message, "content"):
        kind, given = text_at(block, "type"), at(block, "input")
        if kind in ("text", "voice_note"):
            parts.append(text_at(block, "text") + _sources(block))
        elif kind == "image":
            parts.append(IMAGE)
        elif kind == "tool_use" and at(block, "name") == "artifacts":
            if places.setdefault(artifacts.change(given), len(parts)) == len(parts):
                parts.append("")
        elif kind == "tool_use" and text_at(given, "file_text"):
            name = text_at(given, "path").rpartition("/")[2]
            parts += [attached(name), fenced(text_at(given, "file_text"), name.rpartition(".")[2])]
        elif kind not in _UNSHOWN:
            parts.append(text_at(block, "text") or UNREAD)
    for key, place in places.items():
        parts[place] = artifacts.show(key)
    return parts if list_at(message, "content") else [text_at(message, "text")]


def _sources(block: Any) -> str:
    cited = {text_at(item, "url"): text_at(item, "title") for item in list_at(block, "citations")}
    links = ", ".join(filter(None, (web_link(title, url) for url, title in cited.items())))
    return f"\n\nSources: {links}" if links else ""


def _files(message: Any) -> Iterator[str]:
    served = [*list_at(message, "attachments"), *list_at(message, "files")]
    for file in served:
        is_image = at(file, "file_kind") == "image"
        yield IMAGE if is_image else attached(text_at(file, "file_name"), text_at(file, "extracted_content"))
    if not served:
        if at(message, "image_count"):
            yield IMAGE
        if at(message, "file_count"):
            yield attached("not included in the share")


CLAUDE = Provider(
    "claude",
    hosts=lambda link: ("claude.ai", "assets-proxy.anthropic.com", "s-cdn.anthropic.com"),
    is_data=lambda url, link: url.partition("?")[0].endswith(f"/chat_snapshots/{link.id}"),
    calls=lambda link: (Call(f"/api/chat_snapshots/{link.id}?rendering_mode=messages&render_all_tools=true"),),
    read_data=read_data,
    layout=Layout(
        user='[data-testid="user-message"]',
        assistant=".font-claude-response, .font-claude-message",
    ),
)
