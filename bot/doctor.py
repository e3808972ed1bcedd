"""The checks behind `hearthkeep doctor`. One that fails, or breaks, does not stop the others."""

import asyncio
import logging
import shutil
import stat
from collections import Counter
from collections.abc import Awaitable
from pathlib import Path

from adapters.discord import setup as discord
from adapters.matrix import setup as matrix
from adapters.shares import examine as browser
from adapters.web import setup as web
from bot.settings import Settings
from bot.wiring import make_data_folder, wire
from skills.core.app import App
from skills.core.disk import INBOX
from skills.core.errors import Refusal, Unavailable, log_fault
from skills.core.hooks import EXAMINERS, Finding
from skills.core.outbox import CHAT_PLATFORMS
from skills.core.ports.embedder import Embedder, NoEmbedder
from skills.distil.model import examine as models
from skills.linking.commands import how_to_link
from skills.memory.joining import must_find
from skills.memory.languages import embedder_of
from skills.text.strings import count, size
from store.errors import Damaged, StoreError
from store.records import Profile, TaskStatus

log = logging.getLogger(__name__)
LITTLE_ROOM = 500 << 20
RESTORE = "Restore the last backup into an empty folder."


async def examine(settings: Settings, only: str | None) -> list[Finding]:
    make_data_folder(settings)
    findings = [_disk(settings.data), _modes(settings.data)]
    findings += await _guarded("Discord", discord.examine(settings.discord))
    if settings.matrix.configured:
        findings += await _guarded("Matrix", matrix.examine(settings.matrix, settings.data / "matrix"))
    else:
        findings.append(Finding("Matrix", True, "Not set up."))
    findings += await _guarded("Browser", browser.examine(settings.shares))
    findings += await _guarded("Upload page", web.examine(settings.web))
    try:
        async with wire(settings) as app:
            findings += await _guarded("Database", _database(app))
            findings += await _guarded("Embedder", _embedders(app))
            async with app.db.read() as tx:
                profiles = [await must_find(tx, only)] if only else await tx.profiles.all()
            for profile in profiles:
                findings += await _profile(app, profile, settings)
    except Damaged:
        findings.append(Finding("Database", False, "It is damaged.", RESTORE))
    except StoreError as error:
        cause, _, cure = str(error).rstrip(".").rpartition(". ")
        findings.append(Finding("Database", False, f"{cause}.", f"{cure}."))
    return findings


async def _guarded(subject: str, check: Awaitable[Finding | list[Finding]]) -> list[Finding]:
    try:
        found = await check
    except (Refusal, Unavailable) as error:
        return [Finding(subject, False, str(error), "Mend that, then run this again.")]
    except Exception as error:
        return [Finding(subject, False, f"The check broke: fault {log_fault(log, subject, error)}.", "Report it.")]
    return found if isinstance(found, list) else [found]


def _disk(data: Path) -> Finding:
    free = shutil.disk_usage(data).free
    # Forgetting rewrites the database, which needs room for a second copy.
    needed = max(LITTLE_ROOM, 2 * sum(path.stat().st_size for path in data.glob("*.db")))
    fix = f"Free at least {size(needed)}, for imports, forgetting and backups." if free < needed else ""
    return Finding("Disk", not fix, f"{size(free)} free in {data}.", fix)


def _modes(data: Path) -> Finding:
    loose = []
    for path in (data, *data.rglob("*")):
        # People copy files into an inbox with whatever mode they have.
        if path.exists() and INBOX not in path.parts[len(data.parts) :] and stat.S_IMODE(path.stat().st_mode) & 0o077:
            loose.append(path)
    if not loose:
        return Finding("File modes", True, "Only this user can read the data folder.")
    detail = f"Other users may read {count(len(loose), 'file or folder', 'files or folders')}, such as {loose[0]}."
    return Finding("File modes", False, detail, f"chmod -R go-rwx {data}")


async def _database(app: App) -> Finding:
    async with app.db.read() as tx:
        damage = await tx.integrity_problems()
    if damage:
        return Finding("Database", False, "; ".join(damage), RESTORE)
    return Finding("Database", True, f"{app.db.engine.dialect.name} is sound.")


async def _embedders(app: App) -> list[Finding]:
    async with app.db.read() as tx:
        spaces = await tx.profiles.all_spaces() or [await tx.profiles.household()]
        in_use = Counter([await embedder_of(app, tx.space(each.id)) for each in spaces])
    return [await _embedder(each, number if len(in_use) > 1 else 0) for each, number in in_use.items()]


async def _embedder(embedder: Embedder, spaces: int) -> Finding:
    try:
        await asyncio.to_thread(embedder.embed, ["ready"])
    except NoEmbedder as error:
        return Finding("Embedder", False, "It cannot be loaded, so search goes by words alone.", str(error))
    serves = f", for {count(spaces, 'space')}" if spaces else ""
    return Finding("Embedder", True, f"{embedder.name} runs on this machine{serves}.")


async def _profile(app: App, profile: Profile, settings: Settings) -> list[Finding]:
    subject = f"Profile {profile.name}"
    async with app.db.read() as tx:
        accounts = await tx.profiles.aliases(profile.id)
        spaces = await tx.profiles.spaces(profile.id)
        blocked = [task for space in spaces for task in await tx.space(space.id).tasks.all([TaskStatus.BLOCKED])]
    outside = await _guarded(subject, models.examine(app, profile))
    for examiner in EXAMINERS:
        outside += await _guarded(subject, examiner(app, profile))
    chats = [name.capitalize() for name in CHAT_PLATFORMS if any(each.startswith(f"{name}:") for each in accounts)]
    leaves = f" {how_to_link(profile.name)}" if settings.has_chat else ""
    leaves = f" Its cards and answers pass through {' and '.join(chats)}." if chats else leaves
    leaves += "" if outside else " It is connected to no model, agent or server."
    stuck = "".join(f" Task {task.id} is blocked ({task.block_kind})." for task in blocked if task.kind)
    return [Finding(subject, True, f"Accounts: {', '.join(accounts)}.{leaves}{stuck}"), *outside]
