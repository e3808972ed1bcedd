"""The tools and pursuits that someone keeps coming back to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from skills.core.ports.embedder import Embedder
from skills.dream.patterns.reading import History, Pattern, Sentence, one_each, spellings, words_of
from skills.text.vectors import Vectors
from store.records import DAY, Kind, Memory

MOST_WORDS = 3000  # That are embedded, the commonest first.
SURE = 0.6
MAYBE_A_TOOL = 0.05  # Enough for a word that is written as a name: Bevy and Remix are plain words too.
ABOUT = 0.2  # The least cosine between a word and a sentence that is about it.
MOSTLY = 0.6
SHORTEST_SPAN = 7 * DAY  # Three conversations in an afternoon are one errand.
MANY = 10  # So many count however close together they were, and whatever a note on some project says.
_IN_PASSING = (Kind.PROJECT, Kind.TEMPORARY, Kind.DECISION, Kind.PROCEDURE)


def _mentions(history: History) -> dict[str, list[Sentence]]:
    """The words that enough conversations use, the commonest first. "Home Assistant" stands for both of its words."""
    counts = Counter(word for said in history.chats for word in {w for each in said for w in words_of(each.text)})
    common = {word: count for word, count in counts.items() if count >= history.enough}
    found = defaultdict(list)
    ranked = set(sorted(common, key=lambda word: (-common[word], word))[:MOST_WORDS])
    for each in (each for said in history.chats for each in said):
        for word in words_of(each.text) & ranked:
            found[word].append(each)
    pairs = [word for word in found if " " in word]
    loose = {pair for pair in pairs if common[pair] < MOSTLY * min(common[part] for part in pair.split())}
    # A pair is tried before its words, and once it is taken their conversations are spoken for.
    order = {word: (-common[word] / (MOSTLY if " " in word else 1), word) for word in found if word not in loose}
    return {word: found[word] for word in sorted(order, key=order.__getitem__)}


def _written(word: str, said: Sequence[Sentence]) -> Counter[str]:
    """How it is spelt, apart from a capital that only begins a sentence."""
    forms = (form for each in said for form, at in spellings(each.text) if at or form != form.capitalize())
    return Counter(form for form in forms if form.lower() == word)


def _bearing_out(said: Sequence[Sentence], vector: Vectors, settings: Collection[str]) -> list[Sentence]:
    """The conversations in which it is what they are doing. A sentence that is pasted into many counts once."""
    distinct = {each.text.lower(): each for each in said if each.setting in settings and each.vector @ vector >= ABOUT}
    return one_each(distinct.values())


def _habitual(shown_by: Sequence[Sentence], enough: int) -> bool:
    days = {each.said_at // DAY for each in shown_by}
    spread = len(days) >= enough and shown_by[-1].said_at - shown_by[0].said_at >= SHORTEST_SPAN
    return spread or len(shown_by) >= max(MANY, enough)


def subjects(history: History, embedder: Embedder, memories: Sequence[Memory]) -> Iterator[tuple[Pattern, bool]]:
    """Each with whether one of these memories already says so. It blocks."""
    mentions, head = _mentions(history), history.heads.word
    vectors, told = embedder.embed(list(mentions)), [(words_of(each.text), each.kind) for each in memories]
    taken: list[set[int]] = []
    for (word, said), vector, row in zip(mentions.items(), vectors, head.odds(vectors), strict=True):
        odds = dict(zip(head.classes, row, strict=True))
        if odds["tool"] < MAYBE_A_TOOL and odds["pursuit"] < SURE:
            continue
        written = _written(word, said)
        named = 3 * (written.total() - written[word]) >= max(written.total(), 1)
        tool = odds["pursuit"] < SURE
        if tool and odds["tool"] < SURE and not named:
            continue
        shown_by = _bearing_out(said, vector, ("computing",) if tool else ("computing", "practice"))
        chats = {each.chat.id for each in shown_by}
        if not _habitual(shown_by, history.enough) or 2 * len(chats) < len(one_each(said)):
            continue
        if any(len(chats & others) >= MOSTLY * len(chats) for others in taken):
            continue
        taken.append(chats)
        name = next((form for form, _ in written.most_common() if form != word), word)
        text, kind = (
            (f"I often work with {name}.", Kind.ENVIRONMENT)
            if tool
            else (f"I often ask about {name}.", Kind.PREFERENCE)
        )
        known = any(word in words and (len(chats) < MANY or sort not in _IN_PASSING) for words, sort in told)
        yield Pattern(f"subject {word}", text, kind, shown_by), known
