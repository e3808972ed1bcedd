import json
import os
import subprocess
import sys
import sysconfig
import zipfile

from tests.support.cli import ROOT

PACKAGES = ("bot", "adapters", "skills", "store")


def test_a_wheel_holds_every_file_and_runs_the_main_job_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = set(wheel.namelist())
    files = [path for name in PACKAGES for path in (ROOT / name).rglob("*") if path.is_file()]
    names = {path.relative_to(ROOT).as_posix() for path in files if path.suffix != ".pyc"}
    assert names - packed == {name for name in names if "/training/" in name}

    # Without `site`, the link to the checkout that an editable install leaves is not followed.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    env = os.environ | {"PYTHONPATH": path, "HEARTHKEEP_DATA": str(tmp_path / "data")}
    command = [sys.executable, "-S", "-m", "bot", "import", "--example", "--profile", "sam", "--json"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    memories = json.loads(done.stdout)["memories"]
    assert memories["active"] > 0 and memories["pending"] > 0
