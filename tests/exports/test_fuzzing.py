import json
import subprocess
import sys
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from skills.text.strings import clean
from tests.exports.invented import chatgpt, claude, load


def test_damaged_input_ends_in_a_result_or_a_refusal():
    command = [sys.executable, "-m", "tests.exports.fuzzing", "suite", "800"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr[-3000:]
    assert min(json.loads(run.stdout)[end] for end in ("read", "refused")) > 100


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    texts=st.lists(st.text().filter(lambda text: clean(text).strip()), min_size=1, max_size=4),
    build=st.sampled_from([chatgpt, claude]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    indent=st.sampled_from([None, 2, "\t"]),
)
def test_whatever_was_typed_comes_back(tmp_path_factory, texts, build, encoding, indent):
    export = json.dumps([build(str(n), text) for n, text in enumerate(texts)], ensure_ascii=False, indent=indent)
    result = load(tmp_path_factory.mktemp("typed"), export.encode(encoding))
    assert result.texts() == [clean(text).strip() for text in texts]
