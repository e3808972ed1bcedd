"""One act of forgetting from end to end: the erasure, reading back, and the report."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from skills.core.app import App
from skills.core.context import Context
from skills.core.replies import Button, Reply, cmd
from skills.forget import cells, files, sweep
from skills.forget.cells import Sighting, button_arguments, look_for, whereabouts
from skills.forget.erasing import carry_out
from skills.forget.plan import Plan, about_branches, counts, summary
from skills.memory import erasures, portrait
from skills.memory.changes import editing
from skills.memory.intake import RULES
from skills.text.fingerprints import Forgotten
from skills.text.matching import Needles
from skills.text.strings import count
from store.account import ACCOUNT, Holds
from store.database import BACKUPS, SpaceTransaction


@dataclass
class Act:
    plans: list[Plan]  # The selected space's first.
    apart: dict[str, Plan]  # By name, the person's other spaces that have it too, and were not asked for.

    def holds(self, key: bytes) -> Callable[[str], bool]:
        """The test of whether a text has any of the words."""
        forgotten = Forgotten(key, set().union(*(plan.prints for plan in self.plans)))
        return lambda text: any(plan.sought.derived.holds(text) for plan in self.plans) or forgotten.holds(text)


def out_of_reach(app: App) -> list[str]:
    held = len(list((app.options.data / BACKUPS).glob("[!.]*")))
    return [
        "Backups made before now"
        + (f" (the data folder has {held:,})" if held else "")
        + ", and your own export files.",
        "What you typed or uploaded in chat.",
    ]


async def doomed_files(ctx: Context, space_tx: SpaceTransaction, act: Act) -> list[Path]:
    roots = await files.profile_folders(ctx.app, space_tx.tx, ctx.profile)
    found = await asyncio.to_thread(files.files_holding, roots, act.holds(ctx.app.db.key))
    for plan in act.plans:
        found += await files.made_from(ctx.app, space_tx.tx.space(plan.space_id), plan)
    return found


async def forget(
    ctx: Context, act: Act, plan_again: Callable[[SpaceTransaction], Awaitable[Act]], *, may_return: bool
) -> Reply:
    """Carry out the plans in one transaction, read back, and report.

    Plans are made outside it, so that nobody waits. If a space has changed since, they are made again inside.
    """
    app, answered = ctx.app, 0
    async with ctx.read() as space_tx:
        doomed = await doomed_files(ctx, space_tx, act)
    async with ctx.write() as space_tx:
        tx = space_tx.tx
        if not all([await plan.fits(tx.space(plan.space_id)) for plan in act.plans]):
            act = await plan_again(space_tx)
            doomed = await doomed_files(ctx, space_tx, act)
        sweeps = []
        for plan in act.plans:
            here = tx.space(plan.space_id)
            async with editing(app, here, ctx.by) as editor:
                answered += await carry_out(editor, plan, may_return=may_return)
            await here.fingerprints.add(() if may_return else plan.prints | act.plans[0].prints, "forgotten")
            await erasures.add(here, ctx.by, counts([plan]))
            sweeps.append(
                await erasures.schedule_sweep(
                    tx, spaces=[plan.space_id], memories=sorted(plan.memories), files=files.fingerprints(app, doomed)
                )
            )
    # An agent's files hold the portrait, which tells a memory in other words.
    holds, retold = act.holds(app.db.key), Needles(portrait.retelling(m) for plan in act.plans for m in plan.going)
    lines = await sweep.run(app, sweeps, lambda text: holds(text) or retold.holds(text))
    left, elsewhere, unreached = await _read_back(ctx, act)
    confirmed = not left and all(each.reached for each in lines)
    said = [f"I erased {summary(act.plans)}.", *about_branches(act.plans)]
    said += [each.text for each in lines if each.reached]
    if answered:
        said.append(f"I am taking {count(answered, 'answer')} that showed it out of the chat.")
    if confirmed:
        barred = f"No import into {'any of your spaces' if act.plans[1:] else 'this space'} will bring it back."
        said.append(f"I read everything back, and it is gone. {'You can import it again.' if may_return else barred}")
    buttons = []
    if where := whereabouts(elsewhere):
        said.append(f"Some of its words are also in {where} that you did not ask me to forget.")
        buttons.append(Button("Look at those", "forget", button_arguments(app.db.key, elsewhere) | {"choose": True}))
    buttons += await _offers(ctx, act, may_return)
    unreached = [*(each.text for each in lines if not each.reached), *left, *unreached, *out_of_reach(app)]
    others = {"conversations": len(elsewhere.conversations), "memories": len(elsewhere.memories)}
    tally = counts(act.plans)
    return Reply(
        "\n".join(said),
        "Forgotten" if confirmed else "Not all forgotten",
        facts=(("Out of my reach", "\n".join(unreached)),),
        buttons=tuple(buttons),
        replaces=True,
        data={"forgotten": tally["memories"], **tally, "branches": sum(len(plan.branches) for plan in act.plans)}
        | {"confirmed": confirmed, "elsewhere": others, "other_spaces": list(act.apart), "out_of_reach": unreached},
    )


async def _offers(ctx: Context, act: Act, may_return: bool) -> list[Button]:
    """For each other space that has it, a button that previews forgetting it there."""
    buttons = []
    for name, plan in act.apart.items():
        ids, named = [each.id for each in plan.going if each.id in plan.asked], plan.sought.named
        async with ctx.app.db.reading(plan.space_id) as space_tx:
            (seen,) = await look_for(space_tx, Needles(topics=named.topics if ids else named.topics | named.phrases))
        arguments = {"ids": ids, "chats": sorted(plan.conversations)} | button_arguments(ctx.app.db.key, seen)
        if ids or plan.conversations or seen.topics:
            arguments |= {"space": name, "may_return": may_return}
            buttons.append(Button(f"Forget in “{name}” too", "forget", arguments))
    return buttons


async def _still_there(space_tx: SpaceTransaction, plan: Plan) -> tuple[Counter[str], Sighting]:
    """The rows that should be gone and are not, by table, and where else the telling words are."""
    still, elsewhere = await look_for(space_tx, plan.sought.named, Needles(topics=[[word] for word in plan.telling]))
    now = await Plan.of(space_tx)
    elsewhere.conversations = {now.root(each) for each in elsewhere.conversations}
    elsewhere.memories -= now.folded.keys()
    # Cards were drawn afresh from what is left, so a word in one is the bot's own.
    cards = {("posts", each.id) for each in await space_tx.posts.all() if each.card}
    rows = Counter(
        each.table for each in await cells.holding(space_tx, plan.sought) if (each.table, each.id) not in cards
    )
    rows |= Counter({table: still.rows[table] for (table, _), holds in ACCOUNT.items() if holds is Holds.SOURCE})
    rows.update(memories=len(now.known.keys() & plan.memories))
    rows.update(conversations=len(now.headings.keys() & plan.conversations))
    return +rows, elsewhere


async def _read_back(ctx: Context, act: Act) -> tuple[list[str], Sighting, list[str]]:
    """What should be gone and is not, where else its telling words are, and what was never within reach.

    It reads only this person's rows and files. Searching the database's bytes would tell them what others have said.
    """
    async with ctx.app.db.read() as tx:
        found = [await _still_there(tx.space(plan.space_id), plan) for plan in act.plans]
        roots = await files.profile_folders(ctx.app, tx, ctx.profile)
        owners = [ctx.profile, *await tx.profiles.former(ctx.profile.id)]
        rules = [(await tx.profiles.preferences(each.id)).get(RULES) for each in owners]
    left = [
        f"{count(number, 'row')} of {table.replace('_', ' ')}, in use or just arrived. "
        f"When {cmd('board')} has no open import, use {cmd('forget --topic WORDS')}."
        for table, number in sum((rows for rows, _ in found), Counter[str]()).items()
    ]
    if stuck := await asyncio.to_thread(files.files_holding, roots, act.holds(ctx.app.db.key)):
        left.append(f"{count(len(stuck), 'file')} in your folder that I could not delete. Ask the operator.")
    unreached = [
        f"Your space “{name}” has it too: {summary([plan])}. Forget it there as well, with --space {name}."
        for name, plan in act.apart.items()
    ]
    if act.plans[0].sought.named.holds(rules):
        unreached.append(f"Your own rule that keeps these words out. {cmd('never')} lists it.")
    if kept := len(files.original_files(roots)):
        unreached.append(
            f"{count(kept, 'original file')} in your uploads, inbox or originals folder. The operator can delete them."
        )
    return left, found[0][1], unreached
