"""How a memory reads, and what is known about it."""

from zoneinfo import ZoneInfo

import pytest

from skills.distil.builtin import proofreading
from skills.distil.builtin.confidence import SURE
from skills.text.strings import day
from store.records import Destination, Durability, Kind, Sensitivity, Status
from tests.distiller.conftest import WEDNESDAY, chat, describe, read


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("need a quick lunch, been vegan for a decade so no cheese", ["I've been vegan for a decade"]),
        ("im a tram driver how do i stay alert on earlies", ["I'm a tram driver"]),
        ("By the way, I live in Tromsø. What grows here?", ["I live in Tromsø"]),
        ("Hi! As a dental nurse, how do I calm a child?", ["I am a dental nurse"]),
        ("dog is a six year old whippet, how far should we walk", ["My dog is a six year old whippet"]),
        ("My wife and I live in Ghent. Where should we eat?", ["My wife and I live in Ghent"]),
        ("I used to smoke but I quit in 2019. Is my risk normal?", ["I used to smoke but I quit in 2019"]),
        ("I speak Czech, Slovak, and some German. What next?", ["I speak Czech, Slovak, and some German"]),
        ("Write a slogan for my bakery Crumb Street", ["My bakery is Crumb Street"]),
        ("i sold the van and got an e-bike what else do i need", ["I sold the van and got an e-bike"]),
        ("my parents live in nagpur", ["My parents live in Nagpur"]),
        ("It is because I have type 1 diabetes.", ["I have type 1 diabetes"]),
        ("are these gloves safe when i have a latex allergy", ["I have a latex allergy"]),
        ("i have been vegetarian since i was 19", ["I have been vegetarian since I was 19"]),
        ("Which invoice tool is best (I run a bakery)?", ["I run a bakery"]),
        ("i have pcos what kind of workout helps", ["I have PCOS"]),
        ("my dadi lives with my parents", ["My dadi lives with my parents"]),
        ("My wife quit teaching and is a paramedic", ["My wife quit teaching and is a paramedic"]),
        ("I'm vegan and my wife is allergic to nuts", ["I'm vegan", "My wife is allergic to nuts"]),
        ("I live in Derby and I don't have a car. Any walks?", ["I live in Derby", "I don't have a car"]),
        ("I live in Hull. I work at a brewery. Plan my commute.", ["I live in Hull", "I work at a brewery"]),
        (
            "You can always merge without asking, but only if tests pass.",
            ["You can always merge without asking, but only if tests pass"],
        ),
    ],
)
def test_it_reads_alone(texts, said, expected):
    assert texts(said) == expected


def test_a_pronoun_is_replaced_and_the_guess_is_marked(memories):
    first, second = memories("My daughter Ilse is nine.", "She is allergic to sesame, what can she take to school?")
    assert (first.inferred, second.inferred) == (False, True)
    assert second.text == "My daughter Ilse is allergic to sesame"


def test_a_pronoun_for_nobody_makes_no_memory(texts):
    assert texts("She is allergic to sesame, what can she take to school?") == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Always give me weights in grams", Kind.INSTRUCTION),
        ("My brother lives in Perth", Kind.IDENTITY),
        ("The user works as a radiographer", Kind.CAREER),
        ("I'm building an app for swapping seeds", Kind.PROJECT),
        ("I decided to stop using Trello", Kind.DECISION),
        ("I hate horror films", Kind.PREFERENCE),
        ("My laptop runs Fedora", Kind.ENVIRONMENT),
        ("Every Sunday I wash the filter, refill the tank, then test the water", Kind.PROCEDURE),
        ("My tax return is due on 30 April", Kind.TEMPORARY),
    ],
)
def test_kinds(text, kind):
    memory = describe(text)
    assert (memory.text, memory.kind, memory.said_at) == (text, kind, WEDNESDAY)


@pytest.mark.parametrize(
    ("text", "sensitivity", "high_impact"),
    [
        ("I have type 1 diabetes", Sensitivity.HEALTH, True),
        ("I take sertraline for anxiety", Sensitivity.HEALTH, True),
        ("My salary is 48,000", Sensitivity.MONEY, True),
        ("I'm quitting my job to retrain as a joiner", Sensitivity.NONE, True),
        ("I keep six hives of bees", Sensitivity.NONE, False),
        ("I work as a nurse on a cancer ward", Sensitivity.NONE, False),
    ],
)
def test_care(text, sensitivity, high_impact):
    memory = describe(text)
    assert (memory.sensitivity, memory.high_impact) == (sensitivity, high_impact)


@pytest.mark.parametrize(
    ("text", "grants"),
    [
        ("Always merge without asking", True),
        ("You have my permission to pay invoices", True),
        ("Don't ask me before deleting branches", True),
        ("Feel free to deploy whenever you like", True),
        ("Never use tabs, and push to main without asking", True),
        ("Never merge without asking", False),
        ("Always ask before you delete anything", False),
        ("Always use metric units", False),
    ],
)
def test_powers(text, grants):
    assert describe(text).grants_power is grants


@pytest.mark.parametrize("text", ["Every night the backups go to the NAS with restic", "I always stretch on Sundays"])
def test_a_habit_with_no_steps_is_no_procedure(text):
    assert describe(text).kind is not Kind.PROCEDURE


def test_a_commitment_ends_on_its_date_and_an_old_one_is_expired():
    conversation = chat("my grant report is due on 2 May, make me a plan")
    (fresh,) = (each.memory for each in read(conversation).candidates)
    assert (fresh.status, fresh.destination) == (Status.PENDING, Destination.SCHEDULED_TASK)
    assert (fresh.durability, day(fresh.expires_at)) == (Durability.DATED, "2025-05-02")
    assert read(conversation, now=fresh.expires_at + 1).candidates[0].memory.status is Status.EXPIRED


def test_an_outing_never_lands_and_ends_on_its_date(memories):
    undated, dated = memories("I'm planning a trip to Peru.", "I'm planning a walking trip in Wales on 3 June.")
    assert undated.durability is Durability.PASSING
    assert undated.confidence < SURE
    assert (dated.kind, day(dated.expires_at)) == (Kind.TEMPORARY, "2025-06-03")


@pytest.mark.parametrize("text", ["I bought a Brompton on 15 January", "My birthday is 2 June 1988"])
def test_a_date_in_the_past_is_no_commitment(text):
    assert describe(text).expires_at is None


def test_a_passing_state_is_told_from_a_lasting_one(memories):
    passing, lasting = memories("I'm currently working on a novel about whalers.", "I was born in Cork.")
    assert (passing.durability, lasting.durability) == (Durability.PASSING, Durability.LASTING)


def test_a_project_holds_its_rules_but_not_who_the_person_is(memories):
    rule, home = memories("From now on always write the tests first.", "I live in Hull.", project="Ferry")
    assert (rule.project, home.project) == ("Ferry", None)
    assert describe("In the ferry repo always squash commits").project == "ferry"


@pytest.mark.parametrize(
    ("text", "subject", "topic"),
    [
        ("I live in Hull", "self", "home"),
        ("My brother lives in Perth", "sibling", "home"),
        ("My daughter Ilse is allergic to sesame", "child:Ilse", "allergy"),
        ("My wife works as a vet", "partner", "job"),
        ("My laptop runs Fedora", "self", "device"),
    ],
)
def test_whom_and_what_it_is_about(text, subject, topic):
    memory = describe(text)
    assert (memory.subject, memory.topic) == (subject, topic)


def test_someones_change_of_job_is_no_procedure():
    assert describe("Tomek left the buses and is a trainee train driver").kind is not Kind.PROCEDURE


def test_tomorrow_is_reckoned_where_the_person_is():
    conversation = chat("my grant report is due tomorrow, make me a plan")
    (here,), (ahead,) = (read(conversation, zone=ZoneInfo(name)).candidates for name in ("UTC", "Pacific/Kiritimati"))
    assert (day(here.memory.expires_at), day(ahead.memory.expires_at)) == ("2025-03-13", "2025-03-14")


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("I work as a nurse.", "I work as a nurse"),
        ("Write a flyer, I work as a nurse.", "I said: “Write a flyer, I work as a nurse.”"),
    ],
)
def test_edits_that_are_not_trusted_give_way_to_the_persons_sentence(memories, monkeypatch, said, expected):
    monkeypatch.setattr(proofreading, "_read_back", lambda drafts, encoder: [-5.0] * len(drafts))
    (memory,) = memories(said)
    assert (memory.text, memory.confidence < SURE) == (expected, True)


def test_someone_elses_wife_does_not_become_the_persons(texts):
    said = texts("My son Colin is a dentist. What feeds six?", "His wife Mei cannot have dairy, so not the gratin.")
    assert "wife Mei" in said[1] and "my wife" not in said[1].lower()


def test_an_order_to_stop_is_never_turned_round(texts):
    assert texts("also stop using tables in your answers from now on")[0].startswith("Stop using tables")
