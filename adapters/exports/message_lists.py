"""A bare list of messages, each with a role and its content, as chat APIs take them and many small tools save them."""

from collections.abc import Iterator
from dataclasses import replace

from adapters.exports import limits
from adapters.exports.declared import EXPORTERS_JSON
from adapters.exports.fields import records
from adapters.exports.files import File
from adapters.exports.harness import Harness
from adapters.exports.jsonstream import LOOKS_LIKE_JSON, Damage, Records, unfenced
from adapters.exports.reading import Reading
from skills.core.ports.exports import Entry, Found, Remark

# Nothing says which program wrote it, so that may have been an agent.
_SHAPE = replace(EXPORTERS_JSON, signs="role && contains(keys(@), 'content')", title="title || file", harness=Harness())


def matches(file: File, head: str) -> bool:
    return file.size <= limits.RECORD_CHARS and '"role"' in head and bool(LOOKS_LIKE_JSON.match(unfenced(head)))


def read(file: File, reading: Reading) -> Iterator[Entry]:
    with file.stream() as text:
        values = list(Records(text, _SHAPE.matches))
    messages = records(values)
    if len(messages) == 1 and "messages" in messages[0]:  # Many of those are a set for training, not someone's chats.
        messages = records(messages[0]["messages"])
    if messages and _SHAPE.matches(messages[0]):
        chat = _SHAPE.read_lines(iter(messages), file.name.name)
        if isinstance(chat, Found):
            yield chat
            yield from (Remark(each.reason) for each in values if isinstance(each, Damage))
