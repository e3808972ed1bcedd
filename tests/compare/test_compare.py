from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills.memory.compare import Comparer, Fit, index
from skills.memory.compare.judge import may_meet, topics_meet
from skills.memory.compare.pairs import Verdict
from store.records import Kind
from tests.compare.measure import figures, judge, load, memory, verdict
from tests.support.household import networks
from tests.support.shared import shared

HERE = Path(__file__).parent
PAIRS = [pair for path in sorted(HERE.glob("*.txt")) for pair in load(path)[0]]


class Insists:
    """A network that gives one verdict on every pair."""

    def __init__(self, verdict):
        self.scores = 20 * np.eye(len(Verdict), dtype=np.float32)[[verdict]]
        self.spell = networks().english.spell
        self.asked = 0

    def run(self, network, rows):
        self.asked += len(rows)
        return [self.scores for _ in rows]


def fits(arriving, *known, encoder=None):
    comparer = Comparer(encoder or networks().english, ((each, None) for each in known))
    comparer.prepare([(arriving, None)])
    return {each.id: each.fit for each in comparer.relate(arriving)}


def judged(old, new):
    found = {verdict(old, new, newest_first) for newest_first in (False, True)}
    assert len(found) == 1, "the order of arrival changed the verdict"
    return found.pop()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("My mobile number is 07700 900123.", "My new mobile number is 07700 900456."),
        ("I live in Leeds", "we moved to York"),
        ("The user lives in Leeds.", "I have moved to York."),
        ("My plan costs $299 a year for teams of any size", "My plan costs $599 a year for teams of any size"),
        ("I eat meat", "I don't eat meat"),
        ("My wife is called Anna", "My wife is called Berta"),
        ("My daughter Mia is 7", "My daughter Mia is 8"),
        ("I code in Vim", "I've switched my editor to Zed"),
        ("I use Vim", "I've switched to Zed"),
        ("My dog Rufus is a beagle", "Rufus died in May"),
        ("My partner Hamish works as a shearer", "Hamish gave up shearing and is now an apprentice electrician"),
        ("My manager is rohit", "I report to meenakshi now"),
        ("I plan to retire at 62", "I changed my mind on retiring early, I'm going to work until 67"),
        ("I have two sons", "I have one son"),
        ("I swim three times a week", "I swim once a week"),
        ("My personal machine is an old HP", "My own laptop is a Framework 13 now"),
        ("I write my notes on paper", "No more paper, my notes are in an app"),
    ],
)
def test_conflicts(old, new):
    assert judged(old, new) == "flagged"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I've been vegetarian for years", "I've given up on growing cauliflowers"),
        ("Use metric units", "Use bullet points"),
        ("Always give me measurements in metric", "From now on answer me in bullet points"),
        ("My daughter Mia is 7", "My daughter Ava is 4"),
        ("My son Leo plays chess", "My son Max plays chess"),
        ("my son is 7", "my daughter is 7"),
        ("I have a son called Leo", "I have a son called Max"),
        ("I live in Leeds", "My sister lives in York"),
        ("I live in Leeds", "I used to live in York"),
        ("I live in Leeds", "I am thinking of moving to York"),
        ("I live in Leeds", "I work in Leeds"),
        ("i am allergic to peanuts", "i am allergic to walnuts"),
        ("I live in Ireland", "I go to Ireland a lot, my dad's there"),
        ("I'm a full time carer for my wife", "My wife is a veterinarian"),
        ("I'm planning a trip to Seattle", "I'm planning a 4-day trip to New York City"),
        ("I'm a marketing specialist", "I sold out of jam by 11 am at the farmers' market"),
        ("I'm a marketing specialist", "I've been with my company for five years now"),
        ("I visited Austria", "I visited Australia"),
        ("Our beagle Roscoe is eleven", "My mother is 88"),
        ("My mortgage is with Nationwide", "My savings are with Nationwide"),
        ("I'm building a budgeting app", "The budgeting app has 200 users"),
        ("I keep bees", "I keep chickens now too"),
        ("My laptop is a ThinkPad", "My work laptop is locked down Windows 11"),
        ("I bake bread on Fridays", "I bake cakes on Sundays"),
        ("I'm an analyst at Deloitte", "I'm still volunteering as a maths teacher"),
        ("I'm a service tech at Buckeye", "I've rooted for the Browns my whole life and I'm not stopping now"),
        ("I've got an upright piano", "Zosia packed in violin and plays drums instead, pray for me"),
        ("I'm lactose intolerant since forever", "Beef is a no for me, always has been"),
        ("I'll only ever store money as integer minor units from now", "I keep a dollar account with Zenith"),
        (
            "I've been posting a weekly update on Instagram about the bakery",
            "I've been paying for adverts on Instagram, mainly to bring people to the website and grow the brand",
        ),
        (
            "I've been trying to eat less junk food and cook healthier dinners at home during the week",
            "I've been trying to switch to greener cleaning products and cut the plastic in our bathroom",
        ),
    ],
)
def test_facts_that_stand_together(old, new):
    assert judged(old, new) == "apart"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Take my pills before breakfast", "Take my pills after breakfast"),
        ("I prefer tea to coffee", "I prefer coffee to tea"),
        ("I don't drink coffee", "I take my coffee black no sugar"),
        ("I splurged on a designer handbag from Gucci", "I recently bought a designer handbag at an outlet"),
        ("I want a dog", "I have a dog"),
        ("My husband and I have been married for ten years", "I'm going through a divorce"),
        ("I'm a junior engineer", "I'm a senior engineer"),
        *(
            ("I have a kayak", new)
            for new in ("I flogged my kayak", "my kayak sank and is gone", "I scuttled the kayak")
        ),
    ],
)
def test_look_alikes_do_not_merge(old, new):
    assert judged(old, new) != "merged"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The user lives in Leeds.", "I live in Leeds"),
        ("I have two cats", "ive got 2 cats"),
        ("我住在北京。", "我住在北京"),
        ("I've been learning polish for a couple of years", "I'm still plugging away at my polish lessons"),
        ("I've played the oboe since I was 9", "I'm an oboe player"),
        ("I'm a night owl", "I do my best work late at night"),
        ("I come from Valdivia in the south of Chile", "I am Chilean, born in Valdivia"),
        ("I use a CPAP for sleep apnea", "I can't sleep without my CPAP machine"),
        ("I'm terrified of dogs", "dogs really scare me"),
        ("Stop using emojis in your replies", "No emojis in your replies, ever"),
    ],
)
def test_repeats(old, new):
    assert judged(old, new) == "merged"


ADDITIONS = [
    ("I am allergic to peanuts.", "I am allergic to peanuts and penicillin."),
    ("I am allergic to peanuts.", "I am allergic to penicillin, peanuts and cats."),
    ("I speak French.", "I speak French and Arabic."),
    ("I have asthma.", "I have severe asthma."),
    ("I have a dog.", "I have a dog called Biscuit."),
    ("I take metformin.", "I take 500 mg of metformin."),
    ("I work as a nurse.", "I work as a nurse at St James's."),
    ("I don't eat pork.", "I don't eat pork or shellfish."),
    ("I play the piano.", "I play the piano and the cello."),
    ("I drive a Golf.", "I drive a 2019 Golf."),
]


@pytest.mark.parametrize(("part", "fuller"), ADDITIONS)
def test_the_fuller_fact_is_known_from_either_side(part, fuller):
    assert fits(memory(fuller), memory(part, 1)) == {1: Fit.FULLER}
    assert fits(memory(part), memory(fuller, 1)) == {1: Fit.PART}


@pytest.mark.parametrize("insisted", [Verdict.SAME, Verdict.EARLIER_FULLER, Verdict.LATER_FULLER])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I am allergic to peanuts and latex", "I am allergic to peanuts and penicillin"),
        ("i have allergies to eggs, soy", "i am allergic to milk, soy"),
        ("I'm allergic to penicillin", "I have a latex allergy"),
        ("I take 5 mg a day", "My dose is 10 mg a day"),
        ("My home is in Leeds", "I live in York"),
        ("i live in leeds", "i live in york"),
        ("I eat meat", "I don't eat meat"),
        ("i have gout", "i wear glasses, minus 4 in both eyes"),
        ("My brother still lives in Cork", "My sister is living in Cork"),
        ("Ich wohne in Bremen", "Ich wohne jetzt in Bremen"),
        ("Vivo en Sevilla.", "Ya no vivo en Sevilla."),
        ("Mijn zus is huisarts", "Mijn zus is een huisarts"),
        ("我住在北京", "我现在住在北京"),
        ("I like tea " + "a lot " * 40, "I like tea " + "a lot " * 40 + "on no day"),
    ],
)
def test_no_verdict_merges_these(one, other, insisted):
    assert fits(memory(one), memory(other, 1), encoder=Insists(insisted)) == {}


@pytest.mark.parametrize("insisted", list(Verdict))
def test_no_verdict_swallows_an_addition_or_parts_identical_words(insisted):
    for part, fuller in ADDITIONS:
        assert not any(
            fit.adds_nothing for fit in fits(memory(fuller), memory(part, 1), encoder=Insists(insisted)).values()
        )
        assert Fit.FULLER not in fits(memory(part), memory(fuller, 1), encoder=Insists(insisted)).values()
        assert fits(memory(f" {part.upper()} "), memory(part, 1), encoder=Insists(insisted)) == {1: Fit.IDENTICAL}


def test_only_the_same_someone_and_a_close_topic_meet():
    def about(subject, topic="job", text="x"):
        return memory(text, subject=subject, topic=topic)

    assert may_meet(about("child"), about("child:Wilf")) and may_meet(about(None), about("partner"))
    assert not may_meet(about("child:Ada"), about("child:Wilf")) and not may_meet(about("self"), about("partner"))
    assert may_meet(about("pet:Rufus"), about("self", text="We lost Rufus"))
    assert topics_meet("diet", "allergy") and topics_meet(None, "job") and not topics_meet("diet", "vehicle")
    vegetarian, always = memory("I've been vegetarian for years", 1, topic="diet"), Insists(Verdict.CHANGED)
    assert fits(about("self", "hobby", "I've given up on growing cauliflowers"), vegetarian, encoder=always) == {}
    assert not always.asked


def test_projects_appointments_kinds_and_one_breath_keep_claims_apart():
    changed, same = Insists(Verdict.CHANGED), Insists(Verdict.SAME)
    tabs = memory("Use tabs", 1, project="shop")
    assert fits(memory("Use spaces", project="shop"), tabs, encoder=changed) == {1: Fit.CONFLICT}
    assert fits(memory("Use spaces", project="blog"), tabs, encoder=changed) == {}
    exam = memory("My exam is on Monday", 1, expires_at=1e9)
    assert fits(memory("I have my exam on Monday", expires_at=2e9), exam, encoder=same) == {}
    assert fits(memory("My exam is on 9 May", expires_at=2e9), memory("My exam is on 3 May", 1, expires_at=1e9)) == {}
    rule = memory("Always mention that I love jazz")
    rule.kind = Kind.INSTRUCTION
    assert fits(rule, memory("I love jazz", 1), encoder=same) == {}
    said = {"evidence": [SimpleNamespace(message_id=7)]}
    assert fits(memory("I live in York", **said), memory("I live in Leeds", 1, **said), encoder=changed) == {}


def test_a_shared_prefix_makes_no_conflicts():
    rest = (
        "has a dog|likes jazz|works in finance|is left-handed|plays chess|uses Vim|speaks Dutch|runs daily|has asthma"
    )
    known = [memory(f"The user {each}.", number) for number, each in enumerate(rest.split("|"), 1)]
    assert not any(fits(each, *known[:at]) for at, each in enumerate(known))


def test_work_does_not_grow_with_the_store_and_old_memories_are_still_found():
    filler = [memory(f"I live with hen number{n} in my garden", n) for n in range(3, 3000)]
    known = memory("I live in Leeds", 1), memory("My garden has 2 ponds", 2), *filler
    assert fits(memory("I live in York"), *known)[1] == Fit.CONFLICT
    assert fits(memory("my garden has two ponds"), *known)[2] == Fit.IDENTICAL
    fits(memory("I live with a hen"), *known, encoder=(counting := Insists(Verdict.APART)))
    assert counting.asked == index.NEAREST


def test_the_network_is_not_asked_where_no_answer_could_count():
    german = memory("Ich wohne seit Jahren in Bremen", 1)
    fits(memory("Meine Schwester arbeitet in Bremen"), german, encoder=(counting := Insists(Verdict.CHANGED)))
    assert not counting.asked


def test_what_was_prepared_but_never_stored_is_not_found():
    comparer, york = Comparer(Insists(Verdict.CHANGED)), memory("I live in York")
    comparer.prepare([(memory("I live in Leeds"), None), (york, None)])
    assert comparer.relate(york) == []


WORDS = sorted({word for _, old, new in PAIRS[::5] for word in f"{old} {new}".split()})
sentences = st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=10).map(" ".join)


@given(sentences, sentences)
def test_any_text_can_be_compared_and_is_its_own_repeat(one, other):
    assert fits(memory(other), memory(one, 1), encoder=Insists(Verdict.SAME)).keys() <= {1}
    assert fits(memory(f" {one} "), memory(one, 1)) == {1: Fit.IDENTICAL}


@given(st.sampled_from(PAIRS), st.integers(3000, 3999), st.integers(4000, 4999))
def test_another_number_never_merges(pair, one, other):
    assert fits(memory(f"{pair[1]} {one}"), memory(f"{pair[1]} {other}", 1), encoder=Insists(Verdict.SAME)) == {}


def test_the_labelled_pairs():
    found = figures(judge(PAIRS))
    assert found["wrong_merges"] == 0 and found["false_conflicts"] <= 5
    assert found["changes_flagged"] >= 70 and found["repeats_merged"] >= 80


def test_whole_lives():
    paths = [*sorted((HERE.parent / "benchmarks" / "histories").glob("*.txt")), shared("data/labelled/life.json")]
    found = figures([row for path in paths for row in judge(*load(path))])
    assert found["wrong_merges"] == 0 and found["false_conflicts"] <= 5
    assert found["changes_flagged"] >= 75 and found["repeats_merged"] >= 50
