"""Notices a key store that has gone back in time, as one does when a backup is restored.

The store counts its changes, and the homeserver keeps the highest count that it was told.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from adapters.matrix.account import Account
from adapters.matrix.homeserver import Homeserver, Rejected, path


def _note(account: Account) -> str:
    return path("user", account.user, "account_data", "hearthkeep.key_changes")


def counted(store: Path) -> int:
    """The count is inside the store's own file, so that no copy can part the two."""
    with closing(sqlite3.connect(f"{store.absolute().as_uri()}?mode=ro", uri=True)) as database:
        return int(database.execute("PRAGMA user_version").fetchone()[0])


async def told(server: Homeserver, account: Account) -> int:
    try:
        changes = (await server.get(_note(account))).get(account.device)
    except Rejected:
        return 0
    return changes if isinstance(changes, int) else 0


async def tell(server: Homeserver, account: Account, changes: int) -> None:
    with suppress(Rejected):  # Encryption works without it.
        await server.put(_note(account), {account.device: changes})


async def is_behind(server: Homeserver, account: Account, folder: Path) -> bool:
    # The homeserver is asked first, since a running bot counts before it tells.
    return account.keys_published and await told(server, account) > counted(account.store(folder))
