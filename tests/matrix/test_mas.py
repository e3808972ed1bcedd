"""A real Synapse that leaves accounts to the Matrix Authentication Service. That service is a stand-in."""

import json
import urllib.request

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from adapters.matrix.account import Account
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.setup import examine, walk_through
from skills.core.errors import Refusal
from tests.matrix.synapse import Synapse

APPROVAL = "https://auth.example.org/account/?action=org.matrix.cross_signing_reset"


async def discovery(request):
    return web.json_response({"issuer": "https://auth.example.org/", "account_management_uri": APPROVAL.split("?")[0]})


async def introspect(request):
    device = (await request.post())["token"]
    scope = "urn:matrix:client:api:*"
    return web.json_response({"active": True, "scope": scope, "username": "bot", "device_id": device})


async def test_setup_leads_to_the_page_that_approves_a_new_identity(tmp_path):
    service = web.Application()
    service.add_routes(
        [web.get("/.well-known/openid-configuration", discovery), web.post("/oauth2/introspect", introspect)]
    )
    async with TestServer(service) as mas:
        delegation = {"enabled": True, "endpoint": str(mas.make_url("/")), "secret": "shared"}
        with Synapse(tmp_path, {"matrix_authentication_service": delegation, "enable_registration": False}) as synapse:
            saved = MatrixSettings(homeserver=synapse.address, user="@bot:localhost", allowed_servers=["localhost"])
            said = []

            def as_mas(action, **values):
                body, headers = json.dumps({"localpart": "bot", **values}).encode(), {"Authorization": "Bearer shared"}
                request = urllib.request.Request(f"{synapse.address}/_synapse/mas/{action}", body, headers)
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()

            async def set_up(device, approves):
                def ask(question, secret=False):
                    assert not secret
                    if approves and "allowed it" in question:
                        as_mas("allow_cross_signing_reset")
                    return "yes" if "Replace it?" in question else ""

                await walk_through(ask, said.append, saved, tmp_path / device)

            as_mas("provision_user")
            for device in ("LOST", "NEW"):
                as_mas("upsert_device", device_id=device)
                Account(user=saved.user, device=device, token=device).save(tmp_path / device)
            await set_up("LOST", approves=False)
            with pytest.raises(Refusal) as refusal:
                await set_up("NEW", approves=False)
            assert APPROVAL in str(refusal.value)
            said.clear()
            await set_up("NEW", approves=True)
            assert sum(APPROVAL in line for line in said) == 1
            assert all(finding.ok for finding in await examine(saved, tmp_path / "NEW"))
