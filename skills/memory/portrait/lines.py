"""Clauses gathered into labelled lines, and as many of them as a budget holds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from skills.memory.portrait import outline
from skills.memory.portrait.clauses import Clause, Heading
from store.records import Memory

Measure = Callable[[str], int]


@dataclass(frozen=True)
class Line:
    heading: Heading
    clauses: tuple[Clause, ...]

    def adding(self, clause: Clause) -> "Line":
        return Line(self.heading, (*self.clauses, clause))

    @property
    def label(self) -> str:
        return self.heading.label

    @property
    def section(self) -> str:
        return self.heading.section

    @cached_property
    def body(self) -> str:
        ordered = sorted(
            self.clauses, key=lambda each: (not each.leads, not each.text.startswith("born "), -each.score)
        )
        return "; ".join(dict.fromkeys(each.text for each in ordered if each.text))

    @cached_property
    def text(self) -> str:
        return f"{self.label}: {self.body}" if self.body else self.heading.alone or self.label

    @property
    def memories(self) -> tuple[Memory, ...]:
        """All that it rests on, with the one that gave its label a name."""
        told = [*(memory for each in self.clauses for memory in each.memories), *filter(None, [self.heading.source])]
        return tuple({each.id: each for each in told}.values())

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(each.id for each in self.memories)

    @cached_property
    def score(self) -> float:
        return max(each.score for each in self.clauses)

    @cached_property
    def order(self) -> tuple[int, float, float]:
        place = 0 if self.section == outline.REST else self.heading.place
        return outline.SECTIONS.index(self.section), place, -self.score


def in_order(lines: Iterable[Line]) -> list[Line]:
    return sorted(lines, key=lambda each: each.order)


@dataclass(frozen=True)
class Portrait:
    lines: tuple[Line, ...] = ()
    left_out: list[Memory] = field(default_factory=list)  # The most important first.
    over: list[Memory] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(each.text for each in self.lines)

    @property
    def memories(self) -> list[Memory]:
        return list({memory.id: memory for each in self.lines for memory in each.memories}.values())

    def sections(self) -> dict[str, list[Line]]:
        found: dict[str, list[Line]] = {}
        for each in self.lines:
            found.setdefault(each.section, []).append(each)
        return found


def fill(
    ranked: Sequence[Clause], budget: int | None, measure: Measure = len, wanted: Callable[[Clause], bool] = bool
) -> Portrait:
    """Take each wanted clause that still fits. None is cut short, as its limits come last."""
    lines: dict[str, Line] = {}
    costs: dict[str, int] = {}
    used = 0
    for clause in (each for each in ranked if wanted(each) and not each.over):
        label = clause.heading.label
        line = lines.get(label, Line(clause.heading, ())).adding(clause)
        cost = 0 if budget is None else measure(f"{line.text}\n")
        if budget is None or used + cost - costs.get(label, 0) <= budget:
            used += cost - costs.get(label, 0)
            lines[label], costs[label] = line, cost
    told = {key for each in lines.values() for key in each.ids}
    untold = [(each.over, memory) for each in ranked for memory in each.memories if memory.id not in told]
    return Portrait(
        tuple(in_order(lines.values())),
        [memory for over, memory in untold if not over],
        [memory for over, memory in untold if over],
    )
