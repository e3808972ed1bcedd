"""The portrait of a list of memories. Their labels are given, so that no network is judged here."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills.distil.builtin.outputs import SUBJECTS, TOPICS
from skills.memory import portrait
from skills.memory.gate import DESTINATIONS
from skills.memory.portrait.rewordings import Rewording, is_faithful
from store.records import Author, Durability, Evidence, Kind, Memory
from tests.support.chatgpt import epoch

NOW = epoch("2026-06-01")


def memory(labels, words, date="2023-08-22", **fields):
    """`labels` is a topic, and then any of a kind, a subject and "passing"."""
    topic, *more = labels.split()
    kind = Kind(
        next((each for each in more if each in list(Kind)), "instruction" if topic == "answers" else "identity")
    )
    subject = next((each for each in more if each.partition(":")[0] in SUBJECTS), "self")
    fields = {"durability": Durability.PASSING if "passing" in more else Durability.LASTING} | fields
    return Memory(words, kind, DESTINATIONS[kind], 0.9, said_at=epoch(date), subject=subject, topic=topic, **fields)


def numbered(*memories):
    return [replace(each, id=number) for number, each in enumerate(memories, 1)]


def drawn(*memories, budget=None):
    return portrait.assemble(numbered(*memories), budget, now=NOW).text.splitlines()


def rows(table):
    return [[cell.strip() for cell in row.split("|")] for row in table.strip().splitlines()]


def quote(words, date, conversation=1):
    return Evidence(1, 0, 0, words, Author.PERSON, epoch(date), conversation, "c", "chatgpt", "", None)


WORDED = rows("""
    name | My name is Oona Tarn. | Name: Oona Tarn
    job | I’m a ferry pilot. | Work: ferry pilot
    hobby | I sing and play the cello. | Hobbies: sings and plays the cello
    vehicle | I sold the van and I take the bus. | Transport: sold the van and takes the bus
    diet | I haven't eaten meat or fish since I was 19. | Diet: hasn't eaten meat or fish since they were 19
    taste | I like it when Tom cooks and I wash up. | Tastes: likes it when Tom cooks and they wash up
    hobby | I want to sing and play the cello. | Hobbies: they want to sing and play the cello
    hobby | User often swims at the lido. | Hobbies: often swims at the lido
    job | The user is a ferry pilot | Work: ferry pilot
    language | User's mother tongue is Korean. | Languages: mother tongue is Korean
    job | User research fills my days. | Work: User research fills their days
    hobby | I spelunk. | Hobbies: they spelunk
    home | My wife and I live in Durban. | Home: the user and their wife live in Durban
    background | We are Quakers. | Background: they are Quakers
    health | Perfume sets off my migraines. | Health: Perfume sets off their migraines
    health | I have type I diabetes. | Health: “I have type I diabetes”
    job | I work in a gold mine in us-east-1. | Work: works in a gold mine in us-east-1
    language | My mother tongue is Korean. | Languages: mother tongue is Korean
    answers | From now on call me Mo. | Instructions: call them Mo
    answers | I want short answers. | Instructions: they want short answers
    answers | Never write "I hope" in my emails. | Instructions: never write "I hope" in their emails
    answers | When I name papers, check them for me. | Instructions: when the user names papers, check them for the user
    answers | Always tell me today's date. | Instructions: always tell them today's date
    home parent | My mum lives with us. | Mum: lives with the user
    language child | I speak Welsh to our son. | Languages: speaks Welsh to their son
    people colleague | My manager is called aoife. | Manager: Aoife
    pet pet:Kev | Our axolotl Kev eats worms. | Kev (axolotl): eats worms
    background | My dog food is imported. | Background: dog food is imported
    diet | Je ne me nourris pas de viande. | Diet: “Je ne me nourris pas de viande”
    pet | I miei gatti sono in casa. | Pets: “I miei gatti sono in casa”
    age child | 息子は6歳です。 | Children: “息子は6歳です” (as of 2023)
    age child:Wilf | My son Wilf is six. | Wilf (son): born about 2017
    age child | Our 18 month old son hates baths. | Son: born about 2022, hates baths
    age child | My kids are 4 and 7. | Kids: born about 2019 and 2016
    age | I'm forty-one, widowed. | Age: born about 1982, widowed
    age | I turn 55 in March. | Age: born in March 1969
    health | My shoe size is 9. | Health: shoe size is 9
    study | I started my MSc today. | Study: started their MSc on 22 Aug 2023
    home | We live in Pudsey now, a semi. | Home: Pudsey, a semi (as of 2023)
    skill | I've been coding since November. | Skills: has been coding since November 2022
    job | I've been a vet for ten years. | Work: has been a vet since about 2013
    health | I had a bypass two years ago. | Health: had a bypass around 2021
    diet | I quit coffee last month. | Diet: quit coffee in Jul 2023
    study child:Zosia | Zosia starts school in September. | Zosia: was due to start school in September 2023
    study child | My son is in grade 3. | Son: in grade 3 (as of 2023)
    age | My birthday is on 4 May. | Age: birthday is on 4 May
    job | Our tax year starts in April. | Work: tax year starts in April
    travel | We go to Wales in August every year. | Travel: goes to Wales in August every year
    taste | I read USA Today. | Tastes: reads USA Today
    job | I report to Dean Okafor now. | Work: reports to Dean Okafor (as of 2023)
    job | im a nurse and i dont drive | Work: nurse and doesn't drive
    device | The server runs Debian, where do I find the logs | Devices: the server runs Debian
    job | I'm a vet, which is hard, what I do is teeth | Work: vet, which is hard, what they do is teeth
    money | Can I pay that from my Monzo account | Money: “Can I pay that from my Monzo account”
    answers | Be brief, can you skip the intro | Instructions: be brief, can you skip the intro
    device | My kids got me a Pixel. | Devices: kids got them a Pixel
    study sibling | My brother is in 12th what do i send him | Brother: in 12th (as of 2023)
    skill | I know how to weld!! | Skills: knows how to weld
    home partner:Heather | Heather has moved to Halifax. | Heather: has moved to Halifax
    answers | And dont flatter me | Instructions: don't flatter them
    study child:Mia | My daughter Mia sits her exams in May. | Daughter: Mia
    study child | My son starts college this fall. | Son: was due to start college this fall (as of Aug 2023)
    job | I start at Acme on Monday. | Work: was due to start at Acme around 28 Aug 2023
    job | I started at Acme on Monday. | Work: started at Acme around 21 Aug 2023
    hobby | I swim on Monday and ski in winter. | Hobbies: swims on Monday and skis in winter
    age child | My son is nearly five. | Son: born about 2018
    hobby child:Mia | My daughter Mia (4) loves trains. | Mia (daughter): born about 2019, loves trains
    people | Of our two kids, Mia is 9. | Family and friends: of their two kids, Mia was born about 2014
    health | I've quit smoking and I'm on day 12. | Health: has quit smoking
    job | I'm a nurse, and I'm sitting exams in May. | Work: nurse, and is sitting exams in May 2024 (as of Aug 2023)
""")


@pytest.mark.parametrize(("labels", "words", "line"), WORDED)
def test_a_memory_is_worded_for_an_agent_and_its_dates_are_fixed(labels, words, line):
    assert drawn(memory(labels, words)) == [line]


@pytest.mark.parametrize(
    ("labels", "words", "until"),
    rows("""
    health | I'm on day 9 of the diet. | 2023-10-01
    project | I'm training for a race in March. | 2024-03-30
    event temporary | My exam is next month. | 2023-09-29
    event temporary | Meine Prüfung ist bald. | 2023-12-01
    job | I'm on leave until 3 March. | 2024-03-03
    job passing | I'm job hunting. | 2025-08-01
    """),
)
def test_what_is_over_drops_out_unless_it_is_pinned(labels, words, until):
    (each,) = numbered(memory(labels, words))
    assert portrait.assemble([each], now=epoch(until)).memories == [each]
    later = portrait.assemble([each], now=NOW)
    assert (later.text, later.over) == ("", [each])
    assert drawn(replace(each, pinned=True))


def test_words_of_time_are_dated_by_the_quote_that_has_them():
    quotes = [quote("doing my masters", "2023-01-05"), quote("started my msc today", "2024-01-08")]
    quotes.append(quote("my msc", "2025-10-22"))
    assert drawn(memory("study", "I started my MSc today.", evidence=quotes)) == [
        "Study: started their MSc on 8 Jan 2024"
    ]
    edited = memory("age child", "My son is nine.", evidence=[quote("my son is six", "2023-08-22")])
    assert drawn(edited) == ["Son: nine"]


def test_a_move_replaces_a_home_but_a_second_job_replaces_nothing():
    assert drawn(
        memory("home", "We live in Armley."),
        memory("home", "Our garden faces north."),
        memory("home", "We live in Pudsey now.", "2024-08-24"),
        memory("job", "I'm a nurse."),
        memory("job", "I'm a tutor at weekends now.", "2024-08-24"),
    ) == ["Home: Pudsey (as of 2024); garden faces north", "Work: tutor at weekends (as of 2024); nurse"]


@pytest.mark.parametrize(
    ("labels", "old", "new", "stays"),
    rows("""
    job | I'm an engineer at Kolopay | I've joined Freightly as a platform lead | no
    home child | My daughter lives in Hull | My daughter just relocated to York | no
    software | The server runs Ubuntu | The server is on Proxmox instead of Ubuntu | no
    answers | Answer in bullet points | Stop using bullet points | no
    job partner | My wife drives buses | My wife left the buses | no
    project | My thesis is on salt | It fell through so my thesis is now on mills | no
    people child | My son is shy | My son is now at school | yes
    hobby | I grow tomatoes | I've given up on growing cauliflowers | yes
    hobby | I climb | I've never quit climbing | yes
    health | I have arthritis in my knee | I hurt my left knee | yes
    diet | I don't drink coffee | I gave up coffee in 2020 | yes
    allergy | I'm allergic to peanuts | I stopped eating peanuts | yes
    """),
)
def test_a_fact_gives_way_to_a_later_one_that_says_it_has_ended(labels, old, new, stays):
    def told(*dates):
        life = numbered(*(memory(labels, words, date) for words, date in zip((old, new), dates, strict=True)))
        return life[0] not in portrait.assemble(life, now=NOW).over

    assert told("2023-01-01", "2024-01-01") == (stays == "yes")
    assert told("2024-01-01", "2023-01-01")


def test_a_plain_old_fact_keeps_its_place_before_newer_remarks_and_repeats():
    assert drawn(
        memory("health", "I'm dyslexic", "2020-01-01"),
        memory("health", "I get seasick", "2021-01-01"),
        memory("health", "My dyslexia tires me", "2026-01-01"),
        budget=45,
    ) == ["Health: dyslexic; gets seasick"]


def test_facts_about_one_person_are_gathered_but_never_on_a_guess():
    life = numbered(
        memory("age child:Wilf", "My son Wilf is six."),
        memory("hobby child", "My son plays chess."),
        memory("health child:Wilf", "Wilf has asthma."),
        memory("allergy child", "My youngest is allergic to peanuts."),
        memory("people partner:Tom", "My late husband Tom was Polish."),
        memory("job partner", "My husband drives buses."),
        memory("pet pet:Biscuit", "We've got a retired greyhound called Biscuit."),
        memory("health pet", "The dog can't have chicken."),
        memory("project project", "I'm writing Atlas in Go."),
        memory("software decision", "We use Postgres.", project="Atlas", ask_first=True),
    )
    assert {each.text: sorted(each.ids) for each in portrait.assemble(life, now=NOW).lines} == {
        "Wilf (son): born about 2017; has asthma; plays chess": [1, 2, 3],
        "Youngest child: allergic to peanuts": [4],
        "Tom (late husband): was Polish": [5],
        "Husband: drives buses": [6],
        "Biscuit (retired greyhound): can't have chicken": [7, 8],
        "Project Atlas: writing Atlas in Go; uses Postgres (ask first)": [9, 10],
    }
    assert "Son: plays chess" in drawn(*life[:2], memory("people child", "We have two sons."))


def test_a_line_leads_back_to_the_memory_that_named_its_person():
    life = numbered(
        memory("hobby child:Wilf", f"My son Wilf likes {'very ' * 20}old maps."),
        memory("allergy child", "My son can't have egg."),
    )
    (line,) = portrait.assemble(life, 40, now=NOW).lines
    assert (line.text, line.ids) == ("Wilf (son): can't have egg", (2, 1))


def test_what_must_never_be_got_wrong_comes_first_however_old():
    old = ("job|I'm a vet", "home|I live in Hull", "people partner|My wife is Ada", "diet|I'm vegan")
    old += ("allergy|I'm allergic to latex", "answers|Use metric", "name|I'm Oona", "contact|My number is 555 0100")
    crowd = [memory(topic, f"I like thing {n}", "2026-05-01") for topic in ("hobby", "device") for n in range(50)]
    life = numbered(*crowd, *(memory(*each.split("|"), "2015-01-01") for each in old))
    labels = ["Name", "Instructions", "Allergies", "Diet", "Wife", "Home", "Work"]
    assert [each.label for each in portrait.core(life, now=NOW).lines] == labels
    assert [each.label for each in portrait.assemble(life, 400, now=NOW).lines] == [*labels, "Devices", "Hobbies"]
    assert "555" in portrait.assemble(life, 400, now=NOW, first=[life[-1].id]).text


def test_the_rest_goes_by_how_often_and_how_lately_it_came_up():
    often = [quote("I knit", "2024-01-01", conversation) for conversation in range(4)]
    assert drawn(
        memory("hobby", "I ski", "2020-01-01"),
        memory("hobby", "I sew", "2024-01-01"),
        memory("hobby", "I knit", "2024-01-01", evidence=often),
    ) == ["Hobbies: knits; sews; skis"]


PIECES = (
    "I I'm we My my son Wilf is and , 's six 0 999 in on 31 February 0000 today last year ago for now “ \" § 猫 called"
)


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join),
            st.sampled_from(TOPICS),
            st.sampled_from([*SUBJECTS, "child:Wilf"]),
            st.sampled_from(Kind),
        ),
        max_size=6,
    ),
    st.integers(0, 200),
)
def test_any_memories_are_all_accounted_for_within_the_budget(given_memories, budget):
    life = numbered(*(memory(" ".join(labels), words) for words, *labels in given_memories))
    made = portrait.assemble(life, budget, now=NOW)
    assert len(made.text) <= budget and len(made.text.splitlines()) == len(made.lines)
    assert sorted(each.id for each in made.memories + made.left_out + made.over) == [each.id for each in life]


@pytest.mark.parametrize(
    ("clauses", "sentence", "faithful"),
    rows("""
    I'm allergic to latex; I'm allergic to penicillin | allergic to latex and penicillin | yes
    I use Zotero; I use Obsidian | uses Obsidian and Zotero | yes
    I'm allergic to latex; I'm allergic to penicillin | allergic to latex | no
    I'm allergic to latex; I'm allergic to penicillin | allergic to latex, nuts and penicillin | no
    I like tea; I love coffee | loves tea, likes coffee | no
    I sold a Fiat; I bought a Kia | sold, bought a Kia, a Fiat | no
    I don't eat pork; I eat fish | doesn't eat pork, fish | no
    I don't eat pork | eats pork | no
    I only drink tea | drinks tea | no
    I was a nurse | nurse | no
    I have 2 hives | has 3 hives | no
    I keep bees and hens | I keep bees, hens | no
    """),
)
def test_a_rewording_must_say_what_its_clauses_say(clauses, sentence, faithful):
    life = numbered(*(memory("taste", each) for each in clauses.split("; ")))
    assert is_faithful(sentence, portrait.ranked(life, now=NOW)) == (faithful == "yes")


def test_a_rewording_lapses_when_one_of_its_memories_is_changed_or_held_back():
    life = numbered(memory("software", "I use Zotero"), memory("software", "I use Vim"))
    reworded = [Rewording.of("uses Zotero and Vim", portrait.ranked(life))]
    (line,) = portrait.assemble(life, reworded=reworded).lines
    assert (line.text, line.ids) == ("Software: uses Zotero and Vim", (1, 2))
    for other in ([], [replace(life[1], text="I use Zed")]):
        assert "Vim" not in portrait.assemble([life[0], *other], reworded=reworded).text
