"""The built-in distiller on the shared labelled histories, cross-validated, through the command line.

    python -m tests.benchmarks.distiller

The shipped calibration was fitted on these histories. Here each fifth of the conversations is distilled with one that
was fitted without them, and the memories of all five are scored together. It needs the shared material.
"""

import importlib
import json
import os
import shlex
import sys
import tempfile
import zlib
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from adapters.models.embedder import OnnxEmbedder
from skills.distil.builtin.training import calibrate
from tests.support.shared import SHARED

FOLDS = 5
BOT = (
    "import pathlib, sys; from skills.distil.builtin import calibration; from bot.main import main; "
    "calibration.WEIGHTS = pathlib.Path(sys.argv.pop(1)); main()"
)


def fold_of(conversation):
    return zlib.crc32(conversation.encode()) % FOLDS


def pooled(score, conversations, files):
    """The scorer's figures, as if one import had given the memories of all the folds."""
    distil, parts = score.History, []
    for fold, file in enumerate(files):
        os.environ["HEARTHKEEP_COMMAND"] = shlex.join([sys.executable, "-c", BOT, str(file)])
        parts.append(distil({"conversations": [each for each in conversations if fold_of(each["id"]) == fold]}))
    whole = distil.__new__(distil)
    whole.chats = {key: chat for part in parts for key, chat in part.chats.items()}
    whole.memories = [memory for part in parts for memory in part.memories]
    whole.product = SimpleNamespace(holds=lambda words: any(part.product.holds(words) for part in parts))
    with mock.patch.object(score, "History", lambda _: whole):
        return score.distil({})


def main(folder):
    sys.path.append(str(SHARED / "tools"))
    score, rows = importlib.import_module("score"), calibrate.all_rows(OnnxEmbedder())
    files = [folder / f"{fold}.json" for fold in range(FOLDS)]
    for fold, file in enumerate(files):
        file.write_text(json.dumps({"both": calibrate.fit([row for row in rows if fold_of(row.conversation) != fold])}))
    for name in ("real", "life"):
        print(name, json.dumps(pooled(score, calibrate.shared_history(name), files)), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
