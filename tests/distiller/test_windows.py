"""What the networks are shown, and what the writer's edits can and cannot do, whatever the weights."""

import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from skills.distil.builtin import outputs as out
from skills.distil.builtin.confidence import fitted
from skills.distil.builtin.finding import statements
from skills.distil.builtin.proofreading import OTHER_DRAFTS
from skills.distil.builtin.windows import Turn, in_context, windows, words_of
from skills.distil.builtin.wording import Leaning, respell, word

MOST_PLACES = 320  # That the networks have.
PIECES = ["i", "My", "sister", "not", "don't", "42", "b2", ".", "?", "\n", "---", "猫", "x" * 90, "word " * 150]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join)
chats = st.lists(st.builds(Turn, texts, texts), min_size=1, max_size=6)


def spell(said):
    return [len(said)] * (1 + len(said) // 4)


def noise(view, width, seed):
    return 4 * np.random.default_rng(seed).standard_normal((len(view.pieces), width), np.float32)


@given(chats)
def test_every_word_is_judged_once_and_every_window_fits(turns):
    views = list(windows(turns, spell))
    said = [each for number, turn in enumerate(turns) for each in words_of(turn.text, number, spell)]
    assert [each for view in views for each, _ in view.judged()] == said
    assert all(len(view.pieces) == len(view.types) <= MOST_PLACES for view in views)


@given(chats, st.integers(0, 99))
def test_statements_are_quotable_and_never_overlap(turns, seed):
    views = list(windows(turns, spell))
    found = statements(views, [noise(view, out.FINDING.stop, seed) for view in views])
    for each, after in zip(found, [*found[1:], None], strict=False):
        assert 0 < each.end - each.start <= 400
        assert not after or (each.turn, each.end) <= (after.turn, after.start)
        assert len(in_context(turns, *each[:3], spell).pieces) <= MOST_PLACES


@given(st.integers(0, 9999))
def test_a_statement_ends_with_its_sentence_but_not_at_an_abbreviation(seed):
    text = "I see Dr. Okafor for gout. Write to her! 我住在上海。写一封信"
    (view,) = windows([Turn(text)], spell)
    output = noise(view, out.FINDING.stop, seed)
    assert not any(re.search("gout.+Write|her.+我|海.+写", text[a:b]) for _, a, b, _ in statements([view], [output]))
    output[:] = 5, 5, -5, -5  # Every word is in a fact, and none is its edge.
    assert text[slice(*statements([view], [output])[0][1:3])] == "I see Dr. Okafor for gout"


@given(st.integers(0, 9999))
def test_the_writer_makes_up_no_word_and_drops_no_number_or_denial(seed):
    turns = [Turn("about my beagle Roscoe"), Turn("he does not eat before 7 and never gets 2 treats", "Try kibble.")]
    view = in_context(turns, 1, 0, len(turns[1].text), spell)
    output = noise(view, out.PHRASE_INSTEAD.stop, seed)
    drafts = [word(view, output, fitted().phrases, leaning) for leaning in (Leaning(), *OTHER_DRAFTS)]

    def words(*sources):
        return set(re.findall(r"\w+", " ".join(sources).lower().replace("'", "")))

    known = words(*turns[0], *turns[1], *fitted().phrases, "an")
    for text in (respell(view, output), *(each.text for each in drafts if each.text)):
        assert {each for each in words(text) if each.removesuffix("s") not in known} <= known
        assert words(text) >= {"not", "never", "7", "2"}
