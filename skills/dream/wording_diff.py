"""Showing how a wording changed."""

from difflib import SequenceMatcher


def redline(before: str, after: str) -> str:
    """Removed words stand in [-these-] and added ones in {+these+}, which every platform can show."""
    old, new, parts = before.split(), after.split(), []
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        removed, added = " ".join(old[old_from:old_to]), " ".join(new[new_from:new_to])
        if tag == "equal":
            parts.append(removed)
        else:
            if removed:
                parts.append(f"[-{removed}-]")
            if added:
                parts.append(f"{{+{added}+}}")
    return " ".join(parts)
