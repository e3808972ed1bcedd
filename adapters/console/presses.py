"""Which buttons of the last reply a typed line presses."""

from collections.abc import Iterable

from adapters.choices import choices
from adapters.list_answers import read_list_answers
from skills.core.errors import Refusal
from skills.core.replies import Button, Reply

# These are commands too, which count memories. Beside a numbered list they must count its items.
_DECISIONS = ("approve", "reject", "edit", "keep", "undo", "remove")


def labelled(buttons: Iterable[Button], label: str) -> Button | None:
    return next((button for button in buttons if button.label.lower() == label.lower()), None)


def presses_in(line: str, last: Reply) -> list[tuple[Button, str | None]]:
    """Each button, with the text typed for its form."""
    only_item = last.items[0].buttons if len(last.items) == 1 else ()
    if button := labelled((*last.buttons, *only_item), line):
        return [(button, None)]
    if last.question and line.lower() in ("y", "yes", "n", "no"):
        return [(last.buttons[0 if line[0] in "yY" else -1], None)]
    if not (buttons := {button.token: button for item in last.items for button in item.buttons}):
        return []
    try:
        answers = read_list_answers(line, [choices(item.buttons) for item in last.items], _DECISIONS)
    except Refusal as refusal:
        raise Refusal(f"{refusal} To name a memory by its own number, start with a slash.") from None
    return [(buttons[answer.choice.token], answer.text or None) for answer in answers or ()]
