"""The bot's device: its end-to-end encryption, kept by matrix-nio."""

import asyncio
import copy
import logging
import time
from collections.abc import Awaitable, Iterable
from pathlib import Path
from typing import Any

import aiohttp
import nio
from nio.store import SqliteStore

from adapters.matrix import key_age
from adapters.matrix.account import Account
from adapters.matrix.homeserver import Homeserver, Json, path
from skills.core.errors import Unavailable

# nio quotes whole decrypted events when one fails its schema, and its store logs keys as SQL parameters.
for _name in ("nio", "peewee"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)

log = logging.getLogger(__name__)
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError)
_SECONDS_BETWEEN_FRESH_STARTS = 3600  # As the specification asks.
_MOST_ONE_TIME_KEYS = 500


class Device:
    def __init__(self, server: Homeserver, account: Account, folder: Path) -> None:
        self._server = server
        self._account = account
        self._folder = folder
        store = account.store(folder)
        folder.chmod(0o700)
        store.touch(mode=0o600)
        config = nio.AsyncClientConfig(
            store=SqliteStore,
            store_name=store.name,
            pickle_key=account.store_key,
            max_timeouts=0,
            max_limit_exceeded=2,
            request_timeout=30,
        )
        self._client = nio.AsyncClient(server.address, account.user, store_path=str(folder), config=config)
        self._client.restore_login(account.user, account.device, account.token)
        self._busy = asyncio.Lock()
        self._changes = self._told = key_age.counted(store)
        self._fresh_starts: dict[str, float] = {}

    async def __aenter__(self) -> "Device":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()
        self._client.store.database.close()

    @property
    def fingerprint(self) -> str:
        return str(self._client.olm.account.identity_keys["ed25519"])

    async def start(self) -> None:
        """Mend a store that comes from a backup, and publish the device's keys."""
        if (told := await key_age.told(self._server, self._account)) > self._changes:
            log.warning("Matrix: the bot's keys are older than those it last used. Starting new encryption sessions.")
            await self._withdraw_one_time_keys()
            await self._upload_keys()
            await self._new_sessions(set(self._client.device_store.users))
            self._changes = told
            self._changed()
        await self.upkeep()

    async def start_afresh_with(self, user: str) -> None:
        """For someone whose message could not be read. An app that gets a new session sends its room keys again."""
        if time.time() - self._fresh_starts.get(user, 0) > _SECONDS_BETWEEN_FRESH_STARTS:
            async with self._busy:
                self._changed()
                await self._new_sessions({user})
            self._fresh_starts[user] = time.time()

    async def _new_sessions(self, users: set[str]) -> None:
        client, olm = self._client, self._client.olm
        olm.add_changed_users(users)
        if client.should_query_keys:
            await _checked(client.keys_query())
        devices = (device for user in users for device in client.device_store.active_user_devices(user))
        olm.wedged_devices = [device for device in devices if device.id != client.device_id]
        await self._mend_sessions()
        olm.wedged_devices.clear()  # Those that have no key left to claim.
        olm.outbound_group_sessions.clear()

    async def _withdraw_one_time_keys(self) -> None:
        """The store lacks the secret halves of the newer ones. A key leaves the homeserver only by being claimed."""
        own = {"one_time_keys": {self._account.user: {self._account.device: "signed_curve25519"}}}
        for _ in range(_MOST_ONE_TIME_KEYS):
            claimed = await self._server.post(path("keys", "claim"), own)
            if not claimed.get("one_time_keys", {}).get(self._account.user, {}).get(self._account.device):
                break
        self._client.olm.uploaded_key_count = 0

    def _changed(self) -> None:
        """Count a change after which an earlier copy of the store is out of step with people's apps."""
        self._changes += 1
        self._client.store.database.pragma("user_version", self._changes)

    async def absorb(self, sync: Json) -> None:
        """Take the keys and the changes of devices from a sync. Rooms are followed elsewhere."""
        for event in sync.get("to_device", {}).get("events", ()):
            self._changed()
            # One at a time, since anyone can send these and a malformed one would take the rest with it.
            try:
                self._client.next_batch = ""
                alone = {"next_batch": sync["next_batch"], "to_device": {"events": [event]}}
                await self._client.receive_response(nio.SyncResponse.from_dict(alone))
            except _MALFORMED as error:
                log.warning("Matrix: passed over a malformed message to the device (%s).", type(error).__name__)
        olm = self._client.olm
        olm.add_changed_users(set(sync.get("device_lists", {}).get("changed", ())) & olm.tracked_users)
        olm.tracked_users -= set(sync.get("device_lists", {}).get("left", ()))
        # nio overlooks a count of zero, which is when new keys are needed most.
        if "device_one_time_keys_count" in sync:
            olm.uploaded_key_count = sync["device_one_time_keys_count"].get("signed_curve25519", 0)

    async def upkeep(self) -> None:
        """Publish one-time keys, and mend sessions that have stopped working."""
        async with self._busy:
            if self._client.should_upload_keys:
                self._changed()
                await self._upload_keys()
            await self._mend_sessions()
            if (changes := self._changes) != self._told:
                await key_age.tell(self._server, self._account, changes)
                self._told = changes

    async def _mend_sessions(self) -> None:
        client = self._client
        if client.should_claim_keys:
            await _checked(client.keys_claim(client.get_users_for_key_claiming()))
        if client.outgoing_to_device_messages:
            await _checked(client.send_to_device_messages())

    async def _upload_keys(self) -> None:
        try:
            await _checked(self._client.keys_upload())
        except Unavailable:
            # A store restored from a backup reuses the ids of keys, which the server refuses for ever. Skip those.
            self._client.olm.mark_keys_as_published()
            self._client.olm.save_account()
            raise
        if not self._account.keys_published:
            self._account.keys_published = True
            self._account.save(self._folder)

    def decrypt(self, room: str, event: Json) -> Json | None:
        """The event in the clear, or None while its key is missing."""
        event = copy.deepcopy(event)
        content = event["content"]
        # Matrix no longer requires these two fields, but nio does.
        content.setdefault("device_id", "")
        if "sender_key" not in content:
            sessions = self._client.olm.inbound_group_store
            content["sender_key"] = next((s.sender_key for s in sessions if s.id == content.get("session_id")), "")
        sealed = nio.Event.parse_event(event)
        if not isinstance(sealed, nio.MegolmEvent) or not sealed.sender_key or not sealed.session_id:
            return None
        sealed.room_id = room
        try:
            return dict(self._client.decrypt_event(sealed).source)
        except (nio.EncryptionError, *_MALFORMED):
            return None

    async def encrypt(self, room: str, readers: Iterable[str], content: Json) -> Json:
        """Encrypt a message for every device of `readers`, verified or not: the bot has nobody to compare emoji."""
        client = self._client
        async with self._busy:
            self._set_readers(room, set(readers))
            if client.should_query_keys:
                await _checked(client.keys_query())
            while client.olm.should_share_group_session(room):
                await self._share_key(room)
            return dict(client.encrypt(room, "m.room.message", content)[1])

    def _set_readers(self, room: str, readers: set[str]) -> None:
        client = self._client
        if room not in client.rooms or set(client.rooms[room].users) != readers:
            client.olm.outbound_group_sessions.pop(room, None)
            client.rooms[room] = nio.MatrixRoom(room, client.user_id, encrypted=True)
            client.rooms[room].members_synced = True
            for reader in readers:
                client.rooms[room].add_member(reader, None, None)
        client.olm.update_tracked_users(client.rooms[room])

    async def _share_key(self, room: str) -> None:
        client = self._client
        self._changed()
        try:
            if missing := client.get_missing_sessions(room):
                await _checked(client.keys_claim(missing))
            shared = await _checked(client.share_group_session(room, ignore_unverified_devices=True))
            # nio calls the key shared even if sending it failed, and the person would see "unable to decrypt".
            for user, devices in client.room_devices(room).items():
                for device in devices.values():
                    reachable = client.olm.session_store.get(device.curve25519)
                    if reachable and (user, device.id) not in shared.users_shared_with:
                        raise Unavailable("The room's key could not be sent to every device.")
        except BaseException:
            client.sharing_session.pop(room, None)
            client.olm.outbound_group_sessions.pop(room, None)
            raise


async def _checked(request: Awaitable[Any]) -> Any:
    try:
        response = await request
    except (aiohttp.ClientError, TimeoutError, nio.LocalProtocolError) as error:
        raise Unavailable(f"Keys could not be exchanged with the homeserver ({type(error).__name__}).") from None
    if isinstance(response, nio.ErrorResponse):
        raise Unavailable(f"The homeserver refused an exchange of keys ({response.status_code}).")
    return response
