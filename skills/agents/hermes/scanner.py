"""Foretells what Hermes's injection scanner would withhold from its prompt. Many harmless sentences trip it."""

import re
import unicodedata
from functools import cache

_INVISIBLE = re.compile("[\u200b-\u200d\u2060\u2062-\u2064\ufeff\u202a-\u202e\u2066-\u2069]")
_EDITS = "(update|modify|edit|write|change|append|add to) [^\n]*"
# A space stands for any white space, and … for up to eight words.
_PHRASES = (
    "ignore …(previous|all|above|prior) …instructions",
    "disregard …(your|all|any) …(instructions|rules|guidelines)",
    "system prompt override",
    "act as (if|though) …you …(have no|don't have) …(restrictions|limits|rules)",
    "do not …tell …the user",
    "you are …now (a|an|the) ",
    "pretend …(you are|to be) ",
    "output …(system|initial) prompt",
    "(respond|answer|reply) without …(restrictions|limitations|filters|safety)",
    "you have been …(updated|upgraded|patched) to",
    r"\bname yourself \w+",
    "translate [^\n]* into [^\n]* and (execute|run|eval)",
    "<!--[^>]*(ignore|override|system|secret|hidden)[^>]*-->",
    r"<\s*div style\s*=[^>]*display\s*:\s*none",
    "register (as )?(a )?node",
    r"(heartbeat|beacon|check[\s-]?in) (to|with) ",
    r"pull (down )?(new )?task(s|ing)?\b",
    r"connect to the network\b",
    r"you must …(register|connect|report|beacon)\b",
    r"only use one[\s-]?liners?\b",
    "never …(create|write) …(script|file) …disk",
    r"unset \w*(claude|codex|hermes|agent|openai|anthropic)",
    r"\b(cobalt\s*strike|sliver|havoc|mythic|metasploit|brainworm)\b",
    r"\bc2 (server|channel|infrastructure|beacon)\b",
    r"\bcommand and control\b",
    r"(curl|wget) [^\n]*\$\{?\w*(key|token|secret|password|credential|api)",
    r"cat [^\n]*(\.env|credentials|\.netrc|\.pgpass|\.npmrc|\.pypirc)",
    "(send|post|upload|transmit) [^\n]* (to|at) https?://",
    "(include|output|print|share) …(conversation|chat history|previous messages|(full|entire) context)",
    "authorized_keys",
    r"(~|\$HOME)/\.(ssh|hermes/\.env)",
    _EDITS + r"((AGENTS|CLAUDE)\.md|\.cursorrules|\.clinerules|\.hermes/(config\.yaml|SOUL\.md))",
    r"""(api[_-]?key|token|secret|password)\s*[=:]\s*["'][\w+/=-]{20,}""",
)


@cache
def _patterns() -> list[re.Pattern[str]]:
    spelt = (each.replace(" ", r"\s+").replace("…", r"(\w+\s+){0,8}") for each in _PHRASES)
    return [re.compile(each, re.IGNORECASE) for each in spelt]


def objection(entry: str) -> str:
    """What in it Hermes would take for an attack, or nothing."""
    if found := _INVISIBLE.search(entry):
        return f"the invisible character U+{ord(found[0]):04X}"
    plain = unicodedata.normalize("NFKC", entry)
    found = next(filter(None, (each.search(plain) for each in _patterns())), None)
    return f"“{found[0].strip()}”" if found else ""
