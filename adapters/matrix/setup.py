"""Matrix's part of `hearthkeep setup` and `hearthkeep doctor`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from adapters.matrix import key_age, media
from adapters.matrix.account import Account, log_in, password_proof, resume
from adapters.matrix.device import Device
from adapters.matrix.homeserver import Homeserver, Json, Rejected, path
from adapters.matrix.rooms import resolve
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.signing import OtherIdentity, approval_address, cross_sign, is_cross_signed
from adapters.setup_prompts import Ask, Say, agrees, ask_or_keep
from skills.core.chat import Undeliverable
from skills.core.errors import Refusal, Unavailable
from skills.core.hooks import Finding
from skills.text.strings import count, size

_TRIES = 3


async def walk_through(ask: Ask, say: Say, saved: MatrixSettings, folder: Path) -> dict[str, Any]:
    """Log in, cross-sign, and return the values of the [matrix] table. The password is not kept."""
    if not saved.configured:
        say("Register a new Matrix account for the bot. Do not set up encryption for it in another app.")
    address = await _homeserver(ask, say, saved)
    user = _ask_for("user", "The bot's account (@hearthkeep:example.org)", ask, say, saved)
    async with Homeserver(address) as server:
        try:
            account = await _sign_in(server, user, ask, say, folder)
        except (Unavailable, Undeliverable) as error:
            raise Refusal(f"{error} Then run `hearthkeep setup` again.") from None
    accounts = _ask_for("allowed_accounts", "Accounts that may join (@sam:example.org, ...)", ask, say, saved)
    servers = _ask_for("allowed_servers", "Private servers all of whose accounts may join", ask, say, saved)
    rooms = _ask_for("rooms", "Shared rooms in which dropped files are imported", ask, say, saved)
    if not accounts and not servers:
        say("Nobody may join yet. Add accounts to allowed_accounts in the [matrix] settings.")
    say(f"Start the bot, then open a direct chat with {account.user} and send !help.")
    if rooms:
        say("Invite the bot to those rooms, and make it a moderator so that it can remove uploads.")
    return {
        "homeserver": address,
        "user": account.user,
        "allowed_accounts": accounts,
        "allowed_servers": servers,
        "rooms": rooms,
    }


def _ask_for(setting: str, question: str, ask: Ask, say: Say, saved: MatrixSettings) -> Any:
    kept = getattr(saved, setting)
    is_list = isinstance(kept, list)
    for _ in range(_TRIES):
        answer = ask_or_keep(ask, question, ", ".join(kept) if is_list else kept, optional=is_list)
        try:
            settings = MatrixSettings.model_validate({setting: answer.replace(",", " ").split() if is_list else answer})
        except ValidationError as error:
            say(f"Please {error.errors()[0]['msg'].removeprefix('Value error, ')}.")
            continue
        if answer or is_list:
            return getattr(settings, setting)
    raise Refusal(f"Matrix needs a usable value for {setting}. Run `hearthkeep setup` again when you have it.")


async def _homeserver(ask: Ask, say: Say, saved: MatrixSettings) -> str:
    for _ in range(_TRIES):
        address: str = _ask_for("homeserver", "The homeserver's address (https://matrix.example.org)", ask, say, saved)
        # People know their server's name, which often only points to the real address.
        async with Homeserver(address) as server:
            with suppress(Unavailable, Rejected, KeyError, TypeError, ValidationError):
                pointer = await server.get("/.well-known/matrix/client")
                if not await _answers(address):
                    address = MatrixSettings(homeserver=pointer["m.homeserver"]["base_url"]).homeserver
        if await _answers(address):
            return address
        say(f"No Matrix homeserver answers at {address}. Check the address.")
    raise Refusal("No Matrix homeserver answered. Check that it runs, then run `hearthkeep setup` again.")


async def _answers(address: str) -> bool:
    async with Homeserver(address) as server:
        try:
            return "versions" in (await server.get("/_matrix/client/versions") or {})
        except (Unavailable, Rejected):
            return False


async def _sign_in(server: Homeserver, user: str, ask: Ask, say: Say, folder: Path) -> Account:
    password = ""
    try:
        account = await resume(server, user, folder)
    except Refusal:
        account, password = await _log_in(server, user, ask, say, folder)

    def prove(demand: Json) -> Json:
        if address := approval_address(demand):
            say(f"The homeserver wants that approved in a browser. Sign in as {user} at {address} and allow the reset.")
            ask("Press Enter when you have allowed it: ")
            return {}
        return password_proof(account.user, password or ask("The bot's password: ", secret=True))

    async with Device(server, account, folder) as device:
        await device.start()
        try:
            await cross_sign(server, account, device.fingerprint)
        except OtherIdentity:
            say(f"{user} already has a cross-signing identity. Replacing it unverifies its other devices.")
            if not agrees(ask, "Replace it? Say yes only if the account is the bot's alone"):
                say("Left as it is. Some apps will not talk to the bot in encrypted rooms.")
                return account
            await cross_sign(server, account, device.fingerprint, prove)
    say(f"Logged in as {account.user}, with a cross-signed device. The keys are in {folder}.")
    return account


async def _log_in(server: Homeserver, user: str, ask: Ask, say: Say, folder: Path) -> tuple[Account, str]:
    for _ in range(_TRIES):
        password = ask("The bot's password (used once, not stored): ", secret=True)
        try:
            return await log_in(server, user, password, folder), password
        except Refusal as refusal:
            say(str(refusal))
    raise Refusal(f"Could not log in as {user}. Check the account, then run `hearthkeep setup` again.")


async def examine(settings: MatrixSettings, folder: Path) -> list[Finding]:
    """Changes nothing and only reads the key store, so it is safe while the bot runs."""
    findings = [_who_may_join(settings)]
    async with Homeserver(settings.homeserver) as server:
        try:
            await server.get("/_matrix/client/versions")
            try:
                account = await resume(server, settings.user, folder)
            except Refusal as refusal:
                if settings.password:
                    return [*findings, Finding("Matrix login", True, "The bot logs in at its next start.")]
                problem, _, fix = str(refusal).partition(". ")
                return [*findings, Finding("Matrix login", False, f"{problem}.", fix)]
            findings.append(Finding("Matrix login", True, f"{account.user}, device {account.device}."))
            findings += [await _encryption(server, account, folder), await _files(server)]
            joined = (await server.get(path("joined_rooms")))["joined_rooms"]
            findings += [await _room(server, account, name, joined) for name in settings.rooms]
        except (Unavailable, Rejected) as error:
            findings.append(Finding("Matrix homeserver", False, str(error), "Check its address, and that it runs."))
    return findings


def _who_may_join(settings: MatrixSettings) -> Finding:
    accounts, servers = len(settings.allowed_accounts), len(settings.allowed_servers)
    if accounts or servers:
        return Finding("Matrix members", True, f"{count(accounts, 'account')} and {count(servers, 'server')} may join.")
    return Finding("Matrix members", False, "Nobody may join.", "Add accounts to allowed_accounts under [matrix].")


async def _encryption(server: Homeserver, account: Account, folder: Path) -> Finding:
    if await key_age.is_behind(server, account, folder):
        problem = (
            "The bot's keys are older than those it last used, as after a restore, so it and people's apps cannot "
            "read each other."
        )
        fix = "Make sure that no other copy of the bot runs, then start it. It mends this as it starts."
        return Finding("Matrix encryption", False, problem, fix)
    if await is_cross_signed(server, account):
        return Finding("Matrix encryption", True, "The bot's device is cross-signed.")
    problem = "The bot's device is not cross-signed, so some apps will not talk to it in encrypted rooms."
    return Finding("Matrix encryption", False, problem, "Run `hearthkeep setup`.")


async def _files(server: Homeserver) -> Finding:
    if limit := await media.upload_limit(server):
        return Finding("Matrix files", True, f"The homeserver takes files of up to {size(limit)}.")
    return Finding("Matrix files", True, "The homeserver states no limit. Files need Matrix 1.11 or later.")


async def _room(server: Homeserver, account: Account, name: str, joined: list[str]) -> Finding:
    subject = f"Matrix room {name}"
    room = await resolve(server, name)
    if room is None:
        return Finding(subject, False, "There is no such room.", "Correct it in rooms under [matrix].")
    if room not in joined:
        return Finding(subject, False, "The bot is not in it.", "Invite the bot from an account that may join.")
    levels = await server.get(path("rooms", room, "state", "m.room.power_levels"))
    if int(levels.get("users", {}).get(account.user, levels.get("users_default", 0))) < int(levels.get("redact", 50)):
        return Finding(subject, False, "The bot may not remove uploads there.", "Make the bot a moderator of the room.")
    return Finding(subject, True, "The bot reads files there and can remove them.")
