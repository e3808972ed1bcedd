"""The trained networks in weights/, on ONNX Runtime."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from adapters.models import vocabularies
from adapters.models.runtime import Resident, on_all_cores, session
from skills.core.ports.networks import Network, Row
from skills.text.vectors import Vectors

Vocabulary = vocabularies.English | vocabularies.Multilingual
FEW_ROWS = 8  # So few are a command that someone waits for, not an import.


class OnnxEncoder:
    def __init__(self, load: Callable[[], Vocabulary], files: Mapping[Network, Path], stands_back: bool) -> None:
        self._vocabulary = Resident(load)
        by_file = {path: Resident(partial(session, path)) for path in files.values()}
        self._sessions = {network: by_file[path] for network, path in files.items()}
        self._stands_back = stands_back

    def spell(self, word: str) -> Sequence[int]:
        return self._vocabulary.peek().spell(word)

    def run(self, network: Network, rows: Sequence[Row]) -> list[Vectors]:
        if not rows:
            return []
        with self._vocabulary.in_use() as vocabulary, self._sessions[network].in_use() as model:

            def run(row: Row) -> Vectors:
                # One row at a time: 8-bit arithmetic is scaled by the batch, so company would change its answer.
                inputs = {"words": vocabulary.vectors(row.pieces)[None], "types": np.array([row.types], np.int64)}
                outputs: Vectors = model.run(None, inputs)[0][0]
                return outputs

            return on_all_cores(run, rows, stands_back=self._stands_back and len(rows) > FEW_ROWS)

    def close(self) -> None:
        self._vocabulary.close()
        for each in self._sessions.values():
            each.close()


class OnnxNetworks:
    def __init__(self, folder: Path = vocabularies.WEIGHTS, *, stands_back: bool = False) -> None:
        networks: tuple[Network, ...] = ("finder", "writer", "pairs", "talk")
        own = {name: folder / f"{name}.onnx" for name in networks}
        self.english = OnnxEncoder(partial(vocabularies.English, folder), own, stands_back)
        shared = dict.fromkeys(networks[:2], folder / "multilingual.onnx")
        self.multilingual = OnnxEncoder(vocabularies.Multilingual, shared, stands_back)

    def close(self) -> None:
        self.english.close()
        self.multilingual.close()
