"""A task's progress, on one line of the terminal that is wiped afterwards."""

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn


class ProgressBar:
    def __init__(self) -> None:
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(16),
            TaskProgressColumn(),
            TimeRemainingColumn(compact=True),
            TextColumn("{task.fields[counts]}", markup=False),
            console=Console(stderr=True),
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self._stage = ""
        self._task: TaskID | None = None
        self._progress.start()

    def show(self, stage: str, done: float | None, counts: str) -> None:
        """`done` runs from 0 to 1. Each stage has its own estimate of the time left."""
        if self._task is None or stage != self._stage:
            if self._task is not None:
                self._progress.remove_task(self._task)
            self._stage, self._task = stage, self._progress.add_task(stage, total=None, counts="")
        total = None if done is None else 1
        self._progress.update(self._task, total=total, completed=done, counts=counts.replace("\n", "  "))

    def close(self) -> None:
        self._progress.stop()
