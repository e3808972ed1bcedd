"""The distiller, the comparer and recall on invented histories that nothing was trained or tuned on.

    python -m tests.benchmarks.held_out [distil] [changes] [recall] [relevance]

`relevance` counts only the hits that are `close`, and also puts errands that should get none.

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

SCORERS = {"distil": "score.py", "changes": "score.py", "recall": "score.py", "relevance": "living.py"}
ERRANDS = Path(__file__).with_name("errands.txt").read_text(encoding="utf-8").splitlines()[1:]

if __name__ == "__main__":
    for path in sorted(Path(to_json.__file__).with_name("held_out").glob("*.txt")):
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".json") as file:
            json.dump((history := to_json.read(path)) | {"errands": ERRANDS}, file)
            file.flush()
            for measure in sys.argv[1:] or SCORERS:
                if measure != "distil" and not history["questions"]:
                    continue  # It is labelled with facts only.
                figures = subprocess.check_output(
                    [sys.executable, SHARED / "tools" / SCORERS[measure], measure, file.name]
                )
                print(path.stem, figures.decode().strip(), flush=True)
