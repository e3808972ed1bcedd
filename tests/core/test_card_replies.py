import pytest

from skills.review import card_replies

REPLIES = {
    "approve": "yep looks right | that's accurate | fine, keep that one | Correct! 👍 | yeah sure | all correct | "
    "that's totally right | good enough | yes that's true | keep it please | sounds fine | ok sounds good | "
    "absolutely right | yes, save it | looks ok | that one's good | true, yes | perfectly fine | yeah keep | right on",
    "reject": "that's just wrong | nope not true | please delete that | no, not me | this is false | totally wrong | "
    "get rid of this | not true at all | don't keep that one | no longer the case | that's outdated | remove this | "
    "nah, drop that | I never told you that | no that's not correct | not relevant | looks bad | ditch it | "
    "do not store this | that isn't me",
    "rewording": "I live in Aberdeen with my partner | Works as a beekeeper | Draws maps for a living | "
    "My son is called Wilf | Prefers window seats on trains | I have two rabbits | Agents may pay the gas bill | "
    "Uses Fedora at home | Is allergic to latex | Always reply in Dutch | I'm training to be a midwife | "
    "Plays the oboe in an orchestra | Moved to Tallinn in 2024 | My bike is a Brompton | Doesn't eat mushrooms | "
    "Keep emails short and polite | i teach maths at a college | Owns a flat in Split | Sells marmalade | "
    "We adopted a lurcher called Fig",
    "unclear": "where does this come from | thanks so much | hmm not sure | I don't get it | it's four actually | "
    "the year is wrong | yes but only in summer | make this more specific | what is this about | haha nice | "
    "partly correct | Bristol | change the name to Anna | I can't recall | good evening | who said that | "
    "she's ten | right, except it's a van | can you explain | oh wow",
}


@pytest.fixture
async def read(home):
    return {
        meant: [await home.bot.host.read_reply(text) for text in texts.split(" | ")] for meant, texts in REPLIES.items()
    }


def test_none_of_these_replies_is_among_the_examples():
    taught = {text.lower() for text, _ in card_replies.examples()}
    assert taught.isdisjoint(" | ".join(REPLIES.values()).lower().split(" | "))


async def test_replies_to_a_card_are_understood_or_asked_about(read):
    understood = sum(read[meant].count(meant) for meant in ("approve", "reject", "rewording"))
    mistaken = sum(verdict not in (meant, "unclear") for meant, verdicts in read.items() for verdict in verdicts)
    print(f"{understood} of 60 understood, {mistaken} of 80 mistaken")
    assert understood >= 51 and mistaken <= 2
    assert "rewording" not in read["approve"] + read["reject"]
