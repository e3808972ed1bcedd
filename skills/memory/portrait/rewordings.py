"""A chat model's wording of some clauses: whether it says what they say, and how it is kept and put in their place."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace

from skills.memory.portrait.clauses import Clause
from skills.text.strings import checksum
from skills.text.wording import DENIALS, REFUSALS, listed, number, read, stem
from store.database import SpaceTransaction
from store.records import Kind

NOTE = "portrait-rewordings"
# Little words that the comparison of stems passes over, though a claim changes with them.
_BINDING = (
    DENIALS
    | REFUSALS
    | listed("""unless only except if when before after until since sometimes usually mostly always maybe might may will
    would should must was were had did about under over from than or i me my we us our you your""")
)
_FREE = frozenset(map(stem, listed("use user")))


@dataclass(frozen=True)
class Rewording:
    text: str
    ids: list[int]
    stamps: list[str]  # Of the clauses as they read then. Once one reads differently, the rewording lapses.

    @classmethod
    def of(cls, text: str, clauses: Sequence[Clause]) -> "Rewording":
        return cls(text, [each.memory.id for each in clauses], [_stamp(each) for each in clauses])


def _stamp(clause: Clause) -> str:
    return checksum(f"{clause.heading.label}\n{clause.text}")[:16]


def may_reword(clause: Clause) -> bool:
    """Not an instruction, a pinned memory, one with limits, or the person's quoted words."""
    memory = clause.memory
    fixed = memory.pinned or memory.kind == Kind.INSTRUCTION or memory.ask_first or memory.expires_at
    return bool(clause.text) and not (fixed or clause.over or "“" in clause.text)


def _meaning(text: str) -> list[str]:
    """The words that carry meaning, in order."""
    seen = read(text)
    found = (number(word) or (word if word in _BINDING else stem(word)) for word in seen.words)
    return [each for each in found if each in _BINDING or each in seen.numbers or each in seen.stems - _FREE]


def is_faithful(text: str, clauses: Sequence[Clause]) -> bool:
    """Whether it is no longer than the clauses, adds nothing, and has what each says in the same order.

    So a model can join clauses and drop what they repeat, but it cannot swap "likes tea" and "hates coffee".
    """
    if not text or len(text) > len("; ".join(each.text for each in clauses)):
        return False
    said, claims = _meaning(text), [_meaning(each.text) for each in clauses]
    if set(said) != {word for claim in claims for word in claim} or not said:
        return False
    # A denial reaches as far as a reader lets it, so it is never joined to what is affirmed.
    if len({read(each.text).negative for each in clauses}) > 1:
        return False
    return all(_in_order(claim, said) for claim in claims) and not _interleaved(claims, said)


def _in_order(claim: Sequence[str], said: Sequence[str]) -> bool:
    rest = iter(said)
    return all(word in rest for word in claim)


def _interleaved(claims: Sequence[Sequence[str]], said: Sequence[str]) -> bool:
    """Whether the words that only one claim has are parted by another's, as in "sold and bought a Fiat and a Kia"."""
    owners = [found[0] for word in said if len(found := [n for n, claim in enumerate(claims) if word in claim]) == 1]
    turns = [each for at, each in enumerate(owners) if not at or owners[at - 1] != each]
    return len(turns) != len(set(turns))


def applied(ranked: Sequence[Clause], rewordings: Sequence[Rewording]) -> list[Clause]:
    """Each rewording takes the place of the best of its clauses, if they are all there and unchanged."""
    found: dict[int, Clause | None] = {each.memory.id: each for each in ranked}
    places = {key: place for place, key in enumerate(found)}
    for rewording in rewordings:
        parts = [each for key in rewording.ids if (each := found.get(key)) and may_reword(each)]
        if parts and [_stamp(each) for each in parts] == rewording.stamps:
            best = min(parts, key=lambda each: places[each.memory.id])
            memories = (best.memory, *(each.memory for each in parts if each is not best))
            found |= dict.fromkeys(rewording.ids)
            found[best.memory.id] = replace(best, text=rewording.text, memories=memories)
    return [each for each in found.values() if each]


async def load(space_tx: SpaceTransaction) -> list[Rewording]:
    return [Rewording(**each) for each in await space_tx.notes.get(NOTE) or []]


async def keep(space_tx: SpaceTransaction, rewordings: Sequence[Rewording]) -> None:
    await space_tx.notes.put(NOTE, [asdict(each) for each in rewordings] or None)


async def drop(space_tx: SpaceTransaction, ids: Collection[int]) -> None:
    """Delete those that tell one of these memories, also in the spaces that a merge has taken them from."""
    for space_id in (space_tx.space_id, *await space_tx.tx.profiles.merged_spaces(space_tx.space_id)):
        kept = await load(space := space_tx.tx.space(space_id))
        if (left := [each for each in kept if not any(key in ids for key in each.ids)]) != kept:
            await keep(space, left)
