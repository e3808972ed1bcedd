"""How a set-up talks to the operator."""

from collections.abc import Callable
from typing import Protocol

Say = Callable[[str], object]


class Ask(Protocol):
    """Like `input`: the question is shown as it is. A secret answer is not echoed."""

    def __call__(self, question: str, secret: bool = False) -> str: ...


def agrees(ask: Ask, question: str) -> bool:
    return ask(f"{question} (y/N): ").strip().lower() in ("y", "yes")
