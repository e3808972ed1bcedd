"""Memory Porter's memories.jsonl and pending.jsonl, less what its decisions.jsonl rejected."""

import time
from collections.abc import Iterator

from adapters.exports.fields import Json, identifier, moment, records, string
from adapters.exports.reading import Reading
from adapters.exports.transcript import Transcript
from skills.core.ports.exports import Entry
from store.records import Author, Form, Kind

_KINDS = {
    "方法论": Kind.PROCEDURE,
    "SOP": Kind.PROCEDURE,
    "经验": Kind.PROCEDURE,
    "决策": Kind.DECISION,
    "反馈": Kind.INSTRUCTION,
    "偏好": Kind.PREFERENCE,
    "关系": Kind.IDENTITY,
}
_RETIRED = ("已归档", "已失效")  # Archived, void.


class Memories:
    def __init__(self) -> None:
        self.latest: dict[str, Json] = {}
        self.decisions: dict[str, str] = {}

    def finish(self) -> Iterator[Entry]:
        summary = Transcript("memory-porter", "memories", "Memory Porter's memories", Form.SUMMARY)
        for key, item in self.latest.items():
            if item.get("status") in _RETIRED or self.decisions.get(key, "").startswith(("reject", "discard", "drop")):
                continue
            if (until := moment(item.get("validUntil"))) and until < time.time():
                continue
            hints = {
                "kind": _KINDS.get(string(item.get("type")), ""),
                "confidence": _confidence(item.get("confidence")),
                "evidence": string(item.get("evidence")),
            }
            said_at = moment(*(source.get("ts") for source in records(item.get("sources"))), item.get("validFrom"))
            summary.add("", Author.ASSISTANT, string(item["claim"]), said_at, hints)
        if self.latest:
            yield summary.finish()


def _confidence(score: object) -> str:
    """Porter itself holds a memory back below 0.45."""
    if not isinstance(score, int | float):
        return ""
    return "low" if score < 0.45 else "high" if score >= 0.7 else "medium"


def matches(item: Json) -> bool:
    is_memory = "claim" in item and any(key in item for key in ("contentHash", "gateReason", "sources"))
    return is_memory or item.keys() == {"id", "decision", "at"}


def read(item: Json, reading: Reading) -> Iterator[Entry]:
    memories = reading.gatherer(Memories)
    if "claim" in item:
        memories.latest[identifier(item.get("id"), item["claim"])] = item
    else:
        memories.decisions[identifier(item["id"])] = string(item["decision"]).lower()
    yield from ()
