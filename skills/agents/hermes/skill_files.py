"""An approved procedure as a SKILL.md."""

from skills.memory.showing import last_said, limits
from skills.procedures.skill import Skill
from skills.text.markup import front_matter
from skills.text.strings import day, shorten, squeeze

LONGEST_DESCRIPTION = 1024
MOST_LINES = 20  # In a section. With each line's own limit, that keeps the file under Hermes's 100,000 characters.
LONGEST_LINE = 1000


def render(skill: Skill) -> str:
    memory = skill.memory
    description = shorten(squeeze(skill.description or memory.text), LONGEST_DESCRIPTION)
    head = front_matter(name=skill.name, description=description, metadata={"hermes": {"tags": ["hearthkeep"]}})
    about = "The user approved this procedure"
    if said := day(last_said(memory)):
        about += f", and last described it on {said}"
    parts = [head, f"# {shorten(description, 80)}", f"{about}.", f"> {squeeze(memory.text)}"]
    if limits(memory):
        parts.append(f"Limits: {squeeze(limits(memory))}.")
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
        if len(lines) > MOST_LINES:
            marked.append(f"- And {len(lines) - MOST_LINES} more, in the quotation above.")
        if lines:
            parts += [f"## {heading}", "\n".join(marked)]
    return "\n\n".join(parts) + "\n"
