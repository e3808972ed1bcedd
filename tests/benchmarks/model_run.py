"""A whole import against a scripted model that finds nothing: python -m tests.benchmarks.model_run EXPORT.zip"""

import json
import sys
import tempfile
from pathlib import Path

from tests.model.scripted import serving
from tests.support.cli import Cli

if __name__ == "__main__":
    with serving() as server, tempfile.TemporaryDirectory() as folder:
        cli = Cli(Path(folder))
        cli.env["HEARTHKEEP_MODELS"] = json.dumps({"sam": {"distil": {"url": server.url, "model": "scripted"}}})
        report = cli("import", sys.argv[1], "--yes")
        calls = len(server.calls)
        characters = sum(len(message["content"]) for call in server.calls for message in call.body["messages"])
        cli("model", "redo", "--yes")
        estimated = report["model"]["estimate"]["calls"]
        figures = {"calls": calls, "estimated_calls": estimated, "characters": characters}
        print(json.dumps(figures | {"calls_to_redo": len(server.calls) - calls}))
