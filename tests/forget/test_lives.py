import pytest

from tests.forget.lives.playing import play


@pytest.mark.parametrize(("engine", "steps"), [("sqlite", 200), ("postgres", 50)], indirect=["engine"])
async def test_whatever_happens_all_and_only_the_forgotten_is_gone(tmp_path, engine, steps):
    done = await play(tmp_path, seed=steps, steps=steps)
    assert done["forget_memory"] and done["forget_chat"]
