"""A real PostgreSQL on loopback, with a new database for each test."""

import os
import secrets
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.peers import PEERS, free_port, installed

# As in tests/peers/postgres.sh.
HOME = Path("/opt/hearthkeep-tests") if os.geteuid() == 0 else PEERS
BIN = HOME / "postgres" / "bin"


class Server:
    def __init__(self, port, folder):
        self.port = port
        self.folder = folder

    def sql(self, statement):
        command = [BIN / "psql", "-h", "127.0.0.1", "-p", str(self.port), "-U", "keeper", "-d", "postgres", "-qc"]
        return subprocess.run([*command, statement], capture_output=True, text=True)

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        self.sql(f"CREATE DATABASE {name}").check_returncode()
        return f"postgresql://keeper@127.0.0.1:{self.port}/{name}"


@contextmanager
def running():
    installed("postgres", HOME)
    folder = Path(tempfile.mkdtemp(prefix="hearthkeep-postgres-"))
    # PostgreSQL refuses to run as root, so root runs it as nobody.
    user = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
    if user:
        shutil.chown(folder, "nobody")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **user}
    # The system closes this pipe however the tests end, which a `finally` cannot promise.
    clear_up = ["sh", "-c", 'read _; "$0" stop -m immediate -D "$1"; rm -rf "$1"', BIN / "pg_ctl", folder]
    with subprocess.Popen(clear_up, stdin=subprocess.PIPE, start_new_session=True, **quiet):
        initdb = [BIN / "initdb", "-D", folder, "-U", "keeper", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(initdb, check=True, capture_output=True, **user)
        server = Server(free_port(), folder)  # Only now, so that little time is left for another to take the port.
        options = ["-h", "127.0.0.1", "-p", str(server.port), "-k", "", "-c", "fsync=off", "-c", "jit=off"]
        process = subprocess.Popen([BIN / "postgres", "-D", folder, *options], **quiet)
        deadline = time.monotonic() + 60
        while server.sql("SELECT 1").returncode:
            assert time.monotonic() < deadline and process.poll() is None, "PostgreSQL did not start"
            time.sleep(0.2)
        yield server
    process.wait()
