"""The built-in distiller on each half of a labelled history, through the command line.

    python -m tests.benchmarks.distiller

The even conversations were read while its rules and training examples were written, so they flatter it. The odd ones
were only scored. It needs the shared material, and HEARTHKEEP_COMMAND if `hearthkeep` is not on the PATH.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.shared import SHARED


def score(conversations):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "half.json")
        file.write_text(json.dumps({"conversations": conversations}), encoding="utf-8")
        return subprocess.check_output([sys.executable, SHARED / "tools/score.py", "distil", file], text=True).strip()


if __name__ == "__main__":
    for name in ("real", "life"):
        labels = json.loads((SHARED / f"data/labelled/{name}.json").read_text(encoding="utf-8"))
        for first, half in enumerate(("read", "held out")):
            print(f"{name}, {half}: {score(labels['conversations'][first::2])}", flush=True)
