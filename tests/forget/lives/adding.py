"""The steps that bring words in, or copy them elsewhere. One that does not apply just now returns False."""

import shutil
from copy import deepcopy
from pathlib import Path

from store.records import Status
from tests.forget.lives.model import BOARD, NOTES
from tests.forget.lives.stand_ins import distil
from tests.support.chatgpt import write_export


async def first_import(life):
    await _import(life, [life.vendor.begin() for _ in range(life.chance.randint(1, 2))])


def _may_import_again(life):
    return bool(life.vendor.talks) and not life.merged


async def later_import(life):
    return _may_import_again(life) and await _import(life, [life.vendor.go_on()])


async def branch(life):
    return _may_import_again(life) and await _import(life, [life.vendor.branch()])


async def same_import(life):
    talks = life.vendor.talks
    return _may_import_again(life) and await _import(life, life.chance.sample(talks, min(3, len(talks))))


async def _import(life, talks):
    path = write_export(life.home.scratch / "export.zip", *map(life.vendor.exported, talks))
    task = (await life.do("import --yes --no-distil", path)).task
    for talk in talks:
        life.log.append(f"  task {task}, {talk.key}: {' '.join(talk.words)}")
        life.space.take_in(talk.key, talk.words, task)
    await distil(await life.member.context(), life.chance)


def _new_word(life, place):
    life.space.lines.add((place, word := life.vendor.word()))
    return life.vendor.spelt[word]


async def remember(life):
    await life.do(f"remember I know {_new_word(life, NOTES)}")


async def task(life):
    await life.do(f"task add Ring {_new_word(life, BOARD)}")


async def comment(life):
    async with life.home.app.db.reading(life.ids[life.here]) as space_tx:
        number = life.pick([each.id for each in await space_tx.tasks.all() if not each.kind])
    if not number or life.merged:
        return False
    return await life.do(f"task comment {number} Ask {_new_word(life, BOARD)}.")


async def share(life):
    memory = life.pick([each.id for each in await life.member.memories(Status.ACTIVE)])
    return bool(memory) and await life.do(f"share-memory {memory}")


async def export(life):
    if not life.space.lines or life.merged:
        return False
    layout = life.chance.choice(["jsonl", "jsonl", "markdown"])
    reply = await life.member.do(f"export --format {layout}")
    if layout == "jsonl" and reply.files:
        saved = life.home.scratch / f"{len(life.log)}-{reply.files[0].name}"
        life.exports[life.here] = Path(shutil.copy(reply.files[0], saved)), deepcopy(life.space)
    return life.log.append(f"export {layout}")


async def own_export(life):
    if life.here not in life.exports or life.merged:
        return False
    path, then = life.exports.pop(life.here)
    number = (await life.do("import --yes --no-distil", path)).task
    life.space.take_in_export(then, number)
    return life.restored.add(number)
