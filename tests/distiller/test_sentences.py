import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills.text.sentences import LONGEST, split


@pytest.mark.parametrize(
    "sentences",
    [
        ["I live in Leeds.", "Is it wet?", "Very!"],
        ["Dr. Okoye works at St. Anne's, e.g. on Mondays.", "She is kind."],
        ["We run Ubuntu 22.04 at example.org for £3.50 a month."],
        ["J. R. Hartley wrote it."],
        ["I moved to the U.S.", "My sister stayed."],
        ['She said "no."', "Then she left."],
        ["1. Boil the water.", "Wait…", "done"],
        ["i got the job!!", "what do i wear"],
    ],
)
def test_english(sentences):
    text = " ".join(sentences)
    assert [text[a:b] for a, b in split(text)] == sentences


@pytest.mark.parametrize(
    "sentences",
    [["我住在北京。", "你呢？", "太好了！"], ["「猫が好きです。」", "犬も好きです。"], ["It rained.", "I stayed in."]],
)
def test_no_space_is_needed(sentences):
    text = "".join(sentences)
    assert [text[a:b] for a, b in split(text)] == sentences


def test_a_line_break_ends_a_sentence_and_rules_are_not_sentences():
    text = "  first line\n\n-----\nsecond line \n"
    assert [text[a:b] for a, b in split(text)] == ["first line", "second line"]


@given(st.lists(st.sampled_from([*"ab I.!?\n,。 \"'", "Dr.", "word " * 90, "x" * 500, "猫"])).map("".join))
def test_spans_are_ordered_trimmed_bounded_and_lose_no_letter(text):
    spans = split(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(0 < b - a <= LONGEST and text[a:b] == text[a:b].strip() for a, b in spans)
    assert [c for a, b in spans for c in text[a:b] if c.isalpha()] == [c for c in text if c.isalpha()]


def test_it_loads_without_numpy():
    check = "import sys, skills.text.sentences; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
