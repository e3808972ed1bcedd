"""The latest few thousand embeddings, for finding a change or a repeat that shares no word with the earlier memory."""

import numpy as np

from skills.text.vectors import Vectors


class Recent:
    def __init__(self, room: int) -> None:
        self._room = room
        self._ids: list[int] = []
        self._rows: Vectors | None = None
        self._added = 0

    def add(self, memory_id: int, vector: Vectors) -> None:
        if self._rows is None:
            self._rows = np.zeros((self._room, len(vector)), np.float32)
        if len(vector) == self._rows.shape[1]:
            place = self._added % self._room
            self._rows[place] = vector
            self._ids[place : place + 1] = [memory_id]
            self._added += 1

    def near(self, vector: Vectors, least: float) -> list[int]:
        """Ids, the most alike first. Some may have been removed since."""
        if self._rows is None or len(vector) != self._rows.shape[1]:
            return []
        # einsum stays on one core, where a BLAS call would wake a thread for each.
        likeness = np.einsum("ij,j->i", self._rows[: len(self._ids)], vector)
        places = np.flatnonzero(likeness >= least)
        return [self._ids[place] for place in places[np.argsort(-likeness[places])]]
