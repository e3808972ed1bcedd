"""Reads any format that is a list or a tree of messages, from a declaration of where its fields lie.

Each place is a JMESPath expression. `declared.py` has the declarations.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from adapters.exports.branches import branch
from adapters.exports.fields import Json, array, digest, identifier, moment, records, string, weight, word
from adapters.exports.files import File
from adapters.exports.harness import Harness, Words
from adapters.exports.jsonstream import Records
from adapters.exports.logs import Log, project_of
from adapters.exports.reading import Reading
from adapters.exports.spans import without_spans
from adapters.exports.team import pick
from adapters.exports.transcript import Transcript, label
from adapters.exports.unplaced import hides_words, is_unknown
from skills.core.ports.exports import Entry, Found, Outcome, Skipped, Source
from skills.text.strings import day
from store.records import Author

_AUTHORS = dict.fromkeys(("user", "human", "prompt"), Author.PERSON) | dict.fromkeys(
    ("assistant", "ai", "model", "gemini", "response"), Author.ASSISTANT
)
_SPOKEN = ("text", "output_text", "REQUEST", "RESPONSE", "TEMPLATE_RESPONSE")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def find(path: str, value: object) -> Any:
    import jmespath

    return jmespath.search(path, value) if path else None


def _blocks(path: str, message: Json) -> list[str]:
    found = find(path, message)
    return [each for each in array(found) or [found] if isinstance(each, str)]


class _Node(NamedTuple):
    parent: str
    said_at: float | None
    said: list[tuple[Author, str]]


class _Owners:
    """Whose chats to take from each file that may hold several people's."""

    def __init__(self) -> None:
        self.chosen: dict[int, str | None] = {}

    def finish(self) -> Iterator[Entry]:
        return iter(())


@dataclass(frozen=True, kw_only=True)
class Shape:
    about: Source
    signs: str  # True of a record of this format alone. For a log, of its first record.

    # In a chat's record. A log has no `messages`: it is one chat, and each of its records may be a message.
    messages: str = ""
    key: str = ""
    title: str = ""  # `file` is the file's name.
    started: str = ""
    folder: str = ""
    address: str = ""
    owner: str = ""
    leaf: str = ""  # The end of the branch on screen. Without it, the newest is taken.
    unattended: str = ""
    arrange: Callable[[Iterable[Json]], Iterable[Json]] = iter

    # In a message. Without a `role`, its `text` is the person's and its `reply` the assistant's.
    role: str = "role"
    text: str = "content"
    reply: str = ""
    id: str = "id"
    parent: str = ""
    time: str = "timestamp"
    hidden: str = ""
    anothers: Callable[[Json, str], bool] = lambda message, text: False

    harness: Harness | None = None
    not_replied: re.Pattern[str] | None = None  # What is filed in a reply, but is no part of it.
    place: Callable[[Transcript, str], None] | None = None  # Finds the chat's source and id in its `address`.

    def matches(self, item: Json) -> bool:
        return bool(find(self.signs, item))

    def read(self, item: Json, reading: Reading) -> Iterator[Entry]:
        file = reading.file
        if not (self.owner and file) or self._chosen(file, reading) in (None, self._owner_of(item)):
            yield self._chat(item, records(find(self.messages, item)), file.name.name if file else "")

    def read_log(self, file: File, reading: Reading) -> Iterator[Entry]:
        yield self.read_lines(iter(log := Log(file)), file.name.name)
        yield from log.remarks()

    def read_lines(self, lines: Iterator[Json], name: str) -> Found | Skipped:
        first = next(lines, {})
        return self._chat(first, chain([first], lines), name)

    def _owner_of(self, item: Json) -> str:
        return label(identifier(find(self.owner, item)))

    def _chosen(self, file: File, reading: Reading) -> str | None:
        chosen = reading.gatherer(_Owners).chosen
        if id(file) not in chosen:
            with file.stream() as text:
                owners = Counter(self._owner_of(each) for each in Records(text, self.matches) if isinstance(each, dict))
            del owners[""]
            chosen[id(file)] = pick(owners, reading.wanted) if len(owners) > 1 else None
        return chosen[id(file)]

    def _chat(self, item: Json, messages: Iterable[Json], name: str) -> Found | Skipped:
        title = find(self.title, item | {"file": re.sub(r"(?i)\.json\Z", "", name)})
        chat = Transcript(self.about.name, identifier(find(self.key, item)), string(title))
        chat.started_at, chat.project = moment(find(self.started, item)), project_of(find(self.folder, item))
        if self.place:
            self.place(chat, string(find(self.address, item)))
        if find(self.unattended, item):
            return chat.skip(Outcome.EMPTY, "It was an agent's own work. You typed nothing in it.")
        nodes: dict[str, _Node] = {}
        known = False
        for number, message in enumerate(self.arrange(messages)):
            known = known or bool(find(self.role or f"[{self.text}, {self.reply}][] | [?@ != null]", message))
            # A message that is written again, under the same id, replaces the earlier one.
            nodes[identifier(find(self.id, message)) or f"#{number}"] = self._node(message, chat)
        if nodes and self.messages and not known:
            return chat.skip(Outcome.FAILED, f"Its messages are not laid out as {self.about.title} writes them.")
        parents = {key: node.parent for key, node in nodes.items()}
        leaf = identifier(find(self.leaf, item))
        for key in branch(parents, leaf, lambda key: nodes[key].said_at) if any(parents.values()) else nodes:
            for author, text in nodes[key].said:
                chat.add("" if key[0] == "#" else f"{key}/{author}", author, text, nodes[key].said_at)
        opening = chat.messages[:2]
        chat.key = chat.key or (found[0] if (found := _UUID.search(name)) else digest(*(each.text for each in opening)))
        date = day(chat.started_at or (opening[0].said_at if opening else None))
        where = f" in {chat.project}" if chat.project else f", {date}" if date else ""
        chat.title = chat.title or self.about.title + where
        return chat.finish()

    def _node(self, message: Json, chat: Transcript) -> _Node:
        role, shown = word(find(self.role, message)), not find(self.hidden, message)
        author = _AUTHORS.get(role) if self.role else Author.PERSON
        said: list[tuple[Author, str]] = []
        if shown and not author:
            chat.unplaced += is_unknown(role) and any(_blocks(self.text, message))
        elif shown:
            blocks = _blocks(self.text, message)
            replies = _blocks(self.reply, message) if author is Author.PERSON else blocks
            chat.unplaced += not (any(blocks) or any(replies)) and hides_words(message, _SPOKEN)
            if author is Author.PERSON:
                whole = "\n\n".join(blocks)
                typed, doubtful = self.harness.sort(blocks) if self.harness else Words(whole)
                if self.anothers(message, whole):
                    typed, doubtful = "", f"{typed}\n\n{doubtful}"
                said += [(Author.PERSON, typed), (Author.PASTED, doubtful)]
            reply = without_spans("\n\n".join(replies), "think")
            said.append((Author.ASSISTANT, self.not_replied.sub("", reply) if self.not_replied else reply))
        if self.harness:  # An export's records are mostly ids and settings, which nobody wrote.
            chat.noise += max(0, weight(message) - sum(len(text) for _, text in said))
        return _Node(identifier(find(self.parent, message)), moment(find(self.time, message)), said)
