"""One life from its seed: steps drawn by their weights, each followed by the checks."""

from collections import Counter

from tests.forget.lives import adding, erasing, moving, stand_ins
from tests.forget.lives.checks import check
from tests.forget.lives.life import Life
from tests.support.faults import catching

STEPS = {
    adding.first_import: 9,
    adding.later_import: 7,
    adding.branch: 5,
    adding.same_import: 5,
    adding.remember: 6,
    adding.task: 8,
    adding.comment: 6,
    adding.export: 4,
    adding.own_export: 4,
    adding.share: 7,
    moving.switch: 10,
    moving.merge: 3,
    moving.back_up: 2,
    moving.restore: 1,
    erasing.undo: 3,
    erasing.forget_memory: 5,
    erasing.forget_topic: 5,
    erasing.forget_chat: 4,
    erasing.forget_import: 2,
    erasing.erase: 0.3,
    erasing.kill: 2,
}


async def play(folder, seed, steps):
    """Returns how often each step was taken. A failure carries all that was done up to it."""
    life, done = Life(folder, seed), Counter()
    with stand_ins.in_place(), catching() as faults:
        try:
            await life.open()
            await life.join()
            while done.total() < steps:
                (step,) = life.chance.choices(list(STEPS), STEPS.values())
                if await step(life) is not False:
                    if faults:
                        raise faults[0]
                    await check(life, step.__name__)
                    done[step.__name__] += 1
        except Exception as error:
            error.add_note("\n".join(life.log))
            raise
        finally:
            await life.stack.aclose()
    return done
