"""Play lives until so many steps are taken: python -m tests.forget.lives STEPS [--postgres] [--seed N]"""

import argparse
import asyncio
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

from tests.forget.lives.playing import play
from tests.support.household import DEFAULTS
from tests.support.postgres import running

LIFE = 125  # Steps, after which another household begins.

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("steps", type=int)
parser.add_argument("--postgres", action="store_true")
parser.add_argument("--seed", type=int, default=1000, help="that of the first life")
args, done, failed = parser.parse_args(), Counter(), []
with running() if args.postgres else nullcontext() as server:
    for seed in range(args.seed, args.seed - (-args.steps // LIFE)):
        DEFAULTS.update({"database_url": server.new_database()} if server else {})
        with tempfile.TemporaryDirectory() as folder:
            try:
                done += asyncio.run(play(Path(folder), seed, LIFE))
            except Exception:
                traceback.print_exc(file=sys.stdout)
                failed.append(seed)
        print(f"seed {seed}: {done.total()} steps passed, {time.process_time():.0f} s of CPU", flush=True)
print(dict(done))
sys.exit(f"These seeds failed: {failed}" if failed else 0)
