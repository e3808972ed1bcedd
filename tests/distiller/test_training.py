"""The training examples. Training itself needs PyTorch, and is no part of the tests."""

import random

import pytest

from skills.distil.builtin import outputs as out
from skills.distil.builtin.training import corpus, framing
from store.records import Kind


def test_every_file_says_who_wrote_it():
    for path in corpus.EXAMPLES.rglob("*.txt"):
        assert "model-written and model-labelled" in path.read_text(encoding="utf-8")[:200].lower(), path.name


def test_every_label_is_one_that_the_networks_have():
    facts = [mark for chat in corpus.invented() for mark in chat.marks if not mark.doubtful]
    assert len(facts) > 10_000
    assert {mark.labels[0] for mark in facts} == set(out.KINDS) == set(Kind)
    assert {mark.labels[1] for mark in facts} == set(out.TOPICS)
    assert {mark.labels[2].partition(":")[0] for mark in facts} == set(out.SUBJECTS)
    assert {flag for mark in facts for flag in mark.labels[3:]} == set(out.FLAGS)


def test_a_conversation_is_read_with_its_replies_and_marks():
    (chat,) = corpus.parse(
        ["lunch ideas", "> Any allergies?", "+ just ⟦identity allergy self|nuts|I avoid nuts.⟧ thanks"]
    )
    assert chat.turns == [("lunch ideas", ""), ("just nuts thanks", "Any allergies?")]
    assert chat.marks == [corpus.Mark(1, 5, 9, ["identity", "allergy", "self"], "I avoid nuts.")]


def test_an_unclosed_mark_is_refused():
    with pytest.raises(ValueError, match="I knit"):
        corpus.parse(["⟦identity hobby self|I knit"])


def test_a_frame_marks_the_fact_only_where_it_is_meant():
    known = corpus.parse(["⟦identity home self|I live in Ayr now|=⟧"])
    chats = {chat.turns[0].text: chat for chat in framing.framed(known, random.Random(0))}
    meant, translated = chats["FYI I live in Ayr now"], chats["I live in Ayr now in french"]
    assert (meant.marks, meant.lures) == (
        [corpus.Mark(0, 4, 21, ["identity", "home", "self"], "I live in Ayr now")],
        [],
    )
    assert (translated.marks, translated.lures) == ([], [corpus.Mark(0, 0, 17, ["drop"])])
