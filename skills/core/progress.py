"""A progress bar in plain text, with the time left."""

import time

WIDTH = 16


class Meter:
    def __init__(self) -> None:
        self._stage = ""
        self._from = (0.0, 0.0)

    def read(self, stage: str, done: float | None, counts: str) -> str:
        if done is None:
            return counts or "Working."
        now, done = time.monotonic(), min(max(done, 0.0), 1.0)
        if stage != self._stage:
            self._stage, self._from = stage, (now, done)
        began, then = self._from
        filled = int(done * WIDTH)
        line = f"{'█' * filled}{'░' * (WIDTH - filled)} {int(done * 100)}%"
        if then < done < 1:
            line += f", {duration((now - began) * (1 - done) / (done - then))} left"
        return f"{line}\n{counts}".strip()


def duration(seconds: float) -> str:
    if seconds < 55:
        return f"about {max(5, round(seconds / 5) * 5)} s"
    return f"about {round(seconds / 60)} min" if seconds < 5400 else f"about {seconds / 3600:.1f} h"
