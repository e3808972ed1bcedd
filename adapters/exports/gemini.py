"""Gemini in Google Takeout: the activity list, which has a record for each prompt, and Workspace's conversations."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape

from adapters.exports.fields import Json, array, digest, moment, records, string
from adapters.exports.reading import Reading
from adapters.exports.transcript import Transcript, link
from skills.core.ports.exports import Entry, Remark
from skills.text.strings import day
from store.records import Author

SOURCE = "gemini"
PRODUCT = re.compile(r"Gemini|\bBard\b")
CHAT_LINK = re.compile(r"gemini\.google\.com/(?:u/\d+/)?app/(?:c_)?(\w{1,64})", re.ASCII)

_PREFIX = re.compile(r"(?:Prompted|Branched|Asked|Eingegebener Prompt:|送信したメッセージ:|Pokyn)(?:\s+|\Z)")
_NOT_A_PROMPT = re.compile(r"Created |Used |Gave feedback|Cleared previous|Selected preferred|Added chat from link")
_LEADING = re.compile(r"[^\n:：\xa0]{1,40}(?:[:：][ \xa0]?|\xa0)")
_BREAK = re.compile(r"</(?:p|div|h\d|ul|ol|pre|table|blockquote)\s*>|(<br\b[^<>]*>|</(?:li|tr)\s*>)", re.IGNORECASE)
_TAG = re.compile(r"<[/!a-zA-Z][^<>]*>")
_PAUSE = 30 * 60  # Without chat ids, a longer silence starts a new conversation.


@dataclass(slots=True)
class Prompt:
    title: str  # A translated "Prompted ", then what was typed.
    reply: str
    said_at: float | None
    chats: list[str]


def plain(html: str) -> str:
    """The words of Takeout's simple HTML, in which line ends in the source mean nothing outside <pre>."""
    pieces = re.split(r"(?=<pre\b)|(?<=</pre>)", html)
    html = "".join(each if each.startswith("<pre") else re.sub(r"[ \t\n]+", " ", each) for each in pieces)
    html = _BREAK.sub(lambda found: "\n" if found[1] else "\n\n", html.replace("<li>", "- ").replace("</td>", " "))
    text = "\n".join(line.strip(" ") if not line.startswith("  ") else line for line in _TAG.sub("", html).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", unescape(re.sub(r"&#\d{9,}", "", text))).strip()


class Activity:
    """A conversation's prompts lie scattered through the list, newest first."""

    def __init__(self) -> None:
        self.prompts: list[Prompt] = []
        self.other_products = False

    def finish(self) -> Iterator[Entry]:
        if self.other_products and not self.prompts:
            yield Remark("That is Google activity, but not Gemini's. In Takeout, choose My Activity, then Gemini Apps.")
        prefix = _prefix(self.prompts)
        typed: dict[tuple[float | None, str], Prompt] = {}
        for prompt in reversed(self.prompts):
            if found := prefix.match(prompt.title):
                prompt.title = prompt.title[found.end() :]
                typed.setdefault((prompt.said_at and prompt.said_at // 1, prompt.title), prompt)
        for key, prompts in _grouped(sorted(typed.values(), key=lambda each: each.said_at or 0)).items():
            chat = Transcript(SOURCE, key, f"Gemini, {day(prompts[0].said_at) or 'undated'}")
            chat.url = link("https://gemini.google.com/app/", key) if prompts[0].chats else None
            for prompt in prompts:
                # Not keyed by time, which differs between the JSON and the HTML of one history.
                chat.add("", Author.PERSON, prompt.title, prompt.said_at)
                chat.add("", Author.ASSISTANT, prompt.reply, prompt.said_at)
            yield chat.finish()


def _prefix(prompts: list[Prompt]) -> re.Pattern[str]:
    """What marks a record as a prompt: a known prefix, or else the phrase that most records begin with."""
    # Each title counts once, because the likes of "Used Gemini Apps" can outnumber the prompts.
    titles = sorted({each.title for each in prompts if each.title and not _NOT_A_PROMPT.match(each.title)})
    if 4 * sum(bool(_PREFIX.match(title)) for title in titles) >= len(titles):
        return _PREFIX
    if phrase := _common_start(titles):
        return re.compile(f"{re.escape(phrase)}|{_PREFIX.pattern}")
    return re.compile(f"{_PREFIX.pattern}|(?!{_NOT_A_PROMPT.pattern})")


def _common_start(titles: list[str]) -> str:
    for phrase, times in Counter(found[0] for title in titles if (found := _LEADING.match(title))).most_common(1):
        if 2 * times > len(titles) or (times > 1 and 3 * times > len(titles)):
            return phrase
    phrase, needed = "", max(2, len(titles) // 2 + 1)
    for _ in range(5):
        rests = (title[len(phrase) :] for title in titles if title.startswith(phrase))
        following = Counter(rest.partition(" ")[0] for rest in rests if " " in rest).most_common(1)
        if not following or following[0][1] < needed:
            break
        # A further word is the prefix's only if every such record has it. Many a prompt begins with "how".
        phrase, needed = f"{phrase}{following[0][0]} ", max(3, following[0][1] * 19 // 20 + 1)
    return phrase


def _grouped(prompts: list[Prompt]) -> dict[str, list[Prompt]]:
    joined: dict[str, str] = {}

    def root(chat: str) -> str:
        while joined.setdefault(chat, chat) != chat:
            joined[chat] = joined[joined[chat]]
            chat = joined[chat]
        return chat

    for prompt in prompts:
        for other in prompt.chats[1:]:
            first, second = root(prompt.chats[0]), root(other)
            joined[second] = first
    groups: dict[str, list[Prompt]] = {}
    key, last = "", 0.0
    for prompt in prompts:
        if prompt.chats:
            groups.setdefault(root(prompt.chats[0]), []).append(prompt)
            continue
        if not key or (prompt.said_at or 0) - last > _PAUSE:
            key = digest(day(prompt.said_at), prompt.title)
        last = prompt.said_at or 0
        groups.setdefault(key, []).append(prompt)
    return groups


def is_activity(item: Json) -> bool:
    return sum(key in item for key in ("header", "title", "time", "products")) >= 3


def read_activity(item: Json, reading: Reading) -> Iterator[Entry]:
    activity = reading.gatherer(Activity)
    if any(PRODUCT.search(string(name)) for name in [item.get("header"), *array(item.get("products"))]):
        reply = "\n\n".join(plain(string(each.get("html"))) for each in records(item.get("safeHtmlItem")))
        links = [item.get("titleUrl"), *(each.get("url") for each in records(item.get("details")))]
        chats = CHAT_LINK.findall(" ".join(map(string, links)))
        activity.prompts.append(Prompt(string(item.get("title")).lstrip(), reply, moment(item.get("time")), chats))
    else:
        activity.other_products = True
    yield from ()


def is_workspace(item: Json) -> bool:
    return "conversation_turns" in item


def read_workspace(item: Json, reading: Reading) -> Iterator[Entry]:
    chat = Transcript(SOURCE, "", string(item.get("title")))
    chat.started_at = moment(item.get("creation_time"))
    chat.key = digest("workspace", item["creation_time"]) if chat.started_at else ""
    deleted = False
    for turn in records(item["conversation_turns"]):
        for asked in records([turn.get("user_turn")]):
            if not (deleted := bool(asked.get("turn_deleted_time"))):
                chat.add("", Author.PERSON, string(asked.get("prompt")), moment(asked.get("turn_last_modified")))
        for reply in records([] if deleted else [turn.get("system_turn")]):
            text = "\n\n".join(string(each.get("data")) for each in records(reply.get("text")))
            chat.add("", Author.ASSISTANT, text, moment(reply.get("turn_last_modified")))
    yield chat.finish()
