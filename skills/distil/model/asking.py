"""One call about a pack of conversations, with one repair if the answer cannot be used."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field

from skills.core.ports.chat_models import Asker, Request
from skills.distil.model import prompt
from skills.distil.model.packing import Piece, room
from skills.distil.model.prompt import Claim
from skills.distil.model.structured import Unreadable
from skills.memory.evidence import as_written


@dataclass(slots=True)
class Answered:
    """What the model made of some pieces. A claim's `n` counts from 0 in its own piece."""

    claims: list[tuple[Piece, list[Claim]]] = field(default_factory=list)
    malformed: int = 0
    refused: Piece | None = None


def request(model: Asker, pieces: Sequence[Piece], *, repair: bool = False) -> Request:
    text = prompt.render([piece.transcript for piece in pieces])
    instructions = prompt.INSTRUCTIONS + prompt.REPAIR if repair else prompt.INSTRUCTIONS
    return Request(instructions, text, room(model.endpoint)[1], prompt.SCHEMA)


async def ask(model: Asker, pieces: Sequence[Piece], *, repair: bool = False) -> AsyncIterator[Answered]:
    """Ask the model, and yield each usable answer as it comes. A piece that is in none of them was not read."""
    answer = await model.ask(request(model, pieces, repair=repair))
    if answer.ending == "complete" and (answered := _read(answer.text, pieces)):
        yield answered
    elif answer.ending == "refused" and len(pieces) == 1:
        yield Answered(refused=pieces[0])
    elif answer.ending == "refused" or not repair:
        # An answer that ran out of room would do so again, and a refusal is narrowed down to its cause.
        half = len(pieces) // 2 if answer.ending != "complete" else 0
        for part in filter(None, (pieces[:half], pieces[half:])):
            async for answered in ask(model, part, repair=repair or answer.ending != "refused"):
                yield answered


def _read(answer: str, pieces: Sequence[Piece]) -> Answered | None:
    try:
        claims, malformed = prompt.parse(answer)
    except Unreadable:
        return None
    answered = Answered([(piece, []) for piece in pieces], malformed)
    places = [(found, at, line.text) for piece, found in answered.claims for at, line in enumerate(piece.lines)]
    for claim in claims:
        named = places[claim.n - 1 : claim.n] if claim.n else []
        # Models miscount, so the quote says more about where it is from than the number does.
        holding = ((place, quote) for place in (*named, *places) if (quote := as_written(claim.quote, place[2])))
        (found, at, _), quote = next(holding, ((named or places)[0], claim.quote))
        found.append(claim.model_copy(update={"n": at, "quote": quote}))
    return answered
