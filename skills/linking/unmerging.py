"""Taking a merge back: each side gets what it brought, and what its accounts have added since."""

import asyncio
from collections.abc import Collection

from skills.core import outbox
from skills.core.app import App
from skills.core.disk import EXPORTS
from skills.export import copies
from skills.forget import chat_replies
from skills.memory import decisions, sharing
from skills.memory.changes import Editor, editing
from skills.memory.intake import RULES
from skills.share.files import delete_copies
from skills.text.fingerprints import digest
from store.database import SpaceTransaction, Transaction
from store.links import Merge
from store.memories import typed
from store.merging import Log
from store.records import Form, Profile, Status


def rule_digest(app: App, rule: str) -> str:
    return digest(app.db.key, rule)


async def sides(tx: Transaction, last: Merge) -> tuple[list[str], list[str]]:
    """The accounts that would stay, and those that would leave. One that has been unlinked since is in neither."""
    accounts = await tx.profiles.aliases(last.profile_id)
    leaving = [each for each in accounts if each in last.log["peers"]]
    return [each for each in accounts if each not in leaving], leaving


async def unmerge(app: App, tx: Transaction, last: Merge, by: str) -> None:
    log = last.log
    staying, leaving = await sides(tx, last)
    merged = {part["target"] for part in log["spaces"]}
    unmerged = [space for space in await tx.profiles.spaces(last.profile_id) if space.id not in merged]
    # Any answer that was given meanwhile may show the other side's words.
    shelf = await chat_replies.shelf(tx, last.profile_id)
    await shelf.posts.withdraw(await shelf.posts.marks(since=last.at))
    await tx.profiles.retire(last.other_id, None)
    await tx.profiles.hand_over(leaving, log["whole"], last.other_id)
    await _part_preferences(app, tx, last)
    for part in log["spaces"]:
        await _part(app, tx, part, leaving, by)
    # The first spaces always have one name. Ids are unique in the database, so their watermark holds for all.
    newest = log["spaces"][0]["newest"]
    for space in unmerged:
        guest, peers = (last.profile_id, staying) if space.id in log["whole"] else (last.other_id, leaving)
        if await _has_added(tx.space(space.id), peers, newest):
            new = await tx.profiles.add_space(guest, space.name)
            nothing_folded: Log = {"messages": [], "conversations": [], "memories": [], "shared": [], "batch": ""}
            await _part(app, tx, nothing_folded | {"source": new.id, "target": space.id, "newest": newest}, peers, by)
    await outbox.cut_off(tx, last.profile_id, leaving)
    await outbox.cut_off(tx, last.other_id, staying)
    await tx.links.drop_merge(last)


async def clear_files(app: App, profile: Profile, last: Merge) -> None:
    """Delete the exports, and the leaving profile's fetched shares, from the folder of the one that stays.

    What the bot wrote meanwhile lies in the first profile's folder, where the second could never forget it.
    """
    async with app.db.read() as tx:
        theirs = await _share_links(tx, last.other_id) - await _share_links(tx, profile.id)
    await asyncio.to_thread(copies.clear, app.folder(profile, EXPORTS), keeping=0)
    await asyncio.to_thread(delete_copies, app.folder(profile), theirs)


async def _share_links(tx: Transaction, profile_id: int) -> set[str | None]:
    headings = [await tx.space(space.id).traces.headings() for space in await tx.profiles.spaces(profile_id)]
    return {each.url for found in headings for each in found.values() if each.form == Form.SHARE}


async def _part_preferences(app: App, tx: Transaction, last: Merge) -> None:
    ours, theirs = await tx.profiles.preferences(last.profile_id), await tx.profiles.preferences(last.other_id)
    # Nobody can tell whose `never` rule was made meanwhile, so both keep it.
    if since := [each for each in ours.get(RULES, []) if rule_digest(app, each) not in last.log["rules"]]:
        await tx.profiles.prefer(last.other_id, RULES, list(dict.fromkeys(theirs.get(RULES, []) + since)))
    for key, added in last.log["preferences"].items():
        if isinstance(added, list):
            await tx.profiles.prefer(last.profile_id, key, [each for each in ours.get(key, []) if each not in added])
        elif ours.get(key) == added:
            await tx.profiles.prefer(last.profile_id, key, None)


async def _has_added(space_tx: SpaceTransaction, peers: Collection[str], newest: dict[str, int]) -> bool:
    if any(
        task.id > newest["tasks"] and task.place and task.place["peer"] in peers for task in await space_tx.tasks.all()
    ):
        return True
    for memory in await space_tx.memories.all(Status, bare=True):
        history = await space_tx.memories.history(memory.id) if memory.id > newest["memories"] else ()
        if any(each.action == "found" and each.by in peers for each in history):
            return True
    return False


async def _part(app: App, tx: Transaction, part: Log, peers: Collection[str], by: str) -> None:
    """Undo the merge of one pair of spaces."""
    ours, theirs = tx.space(part["target"]), tx.space(part["source"])
    await tx.space_merge(theirs.space_id, ours.space_id).move_back(part, peers)
    _, shared = await sharing.household(tx)
    for copy_id, original_id in reversed(part["shared"]):
        await shared.mark(copy_id, original_id)
    for space_tx, other in ((ours, theirs), (theirs, ours)):
        gone = [memory.id for memory in await other.memories.all(Status, bare=True)]
        async with editing(app, space_tx, by) as editor:
            await space_tx.posts.withdraw(
                post.id for post in await space_tx.posts.showing(gone) + await space_tx.posts.open_cards()
            )
            await _restore(editor, part)


async def _restore(editor: Editor, part: Log) -> None:
    """Take back what the other side's memories did to this side's."""
    memories = editor.space_tx.memories
    for memory in await memories.all([Status.SUPERSEDED], bare=True):
        if memory.superseded_by and not await memories.get(memory.superseded_by):
            await decisions.undo(editor, memory)
    for change in reversed(await memories.batch(part["batch"])):
        now = await memories.get(change.memory_id)
        if now and all(getattr(now, name) == to for name, to in change.after.items()):
            await editor.change(now, "unmerged", **typed(change.before))
    for memory in await memories.some(part["memories"]):
        await editor.reveal(memory)
