import pytest

from skills.core.errors import Refusal
from skills.memory.intake import rule
from skills.text.never import Never


@pytest.mark.parametrize(
    ("rules", "text", "kept"),
    [
        (["health"], "I live in Oslo. I was diagnosed with asthma. I like tea.", "I live in Oslo. I like tea."),
        (["Money"], "- My salary is fine\n- I make $85,000\n- I like tea", "- I like tea"),
        (["project falcon"], "Project-Falcon ships soon! Falcons fly.", "Falcons fly."),
        (["Ann"], "Ann's party was fun. Planning is not.", "Planning is not."),
        (["c++", "(x"], "I write C++. I write C.", "I write C."),
        (["工资"], "我的工资很低。我喜欢茶。", "我喜欢茶。"),
        (["health"], "I saw Dr. Okafor about my asthma. I like tea.", "I like tea."),
        (["health"], "I take 20mg. It is lisinopril. I had tonsillitis. I was born in April.", "I was born in April."),
        (["finance"], "I make 85k. I charge €90 per hour. I ran 10k.", "I ran 10k."),
        (["o'brien", "café"], "O’Brien called. The cafe\u0301 shut. I left.", "I left."),
        (["project falcon"], "ProjectFalcon ships. I left.", "I left."),
        (["acme - falcon"], "Acme Falcon ships. I left.", "I left."),
        (["project falcon"], "About project\nfalcon", ""),
    ],
)
def test_never_rules_drop_the_sentences_that_match(rules, text, kept):
    text, dropped = Never(rules).keep(text)
    assert text == kept
    assert dropped


def test_never_rules_leave_other_text_alone():
    text = "I took a taxi to investigate the hospitality trade."
    assert Never(["finance", "health"]).keep(text) == Never([]).keep(text) == (text, 0)
    with pytest.raises(Refusal, match="finance"):
        rule(" * ")


@pytest.mark.parametrize(
    ("figure", "meant"),
    [
        ("We have technical debt.", "We have technical debt, and I have a loan."),
        ("I invested a lot of time in it.", "I invested in it."),
        ("It is making 10,000 requests.", "She is making 90,000 there."),
        ("Add a health check endpoint at /health.", "I have a health check on Monday."),
        ("That hurts performance.", "My knee hurts."),
        ("Help me diagnose this bug.", "Help me diagnose this rash."),
        ("Trololol.", "Atenolol."),
    ],
)
def test_a_topic_leaves_figures_of_speech(figure, meant):
    never = Never(["finance", "health"])
    assert never.keep(f"{figure} {meant}") == (figure, 1)


def test_a_word_of_ones_own_counts_in_any_sense():
    assert Never(["finance", "debt"]).matches("We have technical debt.")
