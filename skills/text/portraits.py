"""The form of a written portrait, by which its lines are known again when they come back in an import."""

import re

HEADING = "About the user, from memories that they approved. “They” is the user, and quotes are their own words."
SECTIONS = (
    "Name and background",
    "Standing instructions",
    "Allergies, diet and health",
    "Household",
    "Home",
    "Work and study",
    "Projects",
    "Tools",
    "Other people",
    "Everything else",
)
POINTER = "Every memory is in memory/hearthkeep.md, in the user's own words."
_NOTES = re.compile(r" \([^()]*\)$")


def claims(line: str) -> list[str]:
    """Each clause of a line under its label, without the dates and limits that change as time passes."""
    label, _, body = line.partition(": ")
    return [f"{label}: {_NOTES.sub('', each)}" for each in body.split("; ")] if body else [label]


def without_portrait(markdown: str) -> str:
    """What an agent has added to a page that we wrote. Any other page is returned whole."""
    before, ours, after = markdown.partition(HEADING)
    if not ours:
        return markdown.replace(POINTER, "")
    kept, section = [before], ""
    for line in after.replace(POINTER, "").split("\n"):
        if line.startswith("#"):
            section = line.strip("# \r")
        if not (section in SECTIONS and line.startswith("- ") and ": " in line):
            kept.append(line)
    return "\n".join(kept)
