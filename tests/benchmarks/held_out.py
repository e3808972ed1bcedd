"""The distiller, the comparer and recall on invented histories that nothing was trained or tuned on.

    python -m tests.benchmarks.held_out

Reading their errors in order to mend them spends them: move such a history up one folder, and write a new one. It needs
the shared scorer, and HEARTHKEEP_COMMAND if `hearthkeep` is not on the PATH.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.histories import to_json
from tests.support.shared import SHARED

if __name__ == "__main__":
    for path in sorted(Path(to_json.__file__).with_name("held_out").glob("*.txt")):
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".json") as file:
            json.dump(to_json.read(path), file)
            file.flush()
            for measure in ("distil", "changes", "recall"):
                figures = subprocess.check_output([sys.executable, SHARED / "tools/score.py", measure, file.name])
                print(path.stem, figures.decode().strip(), flush=True)
