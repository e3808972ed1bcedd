from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills.memory.compare import Comparer, Relation, index
from skills.memory.compare.claim import parse
from skills.memory.compare.training.examples import facts
from store.records import Kind
from tests.benchmarks.histories.to_json import read
from tests.compare.measure import figures, judge, load, memory, verdict
from tests.support.household import embedder
from tests.support.shared import shared

PAIRS = [pair for path in sorted(Path(__file__).parent.glob("*.txt")) for pair in load(path)]
either = pytest.mark.parametrize("embeds", [True, False], ids=["embedder", "words alone"])


def judged(old, new, embeds):
    vectors = embedder().embed([old, new]) if embeds else (None, None)
    found = {verdict(old, new, vectors, newest_first) for newest_first in (False, True)}
    assert len(found) == 1, "the order of arrival changed the verdict"
    return found.pop()


def holding(*memories):
    comparer = Comparer()
    for each in memories:
        comparer.add(each, None)
    return comparer


@either
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in Leeds", "we moved to York"),
        ("The user lives in Leeds.", "I have moved to York."),
        ("My plan costs $299 a year for teams of any size", "My plan costs $599 a year for teams of any size"),
        ("I eat meat", "I don't eat meat"),
        ("I prefer tea to coffee", "I prefer coffee to tea"),
        ("My wife is called Anna", "My wife is called Berta"),
        ("My daughter Mia is 7", "My daughter Mia is 8"),
        ("I use Vim", "I've switched to Zed"),
        ("My dog Rufus is a beagle", "Rufus died in May"),
        ("My partner Hamish works as a shearer", "Hamish gave up shearing and is now an apprentice electrician"),
        ("My manager is rohit", "I report to meenakshi now"),
        ("I plan to retire at 62", "I changed my mind on retiring early, I'm going to work until 67"),
        ("I have two sons", "I have one son"),
        ("I swim three times a week", "I swim once a week"),
        ("My personal machine is an old HP", "My own laptop is a Framework 13 now"),
        ("I write my notes on paper", "No more paper, my notes are in an app"),
        ("Ich wohne in Bremen", "Ich wohne in Kassel"),
    ],
)
def test_conflicts(old, new, embeds):
    assert judged(old, new, embeds) == "flagged"


@either
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("My daughter Mia is 7", "My daughter Ava is 4"),
        ("My son Leo plays chess", "My son Max plays chess"),
        ("my son is 7", "my daughter is 7"),
        ("I have a son called Leo", "I have a son called Max"),
        ("I live in Leeds", "My sister lives in York"),
        ("I live in Leeds", "I used to live in York"),
        ("I live in Leeds", "I am thinking of moving to York"),
        ("I live in Leeds", "I work in Leeds"),
        ("i am allergic to peanuts", "i am allergic to walnuts"),
        ("Take my pills before breakfast", "Take my pills after breakfast"),
        ("I live in Ireland", "I go to Ireland a lot, my dad's there"),
        ("I don't drink coffee", "I take my coffee black no sugar"),
        ("I'm a full time carer for my wife", "My wife is a veterinarian"),
        ("I splurged on a designer handbag from Gucci", "I recently bought a designer handbag at an outlet"),
        ("I'm planning a trip to Seattle", "I'm planning a 4-day trip to New York City"),
        ("I'm a marketing specialist", "I sold out of jam by 11 am at the farmers' market"),
        ("I'm a marketing specialist", "I've been with my company for five years now"),
        ("I want a dog", "I have a dog"),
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
    ],
)
def test_facts_that_stand_together(old, new, embeds):
    assert judged(old, new, embeds) == "apart"


@either
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The user lives in Leeds.", "I live in Leeds"),
        ("I have two cats", "ive got 2 cats"),
        ("我住在北京。", "我住在北京"),
    ],
)
def test_repeats(old, new, embeds):
    assert judged(old, new, embeds) == "merged"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I'm restoring a 1968 Chevelle in the garage", "I'm still chipping away at the '68 Chevelle restoration"),
        ("I've been learning polish for a couple of years", "I'm still plugging away at my polish lessons"),
        ("I've played the oboe since I was 9", "I'm an oboe player"),
        ("Stop using emojis in your replies", "No emojis in your replies, ever"),
    ],
)
def test_repeats_in_other_words(old, new):
    assert judged(old, new, embeds=True) == "merged"


@pytest.mark.parametrize(
    ("old", "new"),
    [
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
def test_long_sentences_on_one_subject_stand_together(old, new):
    assert judged(old, new, embeds=True) == "apart"


def test_a_change_hardly_ever_merges_with_a_wording_of_its_fact():
    """Many of these have no word of change."""
    pairs = [pair for fact in facts() for pair in fact.pairs() if pair[0] == "changed"][::3]
    merged = [row for row in judge(pairs, embedder()) if row[1] == "merged"]
    assert len(merged) <= 0.015 * len(pairs), merged


def test_the_embedder_recognises_a_job_in_any_words_but_only_the_one_it_was_trained_on():
    old, new = "I stack pallets at the depot", "I do the books for a joinery these days"
    first, second = embedder().embed([old, new])
    for name, conflicts in (("Xenova/all-MiniLM-L6-v2", [1]), ("another/model", [])):
        comparer = Comparer(name)
        comparer.add(memory(old, 1, said_at=1), first)
        assert comparer.relate(memory(new, said_at=2), second).conflicts == conflicts


@pytest.mark.parametrize(
    "new", ["I flogged my kayak", "my kayak sank and is gone", "I scuttled the kayak", "kayak's out"]
)
def test_a_change_in_unknown_words_is_no_repeat(new):
    assert judged("I have a kayak", new, embeds=True) != "merged"


@pytest.mark.parametrize(
    "text", ["I'm quite deaf", "I knit hats for babies", "My notes go in Bear", "I write the news"]
)
def test_a_word_is_not_taken_for_another_with_its_stem(text):
    claim = parse(text)
    assert not (claim.changed or claim.new or claim.refused)


def test_a_loose_repeat_does_not_merge_among_many_memories_on_its_subject():
    old, new = "I sail a dinghy every weekend", "Weekends are when I take the dinghy racing"
    first, second, nearby = embedder().embed([old, new, "The club keeps its boats on the lake"])
    comparer = Comparer()
    comparer.add(memory(old, 1, said_at=1), first)
    assert comparer.relate(memory(new, said_at=2), second).same == 1
    for number in range(2, 2000):
        comparer.add(memory(f"The club keeps boat {number} on the lake", number, said_at=1), (second + nearby) / 2)
    assert comparer.relate(memory(new, said_at=2), second).same is None
    assert comparer.relate(memory("Every weekend I sail a dinghy", said_at=2), second).same == 1


@either
def test_another_rank_is_no_repeat(embeds):
    assert judged("I'm a junior engineer", "I'm a senior engineer", embeds) != "merged"


def test_a_shared_prefix_makes_no_conflicts():
    rest = (
        "has a dog|likes jazz|works in finance|is left-handed|plays chess|uses Vim|speaks Dutch|runs daily|has asthma"
    )
    texts = [f"The user {each}." for each in rest.split("|")]
    comparer = Comparer()
    for number, (text, vector) in enumerate(zip(texts, embedder().embed(texts), strict=True), 1):
        assert comparer.relate(memory(text), vector) == Relation()
        comparer.add(memory(text, number), vector)


def test_projects_appointments_and_kinds_keep_claims_apart():
    comparer = holding(
        memory("Use tabs", 1, project="shop"),
        memory("My exam is on 3 May", 2, expires_at=1e9),
        memory("I love jazz", 3),
    )
    assert comparer.relate(memory("Use spaces", project="shop"), None).conflicts == [1]
    assert comparer.relate(memory("Use spaces", project="blog"), None) == Relation()
    assert comparer.relate(memory("My exam is on 9 May", expires_at=2e9), None) == Relation()
    rule = memory("Always mention jazz")
    rule.kind = Kind.INSTRUCTION
    assert comparer.relate(rule, None) == Relation()


def test_one_fact_told_twice_in_a_message_is_one_memory():
    said = {"said_at": 1e9, "evidence": [SimpleNamespace(message_id=7)]}
    comparer = holding(memory("I moved to Leeds last month", 1, **said))
    assert comparer.relate(memory("I live in Leeds now", **said), None) == Relation(1)
    for other in ("I live in York now", "My sister lives in Leeds", "I live in Leeds on a narrowboat"):
        assert comparer.relate(memory(other, **said), None) == Relation()


def test_a_removed_memory_is_not_found():
    comparer = holding(memory("I live in Leeds", 1), memory("I live in Leeds", 1))
    comparer.remove(1)
    comparer.remove(1)
    assert (
        comparer.relate(memory("I live in Leeds"), None)
        == comparer.relate(memory("I live in York"), None)
        == Relation()
    )


def test_work_does_not_grow_with_the_store_and_old_memories_are_still_found(monkeypatch):
    filler = (memory(f"I live with hen number{n} in my garden", n) for n in range(3, 3000))
    comparer = holding(memory("I live in Leeds", 1), memory("My garden has 2 ponds", 2), *filler)
    judged_pairs, conflict = [], index.conflict
    monkeypatch.setattr(index, "conflict", lambda *pair: judged_pairs.append(pair) or conflict(*pair))
    assert comparer.relate(memory("I live in York"), None).conflicts == [1]
    assert comparer.relate(memory("my garden has two ponds"), None).same == 2
    assert 0 < len(judged_pairs) < 100


WORDS = sorted({word for _, old, new in PAIRS[::5] for word in f"{old} {new}".split()})
sentences = st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=10).map(" ".join)


@given(sentences, sentences)
def test_any_text_can_be_compared_and_is_its_own_repeat(one, other):
    comparer = holding(memory(one, 1))
    assert comparer.relate(memory(other), None).same in (None, 1)
    assert comparer.relate(memory(f" {one} "), None) == Relation(1)


@given(st.sampled_from(PAIRS), st.integers(1, 999), st.integers(1000, 1800))
def test_another_number_never_merges(pair, one, other):
    vector = embedder().embed(["alike"])[0]
    assert verdict(f"{pair[1]} {one}", f"{pair[1]} {other}", (vector, vector)) != "merged"


@either
def test_the_labelled_pairs(embeds):
    found = figures(list(judge(PAIRS, embedder() if embeds else None)))
    assert found["wrong_merges"] == 0 and found["false_conflicts"] <= 5
    assert found["changes_flagged"] >= (85 if embeds else 65) and found["repeats_merged"] >= (65 if embeds else 40)


def test_the_pairs_of_a_whole_life():
    found = figures(list(judge(load(shared("data/labelled/life.json")), embedder())))
    assert found["wrong_merges"] == 0 and found["false_conflicts"] <= 10
    assert found["changes_flagged"] >= 60 and found["repeats_merged"] >= 40


@pytest.mark.parametrize("name", ["ahmedabad", "lagos", "nova-scotia", "ohio", "otago", "pune"])
def test_the_pairs_of_other_lives(name):
    pairs = read(Path(__file__).parents[1] / "benchmarks" / "histories" / f"{name}.txt")["pairs"]
    found = figures(list(judge([(pair["relation"], pair["old"], pair["new"]) for pair in pairs], embedder())))
    assert found["wrong_merges"] == 0 and found["false_conflicts"] <= 10
    assert found["changes_flagged"] >= 60 and found["repeats_merged"] >= 40


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I'm lactose intolerant since forever", "Beef is a no for me, always has been"),
        ("I'll only ever store money as integer minor units from now", "I keep a dollar account with Zenith"),
    ],
)
def test_being_in_one_field_makes_no_repeat(old, new):
    assert judged(old, new, True) == "apart"
