"""A Claude Team export holds every member's chats. Nothing is read from one until the person says which are theirs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from adapters.exports import claude, limits
from adapters.exports.fields import Json, identifier, string
from adapters.exports.files import READ_ERRORS, File
from adapters.exports.jsonstream import Records
from adapters.exports.transcript import label
from skills.core.ports.exports import Account, WhichAccount

_SIGNS = re.compile(r'"(?:chat_messages|account_uuid|conversations_memory|prompt_template|email_address)"\s*:')
_OWNER = re.compile(r'"(?:account_uuid"|(?:account|creator)"\s*:\s*\{[^{}]{0,300}?"uuid")\s*:\s*"([^"]{1,100})"')
_PART = re.compile(r"(?:conversations|memories|projects|light_metadata)(?:-\d+)?(?:\.zip)?")


def choose(files: list[File], wanted: str | None) -> str | None:
    """The key of the account to take, or None if this is one person's export."""
    claudes = []
    for file in files:
        with suppress(*READ_ERRORS):
            if _SIGNS.search(file.head()):
                claudes.append(file)
    lists = [file for file in claudes if '"email_address"' in file.head()]
    members = [(file, item) for file in lists for item in _records(file) if "email_address" in item]
    # Parsing everything twice is only worth it when a quick look finds a second account.
    if len(members) < 2 and len({key for file in claudes for key in _mentioned(file)}) < 2:
        return None

    conversations: Counter[str] = Counter()
    side_by_side = defaultdict(set)
    for file in claudes:
        for item in _records(file):
            if _is_claudes(item) and (key := claude.owner(item)) and not item.get("is_starter_project"):
                conversations[key] += claude.is_conversation(item)
                side_by_side[_export_of(file)].add(key)
    for file, member in members:
        side_by_side[_export_of(file)].add(identifier(member.get("uuid")))
    if not conversations or all(len(keys) < 2 for keys in side_by_side.values()):
        return None

    known = {identifier(member.get("uuid")): member for _, member in members}
    choices, picked = [], []
    for key, number in conversations.most_common():
        name, address = (label(string(known.get(key, {}).get(field))) for field in ("full_name", "email_address"))
        choices.append(Account(label(key), name or address or label(key), number))
        if wanted and wanted.strip().casefold() in (label(key).casefold(), name.casefold(), address.casefold()):
            picked.append(key)
    if len(picked) != 1:
        raise WhichAccount(choices)
    return picked[0]


def pick(people: Counter[str], wanted: str | None) -> str:
    """For a self-hosted program's data, where accounts are known only by their ids."""
    if wanted is None or wanted not in people:
        raise WhichAccount([Account(key, key, number) for key, number in people.most_common()])
    return wanted


def _export_of(file: File) -> tuple[str, ...]:
    """The same for all parts of one export. Someone with two accounts brings two, and both are theirs."""
    return tuple(part for part in file.name.parent.parts if not _PART.fullmatch(part))


def _is_claudes(item: Json) -> bool:
    return claude.is_conversation(item) or claude.is_memories(item) or claude.is_project(item)


def _records(file: File) -> Iterator[Json]:
    with suppress(*READ_ERRORS), file.stream() as text:  # The reading proper reports what is damaged.
        yield from (item for item in Records(text, _is_claudes) if isinstance(item, dict))


def _mentioned(file: File) -> set[str]:
    keys: set[str] = set()
    tail = ""
    with suppress(*READ_ERRORS), file.stream() as text:
        while len(keys) < 2 and (chunk := text.read(limits.MB)):
            keys.update(_OWNER.findall(tail + chunk))
            tail = chunk[-1000:]
    return keys
