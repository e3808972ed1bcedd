from pathlib import Path

import numpy as np
import pytest

from skills.distil.builtin import calibration, features, head, passages
from skills.distil.builtin.training import calibrate, marked, train
from tests.benchmarks.histories import to_json
from tests.support.household import embedder


def test_every_file_parses_and_says_who_wrote_it():
    turns = 0
    for path in marked.DATA.glob("*.txt"):
        assert "model-written and model-labelled" in path.read_text(encoding="utf-8")[:200].lower(), path.name
        turns += sum(map(len, marked.conversations(path)))
    assert turns > 15_000


@pytest.mark.parametrize("line", ["⟦hobby|I knit⟧", "⟦identity,loud|I knit⟧", "⟦identity|I knit"])
def test_a_bad_mark_is_refused(line):
    with pytest.raises(ValueError, match="I knit"):
        marked.parse(line)


def test_the_script_makes_a_head_that_tells_a_fact_from_a_request(tmp_path, monkeypatch):
    monkeypatch.setattr(train, "DATA", tmp_path)
    (tmp_path / "few.txt").write_bytes((marked.DATA / "c-everyday.txt").read_bytes())
    weights = train.fit(train.table(embedder()))
    cues = weights.pop("cues").tobytes().decode().split("\n")
    small = head.Head({name: each.astype(np.float32) for name, each in weights.items()}, cues)
    said = list(passages.turns(["i live in hull, where should we eat"]))
    verdicts = small.judge(small.look_up(features.cues(said)), None)
    assert verdicts.lasting[0] > 0 > verdicts.lasting[1]
    assert verdicts.overall[0] > verdicts.overall[1]


def test_a_calibration_gives_chances_that_add_up_and_keeps_no_word_of_its_history():
    history = to_json.read(Path(to_json.__file__).with_name("ohio.txt"))["conversations"]
    rows = list(calibrate.rows(history, 1, None))
    weights = calibrate.fit(rows)
    expected = sum(row.weight * calibration.chance(row.signals, weights) for row in rows)
    assert expected == pytest.approx(sum(row.weight * row.kept for row in rows), rel=0.02)
    assert not [name for name in weights if "silverado" in name]
    # It fails when a signal is added or renamed and the calibration is not fitted again.
    assert {name for name in weights if name[0].isalpha()} <= calibration.shipped("words").keys()


def test_the_shipped_head_knows_the_cues_that_the_code_makes():
    """It fails when a pattern, frame or trait is added or renamed and the head is not trained again."""
    found = [each for path in sorted(marked.DATA.glob("*.txt"))[::20] for each in marked.conversations(path)]
    said = [turn for each in found for turn in passages.turns(example.text for example in each)]
    names, counts = np.unique(
        [cue for each in features.cues(said) for cue in set(each) if cue[0] in "!#@"], return_counts=True
    )
    common = names[counts >= 3].tolist()
    assert len(common) > 100
    assert [
        cue for cue, rows in zip(common, head.shipped().look_up([cue] for cue in common), strict=True) if not rows
    ] == []
