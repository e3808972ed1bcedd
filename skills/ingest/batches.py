"""Reads an export into batches that are ready to store. It touches no database, so it can run in another process."""

from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path

from skills.core.ports.exports import Found, Outcome, Progress, Read, Remark, Skipped, Unread
from skills.core.ports.saved import Saved
from skills.memory.intake import Intake
from skills.text.strings import day
from store.records import Conversation, Form

# A conversation that the options pass over has no outcome, and is counted apart.
OUTSIDE_DATES = "outside_dates"
OVER_LIMIT = "over_limit"
UNREAD = "unread_files"
UNPLACED = "unplaced_messages"
_MOST_LINES = 200


@dataclass(frozen=True)
class Order:
    read: Read
    paths: list[tuple[Path, str]]
    scratch: Path
    intake: Intake
    characters: int  # In a batch. One transaction stores it, and others wait for that.
    account: str | None = None
    after: str | None = None
    before: str | None = None
    limit: int | None = None
    skip: int = 0  # Entries that an earlier run has dealt with.


@dataclass(slots=True)
class Line:
    """What became of one conversation. For one that is to be stored, the store decides the outcome."""

    source: str
    key: str
    outcome: str = ""
    reason: str = ""
    date: str | None = None
    conversation: Conversation | None = None


@dataclass
class Batch:
    lines: list[Line] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)  # Of secrets, sentences and characters.
    saved: list[Saved] = field(default_factory=list)  # From our own export. Restoring keeps its own place.
    position: int = 0
    done: float = 0.0
    characters: int = 0

    @property
    def conversations(self) -> list[Conversation]:
        return [line.conversation for line in self.lines if line.conversation]


def is_chat(conversation: Conversation) -> bool:
    return conversation.form in (Form.CHAT, Form.SHARE)


def batches(order: Order) -> Generator[Batch, None, None]:
    batch, taken = Batch(), 0
    for entry in order.read(order.paths, order.account, order.scratch):
        if isinstance(entry, Progress):
            batch.done = entry.done
            continue
        if isinstance(entry, Saved):
            batch.saved.append(entry)
            continue
        passed_over = ""
        if isinstance(entry, Found) and is_chat(entry.conversation):
            passed_over = _passed_over(order, day(entry.conversation.started_at), taken)
            taken += not passed_over
        batch.position += 1
        if batch.position <= order.skip:
            continue
        if isinstance(entry, Remark):
            batch.remarks.append(entry.text)
        elif isinstance(entry, Unread):
            batch.remarks.insert(0, str(entry))
            batch.lines += [Line("file", name, UNREAD) for name in entry.names]
        elif isinstance(entry, Skipped):
            late = taken == order.limit and entry.outcome != Outcome.FAILED
            batch.lines.append(
                Line(entry.source, entry.key, *((OVER_LIMIT,) if late else (entry.outcome, entry.reason)))
            )
        else:
            _add(batch, entry, passed_over, order.intake)
        if batch.characters >= order.characters or len(batch.lines) >= _MOST_LINES:
            yield batch
            batch = Batch(position=batch.position, done=batch.done)
    yield batch


def _passed_over(order: Order, date: str | None, taken: int) -> str:
    if (order.after and (date or "") < order.after) or (order.before and (date or "9") >= order.before):
        return OUTSIDE_DATES
    return OVER_LIMIT if taken == order.limit else ""


def _add(batch: Batch, found: Found, passed_over: str, intake: Intake) -> None:
    conversation = found.conversation
    line = Line(conversation.source, conversation.key, passed_over, date=day(conversation.started_at))
    if passed_over:
        batch.lines.append(line)
    elif intake.admit(conversation, batch.tally):
        line.conversation = conversation
        batch.lines.append(line)
        batch.tally.update({"noise": found.noise, UNPLACED: found.unplaced})
        for message in conversation.messages:
            if conversation.form is not Form.SUMMARY:  # Those are counted by the memory, and are not replies.
                batch.tally[message.author.value] += len(message.text)
            batch.characters += len(message.text) + 200  # A row costs as much as some text.
    elif is_chat(conversation):
        line.outcome, line.reason = Outcome.OPTED_OUT, "You have forgotten it, or your never rules cover all of it."
        batch.lines.append(line)
