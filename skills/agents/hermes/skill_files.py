"""An approved procedure as a SKILL.md."""

import re

from skills.memory.showing import last_said, limits
from skills.procedures.skill import Skill
from skills.text.markup import escape, front_matter
from skills.text.strings import clean, day, shorten, squeeze

LONGEST_DESCRIPTION = 1024
MOST_LINES = 20  # In a section. With each line's own limit, that keeps the file under Hermes's 100,000 characters.
LONGEST_LINE = 1000
LONGEST_QUOTATION = 15_000

_CODE = re.compile(r"(?<!`)`[^`]+`(?!`)")
# Hermes runs !`this` in a shell and fills in its own variables, anywhere in the file and whatever Markdown says.
_EXPANDED = re.compile(r"!(?=`)|\$(?=\{HERMES_)")
_FETCHED = re.compile(r"\](?=\()|<(?=\w)")


def render(skill: Skill) -> str:
    memory = skill.memory
    # Front matter is no Markdown, so a backslash would be read as one.
    description = _EXPANDED.sub(r"\g<0> ", _FETCHED.sub(r"\g<0> ", squeeze(skill.description or memory.text)))
    description = shorten(description, LONGEST_DESCRIPTION)
    head = front_matter(name=skill.name, description=description, metadata={"hermes": {"tags": ["hearthkeep"]}})
    about = "The user approved this procedure"
    if said := day(last_said(memory)):
        about += f", and last described it on {said}"
    title = _as_text(skill.description or memory.text, 80)
    parts = [head, f"# {title}", f"{about}.", f"> {_as_text(memory.text, LONGEST_QUOTATION)}"]
    if limits(memory):
        parts.append(f"Limits: {_as_text(limits(memory), LONGEST_LINE)}.")
    sections = {
        "When to use": skill.triggers,
        "Steps": skill.steps,
        "Pitfalls": skill.pitfalls,
        "Verification": skill.verification,
    }
    for heading, lines in sections.items():
        marked = [
            f"{f'{number}.' if heading == 'Steps' else '-'} {_as_text(each, LONGEST_LINE)}"
            for number, each in enumerate(lines[:MOST_LINES], 1)
        ]
        if len(lines) > MOST_LINES:
            marked.append(f"- And {len(lines) - MOST_LINES} more, in the quotation above.")
        if lines:
            parts += [f"## {heading}", "\n".join(marked)]
    return "\n\n".join(parts) + "\n"


def _as_text(words: str, longest: int) -> str:
    """One line with no markup but inline code, in which an escape would change the command."""
    words = shorten(squeeze(clean(words)), longest)
    between, code = escape(_CODE.sub("\0", words)).split("\0"), _CODE.findall(words)
    line = _EXPANDED.sub(r"\g<0> ", "".join(plain + kept for plain, kept in zip(between, [*code, ""], strict=True)))
    # Cutting the escaped line could open a piece of code, so the words are cut instead.
    return line if len(line) <= longest else _as_text(shorten(words, len(words) * longest // len(line)), longest)
