"""The steps that answer a topic or a plain question."""

import re
import time
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, tzinfo

from skills.core.app import App
from skills.memory.evidence import PEOPLE
from skills.memory.languages import embedder_of
from skills.recall.days import midnight
from skills.recall.memories import recall_memories
from skills.recall.periods import Period, period
from skills.recall.question import Question, embed, read
from skills.text.vectors import unpack
from skills.text.wording import stem
from skills.timeline.steps import Step, Steps, lineage, threads_of
from store.records import SELF, Status
from store.search.filters import Filters
from store.search.words import STOP_WORDS

MOST_FOUND = 3  # By meaning. Each brings its lineage.
CLOSE = 0.42  # A cosine.
MOST_OF_IT = 0.6  # The share of a question's words that makes a match without meaning.
NEAREST = 3
# Someone has one of these at a time, so the others tell its past even where no conflict was noticed.
SUCCESSIVE = ("home", "job", "vehicle", "diet")
# What people call these topics. Matched as a word, "work" finds "I get enough slides at work".
_CALLED = {"home": "live address house", "job": "work career employer", "vehicle": "car drive", "diet": "eat"}
# These ask for a timeline, and say nothing of what it is to be about.
_ASKING = re.compile(
    r"(?i)\b(?:deci(?:de[ds]?|ding|sions?)|agreed?|settled?|cho(?:o?se|sen|ices?)|chang(?:e[ds]?|ing)|switch(?:ed)?"
    r"|replaced?|history|timeline|redline|before|used? to|over (?:time|the years)|lately|latest|recent(?:ly)?|so far"
    r"|ever|any(?:thing)?|things?|show|list|ma[dk]e|happened|say|said|tell|told|mind|new|all)\b"
)


@dataclass(frozen=True)
class Answer:
    steps: list[Step]  # In reading order.
    days: tuple[date, date] | None = None  # The first and the last that the question names.
    close: bool = True  # False when nothing falls on those days, and these are the nearest.
    caveat: str = ""
    oldest_first: bool = True  # Otherwise what matters most comes first.

    @property
    def when(self) -> str:
        """Its days in words. "Before 2024" has no first."""
        if not self.days:
            return ""
        first, last = self.days
        return (
            f"the time up to {last}" if not midnight(first) else str(first) if first == last else f"{first} to {last}"
        )


def _wall(at: float, zone: tzinfo) -> float:
    """A moment as the owner's clock showed it, since a period is made of days that have no zone."""
    return datetime.fromtimestamp(at, zone).replace(tzinfo=UTC).timestamp()


def _period(text: str, today: date) -> Period | None:
    # To other searches "today" is no time in the past: "what shall I cook today".
    if not (named := period(text, midnight(today))) and re.search(r"(?i)\btoday\b", text):
        return Period(midnight(today), midnight(today + timedelta(1)), "today")
    return named


def _labels(step: Step) -> set[str]:
    subject, topic = step.thread
    labels = [topic] if subject == SELF else [topic, *subject.lower().split(":")]
    return set(map(stem, [*labels, *_CALLED.get(topic, "").split()]))


def _labelled(steps: Steps, terms: list[str]) -> list[Step]:
    """The steps whose subject and topic are all that is asked for, as in "job" or "Wilf's diet"."""
    wanted = set(map(stem, terms))
    found = [each for each in steps.values() if wanted <= _labels(each)]
    return [each for each in found if each.thread[0] == SELF] or found


async def _by_meaning(app: App, space_id: int, steps: Steps, question: Question) -> list[Step]:
    recalled = await recall_memories(app, space_id, question.text, Filters(superseded=True), shared=False)
    found = [steps[hit.memory.id] for hit in recalled.hits if hit.close and hit.memory.id in steps][:MOST_FOUND]
    # Recall leaves out what waits for review.
    await embed(await embedder_of(app, space_id), question)
    if question.model:
        async with app.db.reading(space_id) as space_tx:
            vectors = await space_tx.memories.vectors(question.model)
        waiting = [key for key, each in steps.items() if each.memory.status == Status.PENDING and key in vectors]
        cosines = {key: float(unpack(vectors[key]) @ question.blend(0.5)) for key in waiting}
        best = sorted(cosines, key=lambda key: -cosines[key])[:MOST_FOUND]
        found += [steps[key] for key in best if cosines[key] >= CLOSE + question.margin]
    return found


def _wordings(step: Step) -> str:
    return f"{step.memory.project or ''} {step.memory.text}"


async def _about(app: App, space_id: int, steps: Steps, question: Question, terms: list[str]) -> list[Step]:
    if labelled := _labelled(steps, terms):
        named = [each for each in steps.values() if question.share_in(_wordings(each)) == 1]
        return lineage(steps, labelled + [each for each in named if labelled[0].thread[0] != SELF])
    shares = {each: question.share_in(_wordings(each)) for each in steps.values()}
    found = [each for each, share in shares.items() if share == 1]
    if not found:
        found = await _by_meaning(app, space_id, steps, question)
        found += [each for each, share in shares.items() if share >= MOST_OF_IT]
    # "Where did I live" is not about the brother who lives in Calgary.
    if not any(stem(each) in PEOPLE for each in terms) and {"i", "we"} & set(question.text.lower().split()):
        found = [each for each in found if each.thread[0] == SELF] or found
    return lineage(steps, found + threads_of(steps, [each for each in found if each.thread[1] in SUCCESSIVE]))


def _distance(step: Step, when: Period, zone: tzinfo) -> float:
    """How far outside the period it was first said."""
    said = _wall(step.began or 0, zone)
    return max(when.start - said, said + 1 - when.end, 0)


def _held_during(step: Step, when: Period, zone: tzinfo) -> bool:
    return _wall(step.began or 0, zone) < when.end and (not step.ended or _wall(step.ended, zone) >= when.start)


async def answer(app: App, space_id: int, steps: Steps, text: str, zone: tzinfo, today: date | None) -> Answer:
    """Call it outside any transaction."""
    when = _period(text, today or datetime.fromtimestamp(time.time(), zone).date())
    undated = " ".join(text.lower().split()).replace(when.words, " ") if when else text
    question = read(" ".join(_ASKING.sub(" ", undated).split()))
    question = replace(question, terms=(terms := [each for each in question.terms if each not in STOP_WORDS]))
    days = None
    if when:
        days = datetime.fromtimestamp(when.start, UTC).date(), datetime.fromtimestamp(when.end - 1, UTC).date()
    if terms:
        found = await _about(app, space_id, steps, question, terms)
        during = [each for each in found if not when or _held_during(each, when, zone)]
        return Answer(during or found, days, bool(during), question.caveat)
    dated = [each for each in steps.values() if each.began]
    if not when:
        return Answer([each for each in reversed(dated) if each.decisive], oldest_first=False)
    if inside := [each for each in dated if not _distance(each, when, zone)]:
        return Answer(sorted(inside, key=lambda each: not each.decisive), days, oldest_first=False)
    near = sorted([each for each in dated if each.decisive] or dated, key=lambda each: _distance(each, when, zone))
    return Answer(sorted(near[:NEAREST], key=lambda each: each.order), days, close=False)
