"""An approved procedure as a SKILL.md."""

import json

from skills.memory.showing import last_said, limits
from skills.procedures.skill import Skill
from skills.text.strings import day, shorten, squeeze

LONGEST_DESCRIPTION = 1024
MOST_LINES = 20  # In a section. With each line's own limit, that keeps the file under Hermes's 100,000 characters.
LONGEST_LINE = 1000


def _quoted(text: str) -> str:
    """A JSON string is a YAML one too, but for the characters that YAML does not allow in a file."""
    return json.dumps("".join(each for each in text if each not in "\ufffe\uffff"), ensure_ascii=False)


def render(skill: Skill) -> str:
    memory = skill.memory
    description = shorten(squeeze(skill.description or memory.text), LONGEST_DESCRIPTION)
    head = ["---", f"name: {_quoted(skill.name)}", f"description: {_quoted(description)}"]
    head += ["metadata:", "  hermes:", "    tags: [hearthkeep]", "---"]
    said = day(last_said(memory))
    about = "The user approved this procedure" + f", and last described it on {said}" * bool(said) + "."
    parts = ["\n".join(head), f"# {shorten(description, 80)}", about, f"> {squeeze(memory.text)}"]
    parts += [f"Limits: {squeeze(limits(memory))}."] * bool(limits(memory))
    sections = {
        "When to use": skill.triggers,
        "Steps": skill.steps,
        "Pitfalls": skill.pitfalls,
        "Verification": skill.verification,
    }
    for heading, lines in sections.items():
        marked = [
            f"{f'{number}.' if heading == 'Steps' else '-'} {shorten(squeeze(each), LONGEST_LINE)}"
            for number, each in enumerate(lines[:MOST_LINES], 1)
        ]
        marked += [f"- And {len(lines) - MOST_LINES} more, in the quotation above."] * (len(lines) > MOST_LINES)
        parts += [f"## {heading}", "\n".join(marked)] * bool(lines)
    return "\n\n".join(parts) + "\n"
