"""What serving agents costs: the idle bot's memory with and without a port, and one plugin turn by each way in.

Run it with `python -m tests.benchmarks.agents`.
"""

import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from tests.support.cli import Cli
from tests.support.household import household
from tests.support.peers import free_port

IDLE = """
import asyncio, re
from bot import programs, settings
from bot.process import open_bot

async def idle():
    programs.load()
    async with open_bot(settings.load()) as bot:
        await bot.do_chores()
        await asyncio.sleep(1)
        print(int(re.search(r"VmRSS:\\s+(\\d+)", open("/proc/self/status").read())[1]) // 1024)

asyncio.run(idle())
"""
REQUEST = {"platform": "cli", "query": "Which stamps do I collect?", "tokens": 400}


async def main(folder):
    cli = Cli(folder / "data")
    for port in (0, free_port()):
        used = subprocess.check_output([sys.executable, "-c", IDLE], env=cli.env | {"HEARTHKEEP_MCP_PORT": str(port)})
        print(f"Idle, with no platform and {'a' if port else 'no'} port: {int(used)} MB")
    async with household(folder, mcp={"port": free_port()}) as home, httpx.AsyncClient(trust_env=False) as client:
        sam = home.operator("sam")
        for number in range(200):
            await sam.has(f"I collect stamps of series {number}")
        await home.bot.do_chores()
        await sam.do(f'hermes plugin "{home.scratch}" --terminal')
        plugin = json.loads((home.scratch / "plugins/hearthkeep/settings.json").read_text())

        async def over_http():
            headers = {"Authorization": f"Bearer {plugin['token']}"}
            return (await client.post(plugin["url"], json=REQUEST, headers=headers, timeout=60)).text

        async def by_command():
            env = cli.env | {"HEARTHKEEP_TOKEN": plugin["token"]}
            return subprocess.check_output(
                cli.command("mcp", "--hermes"), input=json.dumps(REQUEST), env=env, text=True
            )

        medians = []
        for way in (over_http, by_command):
            seconds = []
            for _ in range(5):
                began = time.perf_counter()
                assert "stamps" in await way()
                seconds.append(time.perf_counter() - began)
            medians.append(statistics.median(seconds))
        print(f"A turn: {medians[0]:.3f} s over HTTP, {medians[1]:.2f} s by command ({medians[1] / medians[0]:.0f}x)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
