import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from adapters.models import embedder as module
from adapters.models import runtime
from adapters.models.embedder import DEFAULT_MODEL, OnnxEmbedder
from skills.core.ports.embedder import NoEmbedder
from tests.support.household import embedder


def python(code, **env):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_rows_are_unit_vectors_in_the_order_asked():
    texts = [
        "My dog is a beagle",
        "",
        "tax " * 5000,
        "lone \ud800 surrogate",
        *(f"{'very ' * n}cold" for n in range(9)),
    ]
    together = embedder().embed(texts)
    assert together.shape == (len(texts), 384)
    assert np.allclose(np.linalg.norm(together, axis=1), 1, atol=1e-4)
    assert all(embedder().embed([text])[0] @ row > 0.98 for text, row in zip(texts, together, strict=True))
    assert embedder().embed([]).shape == (0, 384)


def test_like_meanings_are_close():
    dog, puppy, tax = embedder().embed(["I have a dog", "We own a puppy", "The tax return is due"])
    assert dog @ puppy > dog @ tax + 0.3


def test_a_folder_serves(tmp_path):
    for file in module._find(DEFAULT_MODEL):
        shutil.copy(file, tmp_path)
    assert OnnxEmbedder(str(tmp_path)).embed(["bees"])[0] @ embedder().embed(["bees"])[0] > 0.999


@pytest.mark.parametrize(
    ("files", "cause"),
    [(None, "no such folder"), ([], "lacks the model's files"), (["model.onnx", "tokenizer.json"], "model.onnx")],
)
def test_a_bad_folder_is_named_with_what_to_do(tmp_path, files, cause):
    folder = tmp_path / "model"
    if files is not None:
        folder.mkdir()
        for name in files:
            (folder / name).write_text("not a model")
    with pytest.raises(NoEmbedder, match=cause) as refusal:
        OnnxEmbedder(str(folder)).embed(["hello"])
    assert str(folder) in str(refusal.value)
    assert "set the embedding model to a folder" in str(refusal.value)


def test_offline_with_an_empty_cache_says_so(tmp_path):
    code = """
from adapters.models.embedder import NoEmbedder, OnnxEmbedder
try: OnnxEmbedder().embed(["hello"])
except NoEmbedder as error: print(error)"""
    assert "is not on this machine" in python(code, HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1")


def test_a_failure_is_remembered_for_a_while_and_then_tried_again(monkeypatch):
    find, failing = module._find, OnnxEmbedder()
    with monkeypatch.context() as offline:
        offline.setattr(module, "_find", lambda name: find("/no/such/folder"))
        with pytest.raises(NoEmbedder):
            failing.embed(["hello"])
    with pytest.raises(NoEmbedder):
        failing.embed(["hello"])
    monkeypatch.setattr(module, "RETRY_SECONDS", 0)
    assert failing.embed(["hello"]).shape == (1, 384)


def test_a_cached_model_is_not_asked_of_the_hub(monkeypatch):
    embedder().embed(["fills the cache"])
    monkeypatch.setattr(module, "_download", lambda name: pytest.fail("the hub was asked"))
    assert OnnxEmbedder().embed(["hello"]).shape == (1, 384)


def test_it_loads_on_demand_and_unloads_when_idle():
    idle = OnnxEmbedder(idle_seconds=0.05)
    assert not idle.loaded
    first = idle.embed(["hello"])
    deadline = time.monotonic() + 60
    while idle.loaded and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not idle.loaded
    assert np.array_equal(idle.embed(["hello"]), first)


def test_each_use_puts_off_the_unloading(monkeypatch):
    clock, timers = SimpleNamespace(now=0), []

    def timer(seconds, ring):
        timers.append((clock.now + seconds, ring))
        return SimpleNamespace(start=lambda: None, cancel=lambda: None)

    monkeypatch.setattr(runtime, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(runtime, "threading", SimpleNamespace(Lock=threading.Lock, Timer=timer))
    model, rung = runtime.Resident(object, 300), []
    for clock.now in (0, 100, 200):
        with model.in_use():
            pass
    for clock.now, ring in timers:
        ring()
        rung.append((clock.now, model.loaded))
    assert rung == [(300, True), (500, False)]


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="reads the resident size from /proc")
def test_unloading_hands_the_memory_back():
    embedder().embed(["fills the cache"])
    code = """
import onnxruntime, tokenizers
from adapters.models.embedder import OnnxEmbedder
resident = lambda: print(open("/proc/self/statm").read().split()[1])
embedder = OnnxEmbedder()
resident(); embedder.embed(["word " * n for n in range(20)]); resident(); embedder.close(); resident()"""
    before, loaded, after = map(int, python(code).split())
    assert after - before < (loaded - before) / 2


def test_a_query_does_not_wait_for_a_big_job(monkeypatch):
    shared, held, release = OnnxEmbedder(), threading.Event(), threading.Event()
    shared.embed(["load"])
    states = module._Exported.states

    def stalling(model, rows):
        if len(rows[0]) > 10:
            held.set()
            release.wait(120)
        return states(model, rows)

    monkeypatch.setattr(module._Exported, "states", stalling)
    job = threading.Thread(target=shared.embed, args=(["word " * n for n in range(12, 22)],))
    job.start()
    try:
        assert held.wait(120)
        assert shared.embed(["quick"]).shape == (1, 384)
        shared.close()
        assert job.is_alive()
        assert shared.loaded
    finally:
        release.set()
        job.join()
