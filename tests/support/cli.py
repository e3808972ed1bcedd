"""The real command line, in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Cli:
    def __init__(self, data):
        self.data = data
        self.env = os.environ | {"HEARTHKEEP_DATA": str(data), "PYTHONPATH": str(ROOT)}

    def command(self, *words):
        return [sys.executable, "-m", "bot", *map(str, words)]

    def dying(self, key, *words):
        """A command that is killed in the step after the one that saves `key` in its job's state."""
        return [sys.executable, "-m", "tests.support.dying", key, *map(str, words)]

    def attempt(self, *words, typed=""):
        return subprocess.run(self.command(*words), env=self.env, input=typed, capture_output=True, text=True)

    def __call__(self, *words, profile="sam"):
        """The JSON of a command that must succeed."""
        done = self.attempt(*words, "--json", *(["--profile", profile] if profile else []))
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)
