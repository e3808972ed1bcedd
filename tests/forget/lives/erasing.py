"""The steps that take words away. One that does not apply just now returns False."""

from store.records import Status
from tests.forget.lives.model import Space
from tests.forget.lives.vendor import WORD


async def _forget(life, what, change, *, everywhere=True):
    """`change` does to the model of a space what the command should do to the space."""
    bar = life.chance.random() > 0.15
    everywhere = everywhere and life.here[0] == "ann" and life.chance.random() < 0.2
    line = f"forget {what}{'' if bar else ' --may-return'}{' --all-spaces' if everywhere else ''}"
    for place in [each for each in life.places if each[0] == "ann"] if everywhere else [life.here]:
        for side in life.sides(place):
            change(side, bar)
    if life.dying or life.chance.random() < 0.8:
        report = await life.do(f"{line} --yes")
    else:
        report = await life.member.press(await life.do(line), "Forget")
    assert not report or report.data["confirmed"], report


async def forget_memory(life):
    memories = {each.id: each for each in await life.member.memories(*Status)}
    if not (chosen := life.pick(memories)):
        return False
    words = set(WORD.findall(memories[chosen].text))
    life.log.append(f"memory {chosen} is {words}")
    return await _forget(life, chosen, lambda side, bar: side.forget(words, bar=bar))


async def forget_topic(life):
    if not (word := life.pick({word for side in life.sides(life.here) for word in side.words} - life.untitled)):
        return False
    return await _forget(life, f"--topic {life.vendor.spelt[word]}", lambda side, bar: side.forget({word}, bar=bar))


async def forget_chat(life):
    sides = life.sides(life.here)
    if not (key := life.pick({each for side in sides for each in side.chats})):
        return False
    words = {word for side in sides for place, word in side.tasks if place == key}
    return await _forget(
        life, f"--conversation {key}", lambda side, bar: side.forget_chat(key, words, bar=bar), everywhere=False
    )


def _an_import(life):
    return None if life.merged else life.pick(set(life.space.tasks.values()) - life.restored)


async def forget_import(life):
    if not (task := _an_import(life)) or task not in map(life.space.tasks.get, life.space.lines):
        return False
    return await _forget(
        life, f"--import {task}", lambda side, bar: side.forget_import(task, bar=bar), everywhere=False
    )


async def undo(life):
    if not (task := _an_import(life)):
        return False
    space = life.space
    life.undone |= space.words
    space.undo(task)
    life.untitled |= {
        t.title for t in life.vendor.talks if t.key in space.chats and (t.key, t.title) not in space.tasks
    }
    return await life.do(f"undo-import {task} --yes")


async def erase(life):
    if life.merged:
        return False
    await life.do("erase-me --yes")
    for place in [each for each in life.spaces if each[0] == life.here[0]]:
        life.spaces[place] = Space()
        life.exports.pop(place, None)
    life.backup = None
    return await life.join()


async def kill(life):
    step = life.chance.choice([forget_memory, forget_topic, forget_chat, undo])
    life.dying = life.chance.randint(1, 5) + (step is undo)  # An undo is on the board from its second commit.
    try:
        return await step(life)
    finally:
        life.dying = 0
