"""The evidence check: code finds the quote in a stored message, and the quote must bear on the claim."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING

from skills.text.strings import day
from skills.text.wording import REFUSALS, Wording, alike, ends_clause, grouped, listed, read, stem
from store.records import Author, Conversation, Memory, Message

if TYPE_CHECKING:
    from skills.memory.candidate import Candidate

LONGEST_QUOTE = 400
FEWEST_FOR_PATTERN = 3  # Conversations.

_QUOTE_MARKS = "'\"‘’‚‛“”„‟«»‹›`´ʼ"
_TRUST = {Author.PERSON: 0, Author.PASTED: 1, Author.ASSISTANT: 2}
_CLAUSE_START = re.compile(r"[^.,;:!?()\n。、，]{0,60}\Z")
_RELATIONS = """partner wife husband spouse girlfriend boyfriend fiance fiancee hubby, son boy, daughter girl,
    child baby toddler twin teenager eldest youngest oldest, mother, father, parent, sister, brother, sibling,
    grandmother grandma gran granny nan nana, grandfather grandpa grandad granddad, grandson, granddaughter, aunt,
    uncle, cousin, niece, nephew, friend mate, colleague coworker, boss manager, neighbour neighbor,
    roommate flatmate housemate, stepson, stepdaughter, client, cofounder"""
PEOPLE = {stem(word): relation for word, relation in grouped(_RELATIONS).items()}
_SPEAKER = listed("i we me us user")
_UNTRUE = re.compile(r"(?i)(not true|n['’]t true|false|a lie|never said|don['’]?t (think|believe))( that)?\s*\Z")
_POINTERS = listed("he she him her his it its they them their that this there one")
# What a rewrite adds to make a sentence stand alone. These words neither count as support nor need any.
_FRAMING = frozenset(
    map(stem, listed("prefer want use always assistant name year old work live decide plan enjoy") | REFUSALS)
)
_ACCEPTING = frozenset(map(stem, listed("go choose")))


@dataclass(frozen=True, slots=True)
class Located:
    message: Message
    start: int
    end: int


def check(candidate: "Candidate", conversation: Conversation) -> Located | None:
    """Where the candidate's quote stands, or None if it is invented or does not bear on the claim."""
    claim = candidate.memory.text
    if candidate.memory.expires_at is not None:
        # A resolved date is worked out from the quote, not copied from it.
        claim = claim.replace(day(candidate.memory.expires_at) or "", "")
    for found in _find(candidate, conversation):
        text = found.message.text
        quote = text[found.start : found.end]
        lead_in = _CLAUSE_START.search(text, max(0, found.start - 60), found.start)
        if lead_in and _cut_from_denial(claim, lead_in[0], quote):
            continue
        if bears_on(claim, quote) or bears_on(claim, quote, _context(found, conversation)):
            return found
        if (offer := answered(candidate, conversation)) and _takes_up(claim, quote, offer):
            return found
    return None


def answered(candidate: "Candidate", conversation: Conversation) -> Located | None:
    """The assistant's words that the candidate takes up, if they stand before the person's."""
    message_id, start, end = candidate.answers or (None, 0, 0)
    for message in takewhile(lambda each: each.id != candidate.message_id, conversation.messages):
        if message.id == message_id and message.author is Author.ASSISTANT and 0 < end - start <= LONGEST_QUOTE:
            return Located(message, start, end) if 0 <= start < end <= len(message.text) else None
    return None


def _takes_up(claim: str, quote: str, offer: Located) -> bool:
    """Whether the claim is made of the two quotes, as "I went with SQLite" is of "try SQLite" and "went with it"."""
    claimed, said, offered = read(claim), read(quote), read(offer.message.text[offer.start : offer.end])
    unsaid = claimed.stems - _FRAMING - _among(claimed.stems, said) - _among(claimed.stems, offered)
    denials_agree = bool(claimed.denied) == bool(said.denied)
    return denials_agree and unsaid <= _ACCEPTING and claimed.numbers <= said.numbers | offered.numbers


def bears_on(claim: str, quote: str, context: str = "") -> bool:
    """Whether the quote supports the claim. `context` may supply what the quote only points at, such as a name."""
    said, claimed = read(quote), read(claim)
    if not said.stems and not said.numbers:
        return False
    if said.words == claimed.words:
        return True
    shared = _among(claimed.stems, said)
    if _opposed(claimed, said, shared) or _someone_else(claimed, said):
        return False
    around = read(context)
    names, numbers = claimed.names - _named(claimed.names, said), claimed.numbers - said.numbers
    # Context may fill a gap in the quote, but never replace what the quote says.
    if numbers and (said.numbers - claimed.numbers or numbers - around.numbers):
        return False
    replaced = said.names - _named(said.names, claimed) and _POINTERS.isdisjoint(said.words)
    if names and (replaced or names - _named(names, around)):
        return False
    needed = (claimed.stems - _FRAMING) or claimed.stems
    quoted = len(needed & shared) + len(claimed.numbers & said.numbers)
    borrowed = len(_among(needed - shared, around))
    total = len(needed) + len(claimed.numbers & said.numbers)
    return quoted > 0 and 4 * quoted >= total and 5 * (quoted + borrowed) >= 3 * total


def adds_to(claim: str, quote: str) -> bool:
    """Whether a claim that rests on the quote also says something that the quote does not."""
    said, claimed = read(quote), read(claim)
    added = claimed.stems - _FRAMING - _among(claimed.stems, said)
    return bool(added & claimed.names or claimed.numbers - said.numbers) or 5 * len(added) > len(claimed.stems)


def is_pattern(memory: Memory) -> bool:
    """Whether it is inferred from the person's words in several conversations, so that no one quote need state it."""
    own = all(each.author == Author.PERSON for each in memory.evidence)
    return memory.inferred and own and len({each.conversation_id for each in memory.evidence}) >= FEWEST_FOR_PATTERN


def as_written(quote: str, text: str) -> str | None:
    """The text's own words for a quote that a model may have tidied, with capitals or a closing mark."""
    if len(quote := quote.strip()) > LONGEST_QUOTE:
        return None
    for words in filter(None, (quote, quote.rstrip(".?!…。？！ "))):
        exact = _pattern(words)
        if found := exact.search(text) or re.search(exact.pattern, text, re.IGNORECASE):
            return found[0]
    return None


def _among(stems: Iterable[str], wording: Wording) -> set[str]:
    return {one for one in stems if one in wording.stems or any(alike(one, other) for other in wording.stems)}


def _named(names: frozenset[str], wording: Wording) -> set[str]:
    """The names that occur. One may take an ending, as Kraków does in "w Krakowie", but Austria is not Australia."""

    def one_name(name: str, other: str) -> bool:
        shorter, longer = sorted((name, other), key=len)
        return alike(name, other) and (not name.isascii() or (len(shorter) > 4 and longer.startswith(shorter)))

    return {name for name in names if name in wording.stems or any(one_name(name, each) for each in wording.stems)}


def _someone_else(claimed: Wording, said: Wording) -> bool:
    """Whether what is said of a daughter is claimed of a son, or of the speaker."""
    here, there = (
        {PEOPLE[root] for root in each.stems if root in PEOPLE} - {"child", "parent", "sibling"}
        for each in (claimed, said)
    )
    if here - there and there - here and _POINTERS.isdisjoint(said.words):
        return True
    about_them = said.words[0] in ("my", "our") and stem(said.words[1]) in PEOPLE
    one_clause = sum(map(ends_clause, said.words)) <= 2 and _SPEAKER.isdisjoint(said.words) and "," not in said.words
    return about_them and one_clause and claimed.stems.isdisjoint(PEOPLE) and not _SPEAKER.isdisjoint(claimed.words)


def _opposed(claimed: Wording, said: Wording, shared: set[str]) -> bool:
    """Whether one denies what the other affirms."""
    if claimed.denied and not said.negative:
        return True
    if not claimed.negative:
        return bool(_among(said.denied, claimed)) or _refused(said, claimed)
    if not said.negative:
        return _refused(claimed, said)
    # Both deny something: "I drink tea, not coffee" is no evidence for "I drink coffee, not tea".
    here, there = claimed.denied & shared, said.denied & claimed.stems
    return bool(here and there and here.isdisjoint(there) and here & said.stems and not here & _after_denial(said))


def _after_denial(wording: Wording) -> set[str]:
    """The stems from each denied word to the end of its clause."""
    stems, inside = set[str](), False
    for word in wording.words:
        inside = (inside or stem(word) in wording.denied) and word.isalnum() and word != "but"
        if inside:
            stems.add(stem(word))
    return stems


def _refused(refusing: Wording, other: Wording) -> bool:
    """Whether "hates X" or "quit X" stands against a plain "X"."""
    for place, word in enumerate(refusing.words):
        if word in ("hate", "hates", "dislike", "dislikes", "avoid", "avoids", "quit", "stopped"):
            following = [one for one in map(stem, refusing.words[place + 1 : place + 3]) if one in refusing.stems]
            if following and following[0] in other.stems:
                return True
    return False


def _cut_from_denial(claim: str, lead_in: str, quote: str) -> bool:
    """Whether the quote leaves out the "not" in front of it: "eat meat" from "I don't eat meat"."""
    if _UNTRUE.search(lead_in):
        return not read(claim).negative
    if not lead_in.strip() or not read(lead_in).negative or re.match(r"(?i)(i|we|my|our)\b", quote):
        return False
    claimed = read(claim)
    lost = read(lead_in + quote).denied - read(quote).denied
    return not claimed.negative and bool(lost & claimed.stems & read(quote).stems)


def _context(found: Located, conversation: Conversation) -> str:
    """What was said up to the quote's message, and just after it. The assistant's words back only its own quotes."""
    place = next(at for at, message in enumerate(conversation.messages) if message is found.message)
    near = conversation.messages[max(0, place - 12) : place + 5]
    others = [
        m.text[:2000] for m in near if m is not found.message and m.author in (Author.PERSON, found.message.author)
    ]
    own = found.message.text[max(0, found.start - 2000) : found.end + 1000]
    return "\n".join([conversation.project or "", own, *others])


def _find(candidate: "Candidate", conversation: Conversation) -> Iterator[Located]:
    quote = candidate.quote.strip()
    if not quote or len(quote) > LONGEST_QUOTE:
        return
    messages = sorted(conversation.messages, key=lambda m: (_TRUST[m.author], m.id != candidate.message_id))
    first, start = messages[0] if messages else None, candidate.start
    if (
        first
        and first.id == candidate.message_id
        and start is not None
        and start >= 0
        and first.text.startswith(quote, start)
    ):
        yield Located(first, start, start + len(quote))
    pattern = _pattern(quote)
    for message in messages:
        for match in pattern.finditer(message.text):
            if len(match[0]) <= LONGEST_QUOTE:
                yield Located(message, match.start(), match.end())


@lru_cache(maxsize=8)
def _pattern(quote: str) -> re.Pattern[str]:
    """The quote with any spacing and any style of quotation mark, and not as part of a longer word or number."""
    body = r"\s+".join(
        "".join(f"[{_QUOTE_MARKS}]" if letter in _QUOTE_MARKS else re.escape(letter) for letter in word)
        for word in quote.split()
    )
    before = "(?<![A-Za-z0-9])" if quote[0].isascii() and quote[0].isalnum() else ""
    after = r"(?![A-Za-z0-9]|['’]t\b|(?<=\d)[.,]\d)" if quote[-1].isascii() and quote[-1].isalnum() else ""
    return re.compile(before + body + after)
