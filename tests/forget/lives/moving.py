"""The steps that deal with whole spaces. One that does not apply just now returns False."""

import shutil
from contextlib import suppress
from copy import deepcopy
from unittest.mock import patch

from bot import backups
from bot.forgotten_since import Since
from tests.forget.lives.checks import read
from tests.forget.lives.life import ANN, BOB, Killed
from tests.support.household import DEFAULTS, household


async def switch(life):
    life.here = life.chance.choice([each for each in life.places if each != life.here])
    await life.do(f"space {life.here[1]}")


async def merge(life):
    """Or the undoing of one."""
    ann, bob = life.spaces[ANN], life.spaces[BOB]
    life.here = ANN
    await life.do("space personal")
    life.log.append(line := "unmerge --yes" if life.merged else "merge discord:bob --yes")
    assert not (await life.home.operator("discord:ann").do(line)).refused
    if life.merged:
        ann.part()
        bob.part()
    else:
        before = deepcopy(ann)
        ann.meet(bob)
        bob.meet(before)
    life.merged = not life.merged


async def back_up(life):
    home, killed = life.home, life.chance.random() < 0.5
    path = home.scratch / "backup.tar.gz"
    life.log.append(f"back up, killed: {killed}")
    if killed:
        with patch("shutil.rmtree"), patch.object(backups, "_pack", side_effect=Killed), suppress(Killed):
            await backups.write(home.app.db, home.data, backups.folder(home.data) / path.name)
    else:
        await backups.write(home.app.db, home.data, path)
        life.backup = None if life.merged else (path, deepcopy(life.spaces))


async def restore(life):
    """Into another folder, in which all that has been forgotten since must be gone and the rest be there."""
    if not life.backup or life.merged:
        return False
    (path, then), life.backup = life.backup, None
    life.log.append("restore")
    (data := life.folder / "restored" / "data").mkdir(parents=True)
    await backups.restore(path, data, None, Since(DEFAULTS.get("database_url")))
    async with household(data.parent, [], database_url=None) as restored:
        for place, space in then.items():
            lines, now = (await read(life, restored, place)).lines, life.spaces[place]
            back = {word for _, word in lines} & (now.barred - space.barred)
            assert not back, f"{place} has {back} again"
            kept = {each for each in space.lines & now.lines if each[1] not in now.free | life.untitled}
            assert kept <= lines, f"{place} is restored without {kept - lines}"
    return shutil.rmtree(data.parent)
