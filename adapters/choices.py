"""Where there are no buttons, each becomes a word that can be typed and, on Matrix, a reaction."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from skills.core.replies import Button
from skills.text.strings import squeeze

YES, NO, PENCIL, BACK, STOP, SKIP = "✅", "❌", "✏️", "↩️", "🛑", "⏭️"
_ALIKE = {"yes": YES, "no": NO} | dict.fromkeys("👍✔☑✓👌🆗", YES) | dict.fromkeys("👎✖✗❎🚫⛔🗑", NO)
# Apps differ on the marks that ask for an emoji in colour or as text, and people on its skin tone.
_VARIANTS = dict.fromkeys([0xFE0E, 0xFE0F, *range(0x1F3FB, 0x1F400)])
_OTHERS = "🔵🟢🟠🟣🟡🔴🟤"


class Choice(BaseModel):
    label: str
    token: str
    reaction: str = ""

    @property
    def takes_text(self) -> bool:
        """Whether the words of a reply are its new text."""
        return self.reaction == PENCIL


def plain(words: str) -> str:
    """The form in which labels and reactions are compared."""
    return squeeze(words.translate(_VARIANTS)).casefold().rstrip(".!")


def meaning(words: str) -> str:
    """Like `plain`, with 👍 and "yes" as ✅, and so on."""
    return _ALIKE.get(plain(words), plain(words))


def choices(buttons: Sequence[Button]) -> list[Choice]:
    taken: list[Choice] = []
    for button in buttons:
        wishes = {
            YES: button.style == "yes",
            NO: button.style == "no",
            PENCIL: button.opens_form and button.command == "edit",
            STOP: plain(button.label) == "stop",
            BACK: plain(button.label) == "undo",
            SKIP: plain(button.label) == "skip",
        }
        fitting = [*(reaction for reaction, fits in wishes.items() if fits), *_OTHERS]
        reaction = next((each for each in fitting if all(each != other.reaction for other in taken)), "")
        taken.append(Choice(label=button.label, token=button.token, reaction=reaction))
    return taken


def named(offered: Iterable[Choice], words: str) -> Choice | None:
    """The choice that a reaction or a typed answer means."""
    words = plain(words)
    meanings = {words, meaning(words)} - {""}
    ranked = sorted(offered, key=lambda choice: plain(choice.label) != words)
    return next((choice for choice in ranked if meanings & {plain(choice.label), plain(choice.reaction)}), None)


def asks_yes_or_no(offered: Iterable[Choice]) -> bool:
    return any(choice.reaction == YES for choice in offered)
