"""Setting up, logging in once, cross-signing and `doctor`."""

import json
import shutil
import stat
import subprocess
import sys

import pytest
import vodozemac
from nio import Api

from adapters.matrix.account import Account
from adapters.matrix.homeserver import Homeserver, path
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.setup import examine, walk_through
from skills.core.errors import Refusal
from tests.matrix.people import PASSWORD
from tests.support.peers import free_port
from tests.support.waiting import until


async def set_up(folder, *answers, saved=None):
    left, said = list(answers), []

    def ask(question, secret=False):
        said.append(question)
        return left.pop(0)

    values = await walk_through(ask, said.append, MatrixSettings(**saved or {}), folder)
    assert not left
    return values, "\n".join(said)


async def signed_devices(observer, user):
    """Checks the chain from master key to device as another person's app would."""
    async with Homeserver(observer.client.homeserver, observer.client.access_token) as server:
        keys = await server.post(path("keys", "query"), {"device_keys": {user: []}})

    def signed_by(signer, document):
        ((name, public),) = signer["keys"].items()
        if signature := document["signatures"][user].get(name):
            covered = Api.to_canonical_json({k: v for k, v in document.items() if k not in ("signatures", "unsigned")})
            key = vodozemac.Ed25519PublicKey.from_base64(public)
            key.verify_signature(covered.encode(), vodozemac.Ed25519Signature.from_base64(signature))
        return bool(signature)

    signing = keys["self_signing_keys"][user]
    assert signed_by(keys["master_keys"][user], signing)
    return {name for name, device in keys["device_keys"][user].items() if signed_by(signing, device)}


async def test_setup_logs_in_signs_the_device_and_keeps_no_password(synapse, person, tmp_path):
    bot, folder = await person("bot", listening=False), tmp_path / "matrix"
    values, said = await set_up(
        folder,
        *(f"http://127.0.0.1:{free_port()}", f"{synapse.address}/"),
        *("bot", bot.id),
        *("wrong", PASSWORD),
        *("@sam:localhost, @kim:localhost", "", ""),
    )
    assert "No Matrix homeserver answers" in said and "like @hearthkeep:" in said and "refused the password" in said
    assert values["allowed_accounts"] == ["@sam:localhost", "@kim:localhost"]
    device = Account.load(folder).device
    assert await signed_devices(bot, bot.id) == {device}
    assert PASSWORD not in json.dumps(values) + (folder / "account.json").read_text()
    assert {stat.S_IMODE(each.stat().st_mode) for each in (folder, *folder.iterdir())} == {0o700, 0o600}
    assert all(finding.ok for finding in await examine(MatrixSettings(**values), folder))

    again, said = await set_up(folder, "", "", "", "none", "", saved=values | {"allowed_servers": ["localhost"]})
    assert again == values and "Enter keeps @sam:localhost, @kim:localhost;" in said
    assert Account.load(folder).device == device

    shutil.rmtree(folder)
    values, said = await set_up(folder, synapse.address, bot.id, PASSWORD, "no", "@sam:localhost", "", "")
    assert [each.subject for each in await examine(MatrixSettings(**values), folder) if not each.ok] == [
        "Matrix encryption"
    ]
    await set_up(folder, synapse.address, bot.id, "yes", PASSWORD, "@sam:localhost", "", "")
    assert await signed_devices(bot, bot.id) == {Account.load(folder).device}


async def test_the_bot_logs_in_once_and_again_only_when_its_keys_or_token_are_gone(rig, sam):
    room = await rig.room_with(sam, encrypted=True)
    first, password = Account.load(rig.folder), rig.settings.password
    await rig.restart()
    assert Account.load(rig.folder) == first

    await rig.stop()
    first.store(rig.folder).unlink()
    with pytest.raises(Refusal, match=r"encryption keys are missing.*hearthkeep setup"):
        await rig.restart(password=None)
    await rig.restart(password=password)
    second = Account.load(rig.folder)
    assert await signed_devices(sam, rig.id) == {first.device, second.device}
    await until(lambda: second.device in sam.client.device_store[rig.id])
    await rig.settle(sam, room)

    await rig.restart(password=None)
    async with Homeserver(rig.settings.homeserver, second.token) as server:
        await server.post(path("logout"), {})
    await sam.say(room, "anyone there?")
    with pytest.raises(Refusal, match="no longer accepts the bot's login"):
        await rig.serving


async def test_doctor_names_what_is_wrong(rig, sam):
    room = await rig.room_with(sam)
    settings = rig.settings.model_copy(update={"allowed_servers": [], "rooms": [room, "!other", "#none:localhost"]})
    assert [each.detail for each in await examine(settings, rig.folder) if not each.ok and each.fix] == [
        "Nobody may join.",
        "The bot may not remove uploads there.",
        "The bot is not in it.",
        "There is no such room.",
    ]
    away = rig.settings.model_copy(update={"homeserver": f"http://127.0.0.1:{free_port()}"})
    assert "cannot be reached" in (await examine(away, rig.folder))[-1].detail


def test_a_server_admits_its_own_accounts_and_no_lookalikes():
    settings = MatrixSettings(allowed_servers=["Example.org"], allowed_accounts=["@kim:other.org"])
    accounts = [
        "@a:example.org",
        "@kim:other.org",
        "@a:evil.example.org",
        "@a:example.org:81",
        "@example.org:other.org",
    ]
    assert [settings.admits(account) for account in accounts] == [True, True, False, False, False]


def test_reading_the_settings_loads_no_matrix_library():
    check = "import sys, adapters.matrix.settings; sys.exit(bool({'nio', 'aiohttp'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
