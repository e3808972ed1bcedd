"""A memory from a file passes the same checks as any other: its words are cleaned, and its quotes are found again."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from skills.core.ports.saved import SavedMemory, SavedQuote
from skills.distil.describing import Describer
from skills.memory.candidate import Candidate
from skills.memory.evidence import bears_on, check
from skills.memory.intake import Intake
from skills.memory.keeper import Checked, fingerprints_of
from skills.text.strings import squeeze
from store.records import Author, Change, Conversation, Evidence, Memory, Message, Sensitivity, Status

Conversations = Mapping[tuple[str, str], Conversation]
_WORDED = ("text", "project", "reason", "subject")
UNTRUSTED = "It comes from an export that you chose to review."
UNSUPPORTED = "It comes from an export, where its quote does not bear it out."


def cleaned(intake: Intake, texts: Sequence[str], within: tuple[str, str] = ("", "")) -> tuple[list[str], bool]:
    """The texts as they may be stored, and whether any was forgotten or falls under a never rule."""
    said = [Message(f"text {place}", Author.PERSON, text) for place, text in enumerate(texts)]
    tally = Counter[str]()
    admitted = intake.admit(Conversation(*within, "", list(said)), tally)
    return [each.text for each in said], bool(not admitted or tally["never"] or tally["forgotten"])


def _located(memory: Memory, quote: SavedQuote, conversations: Conversations) -> Evidence | None:
    conversation = conversations.get((quote.source, quote.conversation))
    for message in conversation.messages if conversation and quote.quote.strip() else ():
        if conversation and message.key == quote.message:
            start = quote.start if message.text.startswith(quote.quote, quote.start) else message.text.find(quote.quote)
            if start >= 0:
                return Checked.at(memory, conversation, message, start, start + len(quote.quote)).memory.evidence[0]
    return None


def _supported(saved: SavedMemory, conversations: Conversations) -> bool:
    """What the person has reworded is theirs, whatever the quote says."""
    memory = saved.memory
    if any(each.after.get("text") == memory.text for each in saved.history):
        return True
    return any(
        squeeze(memory.text) == squeeze(each.quote)
        or bears_on(memory.text, each.quote)
        or check(
            Candidate(memory, each.quote, each.message_id, each.start), conversations[each.source, each.conversation]
        )
        for each in memory.evidence
    )


def clean_history(intake: Intake, history: Sequence[Change], memory: Memory) -> list[Change]:
    """Without the lines that hold forgotten words. The others are cleaned in place."""
    within = next(((each.source, each.conversation) for each in memory.evidence), ("", ""))

    def admitted(*sides: dict[str, str]) -> bool:
        places = [(side, name) for side in sides for name in _WORDED if side.get(name)]
        texts, barred = cleaned(intake, [side[name] for side, name in places], within) if places else ([], False)
        for (side, name), text in zip(places, texts, strict=True):
            side[name] = text
        return not barred

    return [each for each in history if admitted(each.before, each.after)]


def prepare(
    saved: SavedMemory, conversations: Conversations, intake: Intake, describer: Describer, trusted: bool
) -> str | None:
    """Make the memory fit to store, with its evidence. Otherwise give the name under which its loss is counted."""
    memory, quotes = saved.memory, saved.quotes
    places = [(each.source, each.conversation) for each in quotes]
    within = next((each for each in places if each in conversations), places[0] if places else ("", ""))
    own = [memory.text, memory.project or "", memory.reason]
    # Cleaned together, so that a password which only a quote gives away is blanked in the memory too.
    texts, _ = cleaned(intake, own + [each.quote for each in quotes], within)
    if cleaned(intake, own[:1], within)[1]:
        return "barred"
    memory.text, memory.reason = texts[0], texts[2]
    memory.project = texts[1] or (memory.project and "a project")
    found = (
        _located(memory, replace(quote, quote=text), conversations)
        for quote, text in zip(quotes, texts[len(own) :], strict=True)
    )
    memory.evidence = list(filter(None, found))
    if not memory.evidence:
        return "no_evidence"
    if not intake.forgotten.fingerprints.isdisjoint(fingerprints_of(intake.forgotten.key, memory)):
        return "barred"
    seen = describer.describe(memory.text, memory.said_at)
    memory.subject, memory.topic = seen.subject, seen.topic
    if not trusted:
        memory.grants_power |= seen.grants_power
        memory.sensitivity = seen.sensitivity if memory.sensitivity == Sensitivity.NONE else memory.sensitivity
    if memory.status == Status.ACTIVE and not (trusted and _supported(saved, conversations)):
        memory.status, memory.reason = Status.PENDING, UNSUPPORTED if trusted else UNTRUSTED
    return None
