"""How a set-up talks to the operator."""

from collections.abc import Callable
from typing import Protocol

Say = Callable[[str], object]


class Ask(Protocol):
    """Like `input`: the question is shown as it is. A secret answer is not echoed."""

    def __call__(self, question: str, secret: bool = False) -> str: ...


def agrees(ask: Ask, question: str) -> bool:
    return ask(f"{question} (y/N): ").strip().lower() in ("y", "yes")


def ask_or_keep(ask: Ask, question: str, saved: str, *, optional: bool = True) -> str:
    """The answer, which is `saved` for Enter, and empty for "none"."""
    if saved:
        hint = f" [Enter keeps {saved}" + ("; “none” clears it]" if optional else "]")
    else:
        hint = " [Enter for none]" if optional else ""
    answer = ask(f"{question}{hint}: ").strip()
    return "" if optional and answer.lower() == "none" else answer or saved
