"""Cross-signing of the bot's own device. Current clients keep their keys from a device that lacks it."""

from collections.abc import Callable

from Crypto.Signature import eddsa
from nio import Api
from unpaddedbase64 import encode_base64

from adapters.matrix.account import Account
from adapters.matrix.homeserver import Homeserver, Json, Rejected, path
from skills.core.errors import Refusal
from skills.text.strings import clean

# Answers the homeserver's demand for authentication. It is asked again while the homeserver is not content.
Prove = Callable[[Json], Json]
_TRIES = 3


class OtherIdentity(Refusal):
    """The account has cross-signing keys that are not the bot's."""


class _Signer:
    def __init__(self, user: str, seed: str) -> None:
        self._user = user
        self._key = eddsa.import_private_key(bytes.fromhex(seed))
        self._public = str(encode_base64(self._key.public_key().export_key(format="raw")))
        self.name = f"ed25519:{self._public}"

    def published(self, usage: str) -> Json:
        return {"keys": {self.name: self._public}, "usage": [usage], "user_id": self._user}

    def signed(self, document: Json) -> Json:
        covered = dict(document)
        covered.pop("signatures", None)
        covered.pop("unsigned", None)
        signature = eddsa.new(self._key, "rfc8032").sign(Api.to_canonical_json(covered).encode())
        return covered | {"signatures": {self._user: {self.name: encode_base64(signature)}}}


async def _published(server: Homeserver, account: Account) -> tuple[Json, Json, Json]:
    """The master key, the self-signing key and this device, as others see them."""
    found = await server.post(path("keys", "query"), {"device_keys": {account.user: []}})
    master, signing, devices = (
        found.get(kind, {}).get(account.user, {}) for kind in ("master_keys", "self_signing_keys", "device_keys")
    )
    return master, signing, devices.get(account.device, {})


async def is_cross_signed(server: Homeserver, account: Account) -> bool:
    _, signing, device = await _published(server, account)
    return bool(signing.get("keys", {}).keys() & device.get("signatures", {}).get(account.user, {}).keys())


async def cross_sign(server: Homeserver, account: Account, fingerprint: str, prove: Prove | None = None) -> None:
    """Sign the device whose key is `fingerprint`. Another identity is replaced only if `prove` is given."""
    if await is_cross_signed(server, account):
        return
    master, signing = _Signer(account.user, account.master_seed), _Signer(account.user, account.signing_seed)
    their_master, _, device = await _published(server, account)
    if device.get("keys", {}).get(f"ed25519:{account.device}") != fingerprint:
        raise Refusal("The homeserver lists other keys for the bot's device. Run `hearthkeep setup` to log in again.")
    if master.name not in their_master.get("keys", {}):
        if their_master and not prove:
            raise OtherIdentity(
                f"{account.user} already has a cross-signing identity, so the bot cannot sign its device, and some "
                "apps will not talk to it in encrypted rooms. Run `hearthkeep setup` to replace that identity."
            )
        identity = {
            "master_key": master.published("master"),
            "self_signing_key": master.signed(signing.published("self_signing")),
        }
        await _publish(server, identity, prove)
    answer = await server.post(
        path("keys", "signatures", "upload"), {account.user: {account.device: signing.signed(device)}}
    )
    if answer.get("failures"):
        raise Refusal("The homeserver refused the signature of the bot's device. Run `hearthkeep setup` again.")


def approval_address(demand: Json) -> str | None:
    """Where a homeserver with the Matrix Authentication Service has the account's owner allow a new identity."""
    for stage in ("m.oauth", "org.matrix.cross_signing_reset"):
        if isinstance(address := demand.get("params", {}).get(stage, {}).get("url"), str):
            return clean(address)
    return None


async def _publish(server: Homeserver, identity: Json, prove: Prove | None) -> None:
    auth: Json = {}
    for tries in range(_TRIES + 1):
        try:
            await server.post(path("keys", "device_signing", "upload"), identity | auth)
        except Rejected as error:
            if "flows" not in error.body or not prove or tries == _TRIES:
                address = approval_address(error.body)
                raise OtherIdentity(
                    f"The homeserver refused the bot's cross-signing keys ({error.code or error.status}). "
                    + (f"Allow them at {address}, then run" if address else "Check the account's password, then run")
                    + " `hearthkeep setup` again."
                ) from None
            auth = {"auth": prove(error.body) | {"session": error.body.get("session", "")}}
        else:
            return
