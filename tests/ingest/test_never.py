import pytest

from skills.errors import Refusal
from skills.ingest.never import Never, rule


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
