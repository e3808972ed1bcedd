"""Which two memories may be compared, and how the network's answer about them is read."""

from enum import Enum, auto

from skills.core.ports.networks import Encoder
from skills.memory.compare import guards
from skills.memory.compare.pairs import Spell, Verdict, chances, is_read_whole, shown
from skills.text.vectors import Vectors
from store.records import SELF, Kind, Memory

REPEAT = 0.65  # The least chance of each.
RETOLD = 0.8  # Of a repeat between sentences that are not alike.
PLAIN_REPEAT = 0.9
SAME_IN_OTHER_WORDS = 0.6  # With no word in common, neither can be trusted to hold the other.
ADDS = 0.3
CHANGE = 0.6
FAR_CHANGE = 0.85  # Between sentences that are hardly alike.
MAYBE_CHANGE = 0.08  # Too much for a merge.
MAYBE_CHANGE_BY_ADDING = 0.25  # The same where the later one keeps every word, so that a merge loses none.
PLAIN_CHANGE = 0.97

ALIKE = 0.52  # The least likeness of sentences in much the same words.
FAINTLY_ALIKE = 0.3  # Of any that merge.

# Labels come from a model, which may file one fact under either of two topics.
_CLOSE = [
    set(each.split())
    for each in (
        "diet food allergy health",
        "diet food taste routine",
        "job skill study project",
        "job money routine",
        "job people",
        "language skill study",
        "language answers name",
        "device software possession vehicle",
        "software project skill answers",
        "hobby taste routine skill possession project",
        "health routine hobby",
        "home background people",
        "home money possession",
        "name age people pet background",
        "contact device home",
        "vehicle travel routine",
        "event travel project people",
    )
]
_WHO_IS_THE_VALUE = {"people", "name", "pet"}  # "My manager is Rohit" is changed by "I report to Meena".
_RULES = {Kind.INSTRUCTION, Kind.PREFERENCE}  # An instruction is never a repeat of a fact.


class Fit(Enum):
    """How an arriving memory stands to a known one."""

    IDENTICAL = auto()
    SAME = auto()
    PART = auto()  # The known one says this and more.
    FULLER = auto()
    CONFLICT = auto()

    @property
    def adds_nothing(self) -> bool:
        return self in (Fit.IDENTICAL, Fit.SAME, Fit.PART)


def topics_meet(one: str | None, other: str | None) -> bool:
    return not one or not other or one == other or any({one, other} <= each for each in _CLOSE)


def may_meet(one: Memory, other: Memory) -> bool:
    """Whether they may be about the same someone, within the same project."""
    if one.project and other.project and one.project != other.project:
        return False
    if not one.subject or not other.subject:
        return True
    name, other_name = guards.name_in(one.subject), guards.name_in(other.subject)
    if (name and name in other.text.casefold()) or (other_name and other_name in one.text.casefold()):
        return True
    relations = {each.partition(":")[0] for each in (one.subject, other.subject)}
    if len(relations) == 1 and not (name and other_name):
        return True
    if relations - {SELF} == {"colleague"} and one.topic == other.topic == "job":
        return True
    return len(relations - {SELF}) == 1 and not _WHO_IS_THE_VALUE.isdisjoint((one.topic, other.topic))


def judge(known: Memory, arriving: Memory, encoder: Encoder, likeness: float = 1) -> tuple[Fit, float] | None:
    """The fit and its chance, or None if the two stand apart. It blocks."""
    older = bool(known.said_at and arriving.said_at and arriving.said_at < known.said_at)
    texts = (arriving.text, known.text) if older else (known.text, arriving.text)
    may_merge = _may_merge(known, arriving, likeness, encoder.spell)
    if not may_merge and not _may_conflict(known, arriving, 1, encoder.spell):
        return None
    chance = chances(pair := shown(*texts, encoder.spell), encoder)
    changed, repeat = float(chance[Verdict.CHANGED]), _repeat(chance)
    if may_merge and is_read_whole(pair) and _is_repeat(*texts, chance, likeness, encoder):
        more, less = chance[Verdict.LATER_FULLER], chance[Verdict.EARLIER_FULLER]
        fit = _which_stays(known, arriving, *((less, more) if older else (more, less)), plain=repeat >= PLAIN_REPEAT)
        return (fit, repeat) if fit else None
    least = CHANGE if likeness >= FAINTLY_ALIKE else FAR_CHANGE
    if changed >= least and _may_conflict(known, arriving, changed, encoder.spell):
        return Fit.CONFLICT, changed
    return None


def _repeat(chance: Vectors) -> float:
    return float(1 - chance[Verdict.CHANGED] - chance[Verdict.APART])


def _is_repeat(earlier: str, later: str, chance: Vectors, likeness: float, encoder: Encoder) -> bool:
    doubt = MAYBE_CHANGE_BY_ADDING if guards.keeps_all(later, earlier) else MAYBE_CHANGE
    if _repeat(chance) < REPEAT or chance[Verdict.CHANGED] >= doubt:
        return False
    shares = guards.share_a_word(earlier, later)
    if shares and likeness >= ALIKE:
        return True
    if not shares and chance[Verdict.SAME] < SAME_IN_OTHER_WORDS:
        return False
    # Nothing else vouches for it, so the network is also asked the other way round.
    turned = chances(shown(later, earlier, encoder.spell), encoder)
    return (_repeat(chance) + _repeat(turned)) / 2 >= (RETOLD if shares else PLAIN_REPEAT)


def _may_merge(one: Memory, other: Memory, likeness: float, spell: Spell) -> bool:
    kinds, texts = {one.kind, other.kind}, (one.text, other.text)
    if one.expires_at != other.expires_at or (Kind.INSTRUCTION in kinds and kinds - _RULES):
        return False
    if likeness < (ALIKE if len(kinds) > 1 and one.topic != other.topic else FAINTLY_ALIKE):
        return False
    return not guards.are_opposed(*texts) and guards.are_english(texts, spell)


def _which_stays(known: Memory, arriving: Memory, more: float, less: float, *, plain: bool) -> Fit | None:
    """`more` and `less` are the chances that the arriving one is the fuller, and that the known one is."""

    def says_more(one: Memory, other: Memory) -> bool:
        texts = one.text, other.text
        return guards.loses(one, other) or guards.only_adds(*texts) or (not plain and guards.strays(*texts))

    gains, drops = says_more(arriving, known), says_more(known, arriving)
    if (gains and (drops or less > 0.5)) or (drops and more > 0.5):
        return None
    if gains or (not drops and more >= max(ADDS, less)):
        return Fit.FULLER
    return Fit.PART if drops or less >= ADDS else Fit.SAME


def _may_conflict(one: Memory, other: Memory, chance: float, spell: Spell) -> bool:
    if one.evidence and other.evidence and one.evidence[0].message_id == other.evidence[0].message_id:
        return False  # Said in one breath, both are meant.
    similar = guards.share_most_words(one.text, other.text)
    if one.expires_at and other.expires_at and (similar or chance < PLAIN_CHANGE):
        return False  # Two appointments.
    # In other languages the network sees only which words differ.
    english = all(guards.may_be_english(each.text, spell) for each in (one, other))
    return english or similar
