"""From stored conversations to candidates."""

import logging
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from skills.core.ports.embedder import Embedder, NoEmbedder
from skills.distil.builtin import calibration, features
from skills.distil.builtin.facts import gather
from skills.distil.builtin.head import PROBE, Verdicts, shipped
from skills.distil.builtin.judging import DOUBTED, WORTH_ASKING, holds_secret, judge
from skills.distil.builtin.passages import Clause, Sentence, Turn, turns
from skills.distil.builtin.referents import leans_on_context
from skills.distil.builtin.standing import standing_fact
from skills.distil.builtin.traits import can_be, memory_of
from skills.distil.builtin.wording import standalone
from skills.distil.builtin.words import words
from skills.memory.candidate import Candidate, Reading, Sentences
from skills.text.vectors import Vectors
from store.records import Author, Conversation, Form, Kind, Memory, Message, Status

log = logging.getLogger(__name__)

LOOK_BACK = 500  # Characters in which to find who "she" is.
_STEPS = re.compile(r"[,;:>→\n]\s*\w|\b(?:then|and|before|after|first)\b", re.IGNORECASE)
_THE_USER = re.compile(r"\b(?:the )?user(['’]s)?\b", re.IGNORECASE)


def read(conversations: Sequence[Conversation], embedder: Embedder | None, *, now: float) -> Reading:
    """Blocks, and changes nothing. Raises NoEmbedder if the embedder cannot be loaded: call again with None."""
    reading = Reading()
    said: list[tuple[Conversation, Message, Turn]] = []
    for conversation in conversations:
        typed = [message for message in conversation.messages if message.author is Author.PERSON]
        own = list(turns(message.text for message in typed))
        said += [(conversation, message, turn) for message, turn in zip(typed, own, strict=True) if turn.sentences]
        if own and 3 * sum(turn.foreign for turn in own) >= len(own):
            reading.needs_model.add(conversation.id)
    if not said:
        return reading

    # Custom instructions are all kept, so each of their clauses needs a kind.
    standing = any(each.form is Form.INSTRUCTIONS for each in conversations)
    vectors, verdicts = _weigh([turn for _, _, turn in said], embedder, every=standing)
    first = 0
    for conversation, message, turn in said:
        spans = [(sentence.start, sentence.end) for sentence in turn.sentences]
        own_vectors = None if vectors is None else vectors[first : first + len(spans)]
        first += len(spans)
        if own_vectors is not None:
            reading.sentences[message.id] = Sentences(spans, own_vectors)
        for candidate in _candidates(conversation, message, turn, verdicts, own_vectors):
            memory = candidate.memory
            if memory.expires_at is not None and memory.expires_at < now:
                memory.status, memory.reason = Status.EXPIRED, "Its date has passed."
            reading.candidates.append(candidate)
    return reading


def describe(text: str, embedder: Embedder | None, *, said_at: float | None) -> Memory:
    """Classifies a statement that is known to be worth keeping. Its words stay as they are."""
    # Vendors write "The user lives in Leeds", and the head has learnt from the first person.
    (turn,) = turns([_THE_USER.sub(lambda found: "my" if found[1] else "I", text[:2000])])
    clauses = features.clauses_of([turn])
    if not clauses:
        return memory_of(text, Kind.IDENTITY, (), said_at=said_at)
    try:
        verdicts = _weigh([turn], embedder, every=True)[1]
    except NoEmbedder:
        verdicts = _weigh([turn], None, every=True)[1]
    likeliest = clauses[int(verdicts.lasting.argmax())]
    return memory_of(text, _kind(likeliest, verdicts, text), verdicts.flagged(likeliest.row), said_at=said_at)


def fits(embedder: Embedder) -> bool:
    """Whether this is the model that the head was trained on. If not, memories are judged by their words alone."""
    return isinstance(embedder, features.ReadsParts) and shipped().knows(embedder.embed([PROBE])[0])


def _weigh(said: Sequence[Turn], embedder: Embedder | None, *, every: bool) -> tuple[Vectors | None, Verdicts]:
    head = shipped()
    # The embedder lets go of the interpreter, so the words are read in its shadow.
    with ThreadPoolExecutor(1, "distil") as pool:
        embedding = pool.submit(_embed, said, embedder)
        cues = list(features.cues(said, every=every))
        known = head.look_up(cues)
        vectors, meanings = embedding.result()
    verdicts = head.judge(known, meanings)
    judge(said, verdicts, cues, calibration.shipped(verdicts.which))
    return vectors, verdicts


def _embed(said: Sequence[Turn], embedder: Embedder | None) -> tuple[Vectors | None, Vectors | None]:
    """The sentences' vectors for search, and the head's input if the head understands this embedder."""
    if embedder is None:
        return None, None
    found = features.embed(said, embedder)
    if found.clauses is None or not fits(embedder):
        _warn_once(embedder.name)
        return found.sentences, None
    return found.sentences, features.dense(said, found.sentences, found.clauses)


@cache
def _warn_once(name: str) -> None:
    log.warning(
        "The distiller was not trained on the embedding model %s. Search uses that model, but memories are judged by "
        "their words alone, which finds fewer of them.",
        name,
    )


def _candidates(
    conversation: Conversation, message: Message, turn: Turn, verdicts: Verdicts, vectors: Vectors | None
) -> Iterator[Candidate]:
    said_at = message.said_at if message.said_at is not None else conversation.started_at
    for row, sentence in enumerate(turn.sentences):
        if conversation.form is Form.INSTRUCTIONS:
            found = standing_fact(sentence, turn, lambda clause: _kind(clause, verdicts))
        else:
            facts = gather(sentence, WORTH_ASKING, lambda clause: _kind(clause, verdicts))
            found = [
                (seed, run, _kind(seed, verdicts, turn.text[run[0].start : run[-1].end]), seed.chance)
                for seed, run in facts
            ]
        for seed, run, kind, confidence in found:
            said = turn.text[run[0].start : run[-1].end]
            wording = standalone(said, _before(turn, run[0].start), is_rule=kind is Kind.INSTRUCTION)
            if wording is None or holds_secret(said):
                continue
            if conversation.form is not Form.INSTRUCTIONS and leans_on_context(wording.text):
                confidence = min(confidence, DOUBTED)
            flags = verdicts.flagged(seed.row)
            memory = memory_of(wording.text, kind, flags, said_at=said_at, project=conversation.project)
            memory.confidence, memory.inferred = round(confidence, 3), wording.inferred
            start, end = _quoted(sentence, run, alone=len(found) == 1)
            whole = words(memory.text) == words(sentence.text)
            vector = vectors[row].copy() if vectors is not None and whole else None
            yield Candidate(memory, turn.text[start:end], message.id, start, vector)


def _kind(clause: Clause, verdicts: Verdicts, whole: str | None = None) -> Kind:
    """`whole` is all the words of the fact, once they are known. A habit with no steps would make an empty skill."""
    stepless = whole is not None and not _STEPS.search(whole)
    kinds = (kind for kind in verdicts.ranked_kinds(clause.row) if not (stepless and kind is Kind.PROCEDURE))
    return next(kind for kind in kinds if can_be(kind, clause.words))


def _quoted(sentence: Sentence, run: list[Clause], *, alone: bool) -> tuple[int, int]:
    """The whole sentence shows how the thing was meant, unless it holds another memory or a secret too."""
    if alone and not holds_secret(sentence.text):
        return sentence.start, sentence.end
    return run[0].start, run[-1].end


def _before(turn: Turn, start: int) -> str:
    text, earlier = turn.text[max(0, start - LOOK_BACK) : start], turn.earlier
    while earlier and len(text) < LOOK_BACK:
        text, earlier = f"{earlier.text[-LOOK_BACK:]}\n{text}", earlier.earlier
    return text[-LOOK_BACK:]
