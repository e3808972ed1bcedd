import json
import subprocess
import sys

from tests.support.cli import ROOT


def test_a_short_fault_run_loses_nothing():
    command = [sys.executable, "-m", "tests.upkeep.fault_run", "15"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    assert json.loads(done.stdout)["kills"] == 15
