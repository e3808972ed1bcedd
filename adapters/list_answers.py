"""Reads answers to a numbered list: "approve 1 3-5, reject 2", "edit 4 new text", "approve rest"."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from adapters.choices import Choice, asks_yes_or_no, named, plain
from skills.core.errors import Refusal

_GAP = re.compile(r"(?:[\s,;.&]|\band\b)*", re.IGNORECASE)
_NUMBERS = re.compile(
    r"(?P<first>\d{1,6})(?:\s*(?:[-–—]|to)\s*(?P<last>\d{1,6}))?(?![\w-])|(?P<word>all|(?:the )?rest)\b",
    re.IGNORECASE,
)
_NEW_TEXT = re.compile(r"[.:]?[ \t]*(.*)")


@dataclass(frozen=True)
class ListAnswer:
    number: int
    choice: Choice
    text: str = ""


def read_list_answers(
    text: str, items: Sequence[Sequence[Choice]], closed: Iterable[str] = ()
) -> list[ListAnswer] | None:
    """None if the text is no answer to the list. A Refusal if it is a faulty one, so that none of it is acted on.

    `closed` are words that the list once took, and that deserve a refusal rather than silence.
    """
    labels = sorted({plain(choice.label) for item in items for choice in item} | {*closed}, key=len, reverse=True)
    if not labels:
        return None
    verb = re.compile(rf"({'|'.join(map(re.escape, labels))})(?![^\W\d]):?", re.IGNORECASE)
    answers: list[ListAnswer] = []
    sweeps: list[str] = []
    covered: list[tuple[str, range]] = []
    at = _skip(text, 0)
    while at < len(text):
        found = verb.match(text, at)
        selection = found and _NUMBERS.match(text, _skip(text, found.end()))
        if found and re.match(r"\s*#\d", text[found.end() :]):
            # Entry 1 may well be memory #2.
            raise Refusal("Use the numbers at the start of the lines, not those after #. I did nothing.")
        if not found or not selection:
            if answers or sweeps:
                raise Refusal("I could not read all of that, so I did nothing. Write a word, then numbers: 1 3-5.")
            return None
        label = found[1]
        while selection:
            at = selection.end()
            if selection["word"]:
                sweeps.append(label)
            else:
                first, last = sorted((int(selection["first"]), int(selection["last"] or selection["first"])))
                if first < 1 or last > len(items):
                    raise Refusal(f"The list goes from 1 to {len(items)}, so I did nothing. Check the numbers.")
                answers += _applying(label, range(first, last + 1), items)
                covered.append((label, range(first, last + 1)))
                if answers[-1].choice.takes_text and (rest := _NEW_TEXT.match(text, at)):
                    if first != last:
                        raise Refusal(f"“{label}” takes one number at a time, so I did nothing.")
                    answers[-1], at = ListAnswer(first, answers[-1].choice, rest[1].strip()), rest.end()
                    break
            selection = _NUMBERS.match(text, _skip(text, at))
        at = _skip(text, at)
    if not answers and not sweeps:
        return None
    answers = _consistent(answers, sweeps, items)
    for label, numbers in [*covered, *((each, range(1, len(items) + 1)) for each in sweeps)]:
        _refuse_if_passed_over(label, set(numbers) - {answer.number for answer in answers}, items)
    return answers


def _refuse_if_passed_over(label: str, numbers: set[int], items: Sequence[Sequence[Choice]]) -> None:
    """An entry that waits for another kind of answer, as a conflict does, must not be skipped in silence."""
    if plain(label) != "undo" and (waiting := sorted(each for each in numbers if asks_yes_or_no(items[each - 1]))):
        words = ", ".join(f"“{plain(choice.label)} {waiting[0]}”" for choice in items[waiting[0] - 1])
        raise Refusal(f"“{label}” is not open for {spans(waiting)}, so I did nothing. It takes: {words}.")


def _consistent(answers: list[ListAnswer], sweeps: list[str], items: Sequence[Sequence[Choice]]) -> list[ListAnswer]:
    """ "all" and "rest" cover what no number names, so "approve all, reject 2" means what it says."""
    by_number: dict[int, ListAnswer] = {}
    for answer in answers:
        if by_number.setdefault(answer.number, answer) != answer:
            raise Refusal(f"You gave two answers for {answer.number}, so I did nothing. Give it one.")
    if len(sweeps) > 1:
        raise Refusal("Only one word can go with “all” or “rest”, so I did nothing. Give numbers for the others.")
    for label in sweeps:
        for answer in _applying(label, range(1, len(items) + 1), items):
            if answer.choice.takes_text:
                raise Refusal(f"“{label}” takes one number at a time, so I did nothing.")
            by_number.setdefault(answer.number, answer)
    return list(by_number.values())


def _applying(label: str, numbers: range, items: Sequence[Sequence[Choice]]) -> list[ListAnswer]:
    """A range passes over the entries that are already decided."""
    answers = [ListAnswer(number, choice) for number in numbers if (choice := named(items[number - 1], label))]
    if not answers:
        _refuse_if_passed_over(label, set(numbers), items)
        raise Refusal(f"“{label}” is not open for {spans(numbers)}, so I did nothing. Check the numbers.")
    return answers


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def spans(numbers: Iterable[int]) -> str:
    """ "1, 3-5"."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
