"""The operator's commands for checks, backups, and the move to PostgreSQL."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from pydantic import Field

from bot import health, settings, wiring
from bot.programs import Launch
from skills.core.commands import FILE, POSITIONAL, Arguments, command
from skills.core.errors import Refusal
from skills.core.replies import Item, Reply, cmd
from skills.forget import sweep
from skills.text.strings import count, size
from store.database import FILE_NAME
from store.errors import DiskFull

TOPIC = "Operator"


class Backup(Arguments):
    to: Annotated[Path | None, POSITIONAL, FILE] = Field(
        None, description="A new file, or a folder. Without it, backups/ in the data folder."
    )


class Restore(Arguments):
    backup: Annotated[Path, POSITIONAL, FILE] = Field(description="A file that `backup` wrote.")
    forgotten_from: str | None = Field(
        None, description="A newer data folder, database, backup or PostgreSQL URL. What it has forgotten goes again."
    )
    as_it_was: bool = Field(False, description="Bring back what was forgotten or erased since, too.")


class Move(Arguments):
    url: Annotated[str, POSITIONAL] = Field("", description="An empty PostgreSQL database. Without it, the setting's.")


def _stamp() -> str:
    return time.strftime("%Y%m%d-%H%M%S")


@command("doctor", "Check the installation, and show what can leave this machine.", topic=TOPIC, where="terminal")
async def doctor(launch: Launch, args: Arguments) -> Reply:
    from bot.doctor import examine

    findings = await examine(launch.settings, launch.profile)
    failed = sum(not each.ok for each in findings)
    items = [
        Item(f"{'ok  ' if each.ok else 'FAIL'} {each.subject}: {each.detail}", f"Fix: {each.fix}" if each.fix else "")
        for each in findings
    ]
    data = {"ok": not failed, "findings": [asdict(each) for each in findings]}
    return Reply(
        title=count(failed, "problem") if failed else "All is well", items=tuple(items), refused=bool(failed), data=data
    )


@command("health", "Exit with 0 if the running bot is well. For supervisors.", topic=TOPIC, where="terminal")
async def health_(launch: Launch, args: Arguments) -> Reply:
    trouble = health.why_unhealthy(launch.settings.data)
    return Reply(trouble or "The bot is running.", refused=bool(trouble), data={"ok": not trouble, "trouble": trouble})


@command(
    "backup",
    "Save the database, settings, Matrix keys and shares. The bot may be running.",
    topic=TOPIC,
    where="terminal",
)
async def backup(launch: Launch, args: Backup) -> Reply:
    from bot import backups

    data = launch.settings.data
    if not launch.settings.url and not (data / FILE_NAME).exists():
        raise Refusal(f"There is nothing to back up in {data}. Check HEARTHKEEP_DATA.")
    target = args.to or backups.folder(data)
    target = target / f"hearthkeep-{_stamp()}.tar.gz" if target.is_dir() or not target.suffix else target
    if target.exists():
        raise Refusal(f"{target} exists, and I overwrite nothing. Name another file.")
    async with wiring.wire(launch.settings) as app:
        try:
            target.parent.mkdir(mode=0o700, exist_ok=True)
            files = await backups.write(app.db, data, target)
        except OSError as error:
            raise Refusal(f"I cannot write {target}: {error.strerror}. Name another place.") from error
        except DiskFull as error:
            raise Refusal(f"The disk of {target.parent} is full. Free some space, or name another place.") from error
        except backups.DamagedDatabase as damage:
            raise Refusal(
                f"The database is damaged, so a backup could not be restored, and I made none: {damage}. "
                f"Keep your earlier backups, and copy {data} as it is."
            ) from None
    length = target.stat().st_size
    text = f"Saved {target} ({size(length)}). It holds everyone's memories and the bot's keys, so keep it private."
    return Reply(text, data={"path": str(target), "bytes": length, "files": files})


@command("restore", "Put a backup into an empty data folder.", topic=TOPIC, where="terminal")
async def restore(launch: Launch, args: Restore) -> Reply:
    from bot import backups
    from bot.forgotten_since import Since

    if args.as_it_was and args.forgotten_from:
        raise Refusal("Give --as-it-was or --forgotten-from, not both.")
    since = Since(args.forgotten_from)
    wiring.make_data_folder(launch.settings)
    with health.only_bot(launch.settings.data):
        data, url = launch.settings.data, launch.settings.url
        people = await backups.restore(args.backup, data, url, None if args.as_it_was else since) - since.erased
        if since.due:
            async with wiring.wire(launch.settings) as app:
                await sweep.finish(app)
    said = "Whatever was forgotten after this backup is back." if args.as_it_was else since.report()
    text = f"Restored {count(people, 'profile')}. {said} Run {cmd('doctor')}."
    return Reply(text, data={"profiles": people, "forgotten_from": since.sources})


@command("move-to-postgres", "Move this household from SQLite to PostgreSQL.", topic=TOPIC, where="terminal")
async def move(launch: Launch, args: Move) -> Reply:
    from bot import backups
    from store.transfer import snapshot

    data = launch.settings.data
    if not (url := args.url or launch.settings.url):
        raise Refusal(f"Name the database: {cmd('move-to-postgres postgresql://user:password@host/name')}.")
    if not (data / FILE_NAME).exists():
        raise Refusal(f"{data} holds no SQLite database to move. To start on PostgreSQL, just set database_url.")
    with health.only_bot(data):
        async with backups.opened(data) as db:
            # Holding the write lock keeps a terminal command from adding what the copy would miss.
            async with db.write():
                rows = await backups.copy_to_postgres(db, data, url)
                if url != launch.settings.url:
                    settings.save(data, None, {"database_url": url})
            kept = backups.folder(data) / f"sqlite-{_stamp()}.db"
            await snapshot(db.engine, kept)
        backups.delete_database(data)
        health.mark_folder(data, db.key)
    text = f"Moved {count(sum(rows.values()), 'row')}. The bot now uses PostgreSQL. The old database is {kept}."
    return Reply(text, data={"rows": rows, "backup": str(kept)})
