"""The resident memory of the real process, connected to Synapse and to a stand-in for Discord. Linux only.

python -m tests.benchmarks.idle

It takes six minutes, since the embedder is unloaded only after five without use.
"""

import asyncio
import json
import re
import sys
import tempfile
from pathlib import Path

from tests.discord.stand_in import serving
from tests.matrix.people import PASSWORD, Person
from tests.matrix.synapse import NO_LIMITS, Synapse
from tests.support.cli import Cli
from tests.support.waiting import until

BOT = """import sys, discord, yarl, bot.main
url = sys.argv.pop()
discord.http.Route.BASE = url + "/api"
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(url + "/gateway")
bot.main.main()"""


def megabytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) // 1024


async def measure(process, account, sam, discord):
    await until(lambda: not discord.gateway_script)
    room = await sam.create_room(account.id, encrypted=True)
    await sam.sees_join(room, account.id)
    await sam.say(room, "!join")
    await sam.sees("Welcome")
    await asyncio.sleep(10)
    figures = {"connected_mb": megabytes(process)}
    await sam.say(room, "!import --example")
    await sam.sees("Import done")
    await sam.say(room, "!search what did I cook last year?")
    await asyncio.sleep(20)
    figures["after_use_mb"] = megabytes(process)
    await asyncio.sleep(330)
    return figures | {"idle_again_mb": megabytes(process)}


async def main(folder):
    with Synapse(folder, NO_LIMITS) as server:
        account, sam = await Person(server.address).register("bot"), await Person(server.address).register("sam")
        await account.client.logout()
        await sam.listen()
        matrix = {"homeserver": server.address, "user": account.id, "password": PASSWORD, "allowed_accounts": [sam.id]}
        env = Cli(folder / "data").env | {"HEARTHKEEP_MATRIX": json.dumps(matrix), "HEARTHKEEP_DISCORD_TOKEN": "right"}
        async with serving() as discord:
            discord.gateway_script = ["ready"]
            process = await asyncio.create_subprocess_exec(sys.executable, "-c", BOT, "run", discord.url, env=env)
            try:
                figures = await measure(process, account, sam, discord)
            finally:
                process.terminate()
                await process.wait()
                await sam.close()
                await account.close()
        print(json.dumps(figures | {"exit_code": process.returncode}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
