"""The bot's login. It is made once and kept, because homeservers allow very few logins."""

import secrets
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from adapters.matrix.homeserver import Homeserver, LoggedOut, Rejected, path
from skills.core.disk import write_whole
from skills.core.errors import Refusal, Unavailable

LOG_IN_AGAIN = "Run `hearthkeep setup` to log in again, or set the Matrix password for one start."


def _secret() -> str:
    return secrets.token_hex(32)


class Account(BaseModel):
    """Useless without the key store beside it, and the other way round: back the folder up as one."""

    user: str
    device: str
    token: str = Field(repr=False)
    store_key: str = Field(default_factory=_secret, repr=False)
    master_seed: str = Field(default_factory=_secret, repr=False)
    signing_seed: str = Field(default_factory=_secret, repr=False)
    keys_published: bool = False

    @classmethod
    def load(cls, folder: Path) -> "Account | None":
        try:
            return cls.model_validate_json((folder / "account.json").read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            raise Refusal(
                f"{folder / 'account.json'} is damaged. Restore the folder from a backup, "
                "or delete the file and run `hearthkeep setup`."
            ) from None

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
        write_whole(folder / "account.json", self.model_dump_json(indent=2))

    def store(self, folder: Path) -> Path:
        return folder / f"keys-{self.device.encode().hex()}.db"

    def lost_keys(self, folder: Path) -> bool:
        """A device cannot get new keys: nobody could decrypt what it sends. Only a new login helps."""
        return self.keys_published and not self.store(folder).exists()


def password_proof(user: str, password: str) -> dict[str, object]:
    return {"type": "m.login.password", "identifier": {"type": "m.id.user", "user": user}, "password": password}


async def log_in(server: Homeserver, user: str, password: str, folder: Path) -> Account:
    """Log in as a new device. The cross-signing identity of an earlier login is kept."""
    earlier = Account.load(folder)
    server.token = ""
    try:
        answer = await server.post(
            path("login"), {**password_proof(user, password), "initial_device_display_name": "Hearthkeep"}
        )
    except Rejected as error:
        if error.status == 403:
            raise Refusal(f"The homeserver refused the password of {user}. Check both, then try again.") from None
        raise Refusal(
            f"{server.address} did not accept a password login ({error.code or error.status}). "
            "Check the address, and give the bot an account that has a password."
        ) from None
    account = Account(user=answer["user_id"], device=answer["device_id"], token=answer["access_token"])
    if earlier and earlier.user == account.user:
        account.master_seed, account.signing_seed = earlier.master_seed, earlier.signing_seed
    account.save(folder)
    server.token = account.token
    return account


async def replace_device(server: Homeserver, old: Account, password: str, folder: Path) -> Account:
    try:
        new = await log_in(server, old.user, password, folder)
    except Refusal:
        server.token = old.token
        raise
    async with Homeserver(server.address, old.token) as as_before:
        with suppress(Unavailable, Rejected):  # It would only stay in the account's list of devices.
            await as_before.post(path("logout"), {})
    old.store(folder).unlink()
    return new


async def resume(server: Homeserver, user: str, folder: Path) -> Account:
    """The saved login, or a Refusal that says why it is of no use."""
    account = Account.load(folder)
    if account is None or account.user.lower() != user.lower():
        raise Refusal(f"The bot is not logged in to Matrix as {user}. {LOG_IN_AGAIN}")
    if account.lost_keys(folder):
        raise Refusal(f"The bot's encryption keys are missing from {folder}. {LOG_IN_AGAIN}")
    server.token = account.token
    try:
        await server.get(path("account", "whoami"))
    except (LoggedOut, Rejected):
        raise Refusal(f"{server.address} no longer accepts the bot's login. {LOG_IN_AGAIN}") from None
    return account
