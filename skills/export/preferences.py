"""The settings that go along in a JSONL export. None that lets text leave does: a file must not be able to grant it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, get_args

from skills.commitments import clock
from skills.core.errors import Refusal
from skills.core.ports.saved import SavedSettings
from skills.memory.gate import Mode
from skills.memory.intake import RULES, rule
from skills.text.fingerprints import Forgotten
from skills.text.never import MOST_RULES
from store.database import Transaction
from store.records import Profile

MODE = "mode"


def of(preferences: Mapping[str, Any]) -> SavedSettings:
    return SavedSettings(preferences.get(RULES, []), preferences.get(MODE, ""), preferences.get(clock.PREFERENCE, ""))


async def put(tx: Transaction, profile: Profile, saved: SavedSettings, forgotten: Forgotten) -> tuple[int, int]:
    """Rules are joined, and what the profile has chosen here stands. Counts those added and those that are unfit."""
    here, rules = await tx.profiles.preferences(profile.id), []
    chosen = {MODE: saved.mode} if saved.mode in get_args(Mode) else {}
    for each in saved.never:
        with suppress(Refusal):
            if not forgotten.scrub(each)[1]:
                rules.append(rule(each))
    with suppress(Refusal):
        chosen |= {clock.PREFERENCE: clock.canonical_zone(saved.time_zone)} if saved.time_zone else {}
    joined = list(dict.fromkeys([*here.get(RULES, []), *rules]))
    unfit = len(saved) - len(rules) - len(chosen) + len(joined[MOST_RULES:])
    added = {name: value for name, value in chosen.items() if name not in here}
    for name, value in (added | {RULES: joined[:MOST_RULES] or None}).items():
        await tx.profiles.prefer(profile.id, name, value)
    return len(added) + len(joined[len(here.get(RULES, [])) : MOST_RULES]), unfit
