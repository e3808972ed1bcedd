import pytest

from tests.forget.lives import Life


@pytest.mark.parametrize(("engine", "steps"), [("sqlite", 200), ("postgres", 50)], indirect=["engine"])
async def test_whatever_happens_all_and_only_the_forgotten_is_gone(tmp_path, engine, steps):
    done = await Life(tmp_path, seed=steps).run(steps)
    assert done["forget_memory"] and done["forget_chat"]
