"""A real Synapse on loopback, which talks to no other server."""

import base64
import json
import os
import subprocess
import time
import urllib.request

import pytest

from tests.support.peers import free_port, installed

PLENTY = {"per_second": 1000, "burst_count": 1000}
NO_LIMITS = {
    **dict.fromkeys(["rc_message", "rc_room_creation", "rc_joins_per_room"], PLENTY),
    "rc_login": dict.fromkeys(["address", "account", "failed_attempts"], PLENTY),
    "rc_joins": dict.fromkeys(["local", "remote"], PLENTY),
    "rc_invites": dict.fromkeys(["per_room", "per_user", "per_issuer"], PLENTY),
}


class Synapse:
    def __init__(self, folder, limits):
        self.python = installed("synapse") / "python"
        port = free_port()
        self.address = f"http://127.0.0.1:{port}"
        self.folder = folder
        (folder / "signing.key").write_text(f"ed25519 a_key {base64.b64encode(os.urandom(32)).decode().rstrip('=')}")
        (folder / "log.json").write_text(json.dumps({"version": 1, "root": {"level": "WARNING"}}))
        listener = {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http", "resources": [{"names": ["client"]}]}
        settings = {
            "server_name": "localhost",
            "listeners": [listener],
            "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
            "media_store_path": str(folder / "media"),
            "signing_key_path": str(folder / "signing.key"),
            "log_config": str(folder / "log.json"),
            "macaroon_secret_key": "only for tests",
            "enable_registration": True,
            "enable_registration_without_verification": True,
            "rc_registration": PLENTY,
            "bcrypt_rounds": 4,
            "max_upload_size": "30M",
            # A remembered answer would hide what happened while the bot was stopped.
            "caches": {"sync_response_cache_duration": 0},
            "report_stats": False,
            "trusted_key_servers": [],
            "federation_domain_whitelist": [],
            "presence": {"enabled": False},
            "push": {"enabled": False},
            **limits,
        }
        (folder / "homeserver.yaml").write_text(json.dumps(settings))

    def __enter__(self):
        with (self.folder / "output.txt").open("w") as output:
            command = [self.python, "-m", "synapse.app.homeserver", "-c", "homeserver.yaml"]
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                direct.open(f"{self.address}/_matrix/client/versions", timeout=5).close()
            except OSError:
                time.sleep(0.2)
            else:
                return self
        self.__exit__()
        pytest.fail(f"Synapse did not start:\n{(self.folder / 'output.txt').read_text()[-3000:]}")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
