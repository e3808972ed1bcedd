"""Standing instructions, from what someone asks for again and again once they have seen an answer."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations
from statistics import fmean

from skills.core.ports.embedder import Embedder
from skills.dream.patterns.reading import History, Pattern, Sentence, one_each, words_of
from skills.memory.evidence import FEWEST_FOR_PATTERN
from skills.text.strings import squeeze
from skills.text.wording import read, stem
from store.records import Kind

ARRANGE = "arrange"  # What goes first, or is left out. Only the person's own words can say which.
ORDERS = {
    "shorter": "keep it short",
    "longer": "go into detail",
    "bullets": "use bullet points",
    "prose": "write paragraphs, not bullet points",
    "table": "use a table where one fits",
    "steps": "go step by step",
    "formal": "keep the tone formal",
    "casual": "keep the tone informal",
    "simple": "use plain, simple language",
    "expert": "skip the basics",
    "code": "give the code without explanation",
    "whole": "give code in full, with nothing left out",
    "no_emoji": "use no emojis",
    "metric": "use metric units",
    "imperial": "use imperial units",
    "british": "use British spelling",
    "american": "use American spelling",
    "sources": "cite sources",
    "direct": "get straight to the point, with no preamble",
    "no_caveats": "leave out disclaimers",
    "examples": "include an example",
    "no_dashes": "use no em dashes",
}
_OF_ALL_ANSWERS = {
    "shorter": "keep answers short",
    "formal": "keep the tone formal in drafts and answers",
    "casual": "keep the tone informal in drafts and answers",
}
_PAIRS = ("shorter longer", "bullets prose", "formal casual", "simple expert", "metric imperial", "british american")
OPPOSITE = {one: other for pair in _PAIRS for one, other in (pair.split(), pair.split()[::-1])}
OUTWEIGHS = 3  # A wish must be this many times as common as its opposite.
SURE_OF_ERRAND = 0.6
LATEST_TURN = 4  # After so many messages, a conversation may have left its first errand behind.
SAME_REQUEST = 0.65  # The mean cosine between requests that differ only in passing.
MOST_LISTED, LONGEST_LISTED = 4, 80


def _by_wish(corrections: list[Sentence]) -> dict[str, list[Sentence]]:
    """The wishes that their opposites do not cancel, the commonest first."""
    grouped = defaultdict(list)
    for each in corrections:
        grouped[each.wish or ""].append(each)
    counts = {wish: len(one_each(said)) for wish, said in grouped.items()}
    standing = [wish for wish in grouped if counts[wish] >= OUTWEIGHS * counts.get(OPPOSITE.get(wish, ""), 0)]
    return {wish: grouped[wish] for wish in sorted(standing, key=lambda wish: -counts[wish])}


def _errands(history: History, embedder: Embedder) -> list[tuple[str, bool, list[Sentence]]]:
    """Each thing that was asked for and corrected, whether it is the same request each time, and the corrections."""
    corrected: dict[str, list[Sentence]] = defaultdict(list)
    openings = {said[0].chat.id: said[0] for said in history.chats}
    for said in history.chats:
        if corrections := [each for each in said if each.wish and each.turn <= LATEST_TURN]:
            asked = [said[0].chat.title, *(each.text[:120] for each in said[:2] if not each.turn and not each.wish)]
            for word in sorted(words_of("\n".join(asked))):
                corrected[word] += corrections
    counts = {word: len(one_each(said)) for word, said in corrected.items()}
    words = [word for word in counts if counts[word] >= FEWEST_FOR_PATTERN]
    words.sort(key=lambda word: (-counts[word], -len(word)))
    found = []
    for word, sort in zip(words, history.heads.word.sure(embedder.embed(words), SURE_OF_ERRAND), strict=True):
        if sort == "routine":
            found.append((word, True, corrected[word]))
        elif sort == "errand":
            # Vendors title any chat an "explanation", so the request must have it too, if only as "summarise".
            said = [each for each in corrected[word] if word[:5] in openings[each.chat.id].text.lower()]
            requests = [openings[each.chat.id].vector for each in one_each(said)[-20:]]
            if len(requests) >= FEWEST_FOR_PATTERN:
                found.append((word, fmean(float(a @ b) for a, b in combinations(requests, 2)) >= SAME_REQUEST, said))
    return found


def _words(sentence: Sentence) -> str:
    return f"“{squeeze(sentence.text).rstrip('.!')}”"


def _listed(errand: str, wishes: dict[str, list[Sentence]], *, same: bool) -> Pattern | None:
    """One instruction with all these wishes. `same` is whether the request is the same each time."""
    parts: list[tuple[str, list[Sentence], list[Sentence]]] = []
    for wish, said in wishes.items():
        brief = [each for each in reversed(one_each(said)) if len(each.text) <= LONGEST_LISTED]
        if wish == ARRANGE:
            distinct = [a for at, a in enumerate(brief) if all(a.vector @ b.vector < SAME_REQUEST for b in brief[:at])]
            parts += [(_words(a), [b for b in brief if a.vector @ b.vector >= SAME_REQUEST], [a]) for a in distinct]
        else:
            # "Three lines" says how short.
            exact = [each for each in brief if same and wish in ("shorter", "longer") and read(each.text).numbers][:1]
            parts.append((ORDERS[wish] + "".join(f" ({_words(each)})" for each in exact), said, exact))
    parts = parts[:MOST_LISTED]
    shown_by = one_each(each for _, said, _ in parts for each in said)
    text = f"In any {errand}: {'; '.join(words for words, _, _ in parts)}."
    quoted = [each for _, said, exact in parts for each in exact or said[-1:]]
    pattern = Pattern(f"errand {stem(errand.split()[-1])}", text, Kind.INSTRUCTION, shown_by, quoted)
    return pattern if len(shown_by) >= FEWEST_FOR_PATTERN else None


def corrections(history: History, embedder: Embedder, stated: Collection[str]) -> Iterator[Pattern]:
    """`stated` has the wishes that a memory already settles, either way. It blocks."""
    left = [each for said in history.chats for each in said if each.wish]
    for errand, same, said in _errands(history, embedder):
        unclaimed, everywhere = set(left), _by_wish(left)
        wishes = _by_wish([each for each in said if each in unclaimed])
        if not same:
            # One email is not like the next, so only a wish that recurs counts, and only if it is mostly for emails.
            wishes = {
                wish: some
                for wish, some in wishes.items()
                if wish != ARRANGE and wish not in stated and len(one_each(some)) >= FEWEST_FOR_PATTERN
                if len(one_each(everywhere.get(wish, []))) - len(one_each(some)) < history.enough
            }
        if pattern := _listed(errand, wishes, same=same):
            claimed = {each for some in wishes.values() for each in some}
            left = [each for each in left if each not in claimed]
            yield pattern
    for wish, said in _by_wish(left).items():
        if wish != ARRANGE and wish not in stated and len(shown_by := one_each(said)) >= history.enough:
            order = _OF_ALL_ANSWERS.get(wish, ORDERS[wish])
            yield Pattern(f"wish {wish}", f"{order[0].upper()}{order[1:]}.", Kind.INSTRUCTION, shown_by)
