"""Chooses, on this machine, the parts of a conversation that could hold a memory. Only those go to the model."""

import re
from dataclasses import dataclass

from skills.text import sentences
from skills.text.language import ENGLISH, language_of
from store.records import Author, Conversation, Form, Message

GAP = " […] "
WHOLE = 1500  # Characters. A longer message is mostly pasted, so only its ends and its personal sentences go.
OPENING, CLOSING = 500, 300
FRAME = 200  # Of a first message with nothing personal in it: it shows whether what follows is a game or a task.
OFFER = 700  # Of an assistant's reply that the person went on to accept.

_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_PERSONAL = re.compile(
    r"\b(?:i|im|ive|id|my|mine|myself|we|weve|our|ours|he|she|hes|shes|his|her|call me|always|never|from now|in future"
    r"|going forward|remember|whenever|every time|prefer)\b",
    re.IGNORECASE,
)
_ASKING = re.compile(
    r"\W*(?:(?:ok|okay|and|but|so|now|also|please|pls|then|great|thanks|yes|no)\W+)*(?:what|how|why|when|where|which|who"
    r"|can|could|would|should|will|is|are|was|were|do|does|did|has|write|give|make|tell|show|explain|list|suggest|create"
    r"|generate|describe|provide|summari[sz]e|translate|rewrite|continue|compare|define|add|fix|more|thanks?)\b",
    re.IGNORECASE,
)
_THANKS = re.compile(
    r"(?:(?:wow|oh|ok|okay)\W+)?(?:thanks?(?: you)?|(?:that|this|these|those)(?:['’]s| is| are| all)? "
    r"(?:sounds? |looks? )?(?:\w+ ){0,2}(?:great|helpful|good|useful|amazing|interesting|fantastic))"
    r"(?:(?!\b(?:i|my|we|our)\b).){0,50}",
    re.IGNORECASE,
)
_FRAMING = re.compile(
    r"translat|rewrit|rephras|reword|proofread|correct|grammar|sound|story|poem|essay|character|pretend|role|reply|respond"
    r"|\bhow (?:many|much|old)\b|\bthis\b|\bthe above\b",
    re.IGNORECASE,
)
_ACCEPTING = re.compile(
    r"\b(?:go(?:ing)? with (?:that|this|it|the (?:first|second|third|last|latter|former)|your|option|number|#?\d)"
    r"|let['’]?s (?:do|use|go with|take)|option (?:\d|[a-d]\b|one|two|three)|(?:that|this|those steps) worked"
    r"|(?:save|remember) (?:that|this|these|those))",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Line:
    message: Message
    text: str  # Runs of the message's own words, with GAP between them.


def triage(conversation: Conversation) -> list[Line]:
    """The parts of a conversation to send.

    Every turn is considered, however long the conversation. Attachments are never sent.
    """
    lines: list[Line] = []
    opening: Line | None = None
    reply: Message | None = None
    for message in conversation.messages:
        if message.author is Author.ASSISTANT:
            reply = message
        if message.author is not Author.PERSON:
            continue
        text = _CODE.sub(GAP, message.text).strip()
        opening = opening or Line(message, text if len(text) <= FRAME else text[:FRAME] + GAP)
        if message.id and message.id <= conversation.distilled_through:
            continue
        whole = conversation.form is Form.INSTRUCTIONS or language_of([text]) != ENGLISH
        accepting = reply is not None and _ACCEPTING.search(text, 0, OPENING)
        if reply and accepting:
            offer = _CODE.sub(GAP, reply.text)
            lines.append(Line(reply, offer if len(offer) <= OFFER else offer[:OFFER] + GAP))
        if whole or accepting or _may_hold_memory(text):
            lines.append(Line(message, text if whole else _trimmed(text) if len(text) <= WHOLE else _abridged(text)))
        reply = None
    if lines and opening and all(line.message is not opening.message for line in lines[:2]):
        lines.insert(0, opening)
    return lines


def _may_hold_memory(text: str) -> bool:
    """Whether a turn may say something about the person.

    People drop the subject ("been vegan for years"), so any clause that is not a request or a question counts.
    """
    if _PERSONAL.search(text):
        return True
    for start, end in sentences.split(text[:WHOLE]):
        sentence = text[start:end]
        first, *rest = re.split(r"[,;:]| - ", sentence)
        if sentence.endswith("?") and (not rest or _ASKING.match(first)):
            continue
        if any(len(clause.split()) > 1 and not _ASKING.match(clause) for clause in (first, *rest)):
            return True
    return False


def _trimmed(text: str) -> str:
    """A turn without its opening thanks and closing questions. A request that frames the words stays."""
    spans = sentences.split(text)
    while len(spans) > 1 and _THANKS.fullmatch(text, *spans[0]):
        del spans[0]
    while len(spans) > 1:
        last = text[slice(*spans[-1])]
        if not last.endswith("?") or _FRAMING.search(last) or _may_hold_memory(last):
            break
        del spans[-1]
    return text[spans[0][0] : spans[-1][1]] if spans else text


def _abridged(text: str) -> str:
    runs: list[tuple[int, int]] = []
    last_end = -1
    for start, end in sentences.split(text):
        if start < OPENING or end > len(text) - CLOSING or _PERSONAL.search(text, start, end):
            if runs and runs[-1][1] == last_end:
                start = runs.pop()[0]
            runs.append((start, end))
        last_end = end
    return GAP.join(text[start:end] for start, end in runs)
