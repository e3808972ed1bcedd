"""The words beside an upload: which space it is for, which years of it, and whether only to look."""

import re
import time
from typing import Any

from skills.core.app import App
from skills.core.chat import Caller
from skills.memory.joining import known
from skills.recall.periods import period
from skills.talk.reading import TO_SHOW
from skills.talk.understanding import as_typed, listen
from skills.text.strings import day


async def import_options(app: App, caller: Caller, caption: str) -> dict[str, Any]:
    """The arguments of `import` that a caption asks for."""
    if not caption:
        return {}
    if (typed := as_typed(caption, local=False)) and typed.certain and typed.command.name == "import":
        if typed.mistake:
            raise typed.mistake
        return typed.values
    heard = await listen(app, caption)
    options: dict[str, Any] = {"dry_run": True} if heard.chances["import-dry"] >= TO_SHOW else {}
    async with app.db.read() as tx:
        profile = await known(tx, caller)
        spaces = [each.name for each in await tx.profiles.spaces(profile.id)] if profile else []
    called_a_space = [each for each in spaces if re.search(rf"(?i)(?<!\w){re.escape(each)} space\b", caption)]
    # A new space is made only where the word is said: "from my old laptop" names none.
    if heard.space and (heard.space.lower() in spaces or re.search(r"(?i)\bspace\b", caption)):
        options["space"] = heard.space.lower()
    elif len(called_a_space) == 1:
        options["space"] = called_a_space[0]
    # "My export from yesterday" says when it was made, so only a word of limit narrows it.
    limits = re.search(r"(?i)\b(only|just the|just this|since|before|after)\b", caption)
    if limits and heard.chances["import"] >= TO_SHOW and heard.when and (named := period(heard.when, time.time())):
        options |= {"after": day(named.start)} if named.start else {}
        options |= {"before": day(named.end)} if named.end < time.time() else {}
    return options


def understood(options: dict[str, Any]) -> str:
    """What to say before the import's own answer. It names no space, because others may read it."""
    parts = {
        "space": "It goes in the space that you named.",
        "dry_run": "I will only look, and store nothing.",
        "after": f"I leave out conversations begun before {options.get('after')}.",
        "before": f"I leave out conversations begun on or after {options.get('before')}.",
    }
    return "".join(f"{said} " for name, said in parts.items() if name in options)
