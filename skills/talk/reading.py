"""From what the network heard to a command and its arguments, or to a choice when it is unsure."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from skills.text.english import FINITE, GRAMMAR, ME

if TYPE_CHECKING:  # It would load NumPy at every start.
    from skills.talk.network import Heard

# The chance that an intent needs: to change something at once, to put a question first, and only to show something.
TO_CHANGE, TO_ASK, TO_SHOW = 0.7, 0.6, 0.5
WORTH_OFFERING = 0.04
CHANGES = ("remember", "undo", "task-add", "task-done", "task-cancel", "snooze", "timezone", "space", "dream")
ASKS = (
    *("forget", "forget-topic", "forget-chat", "erase-me", "undo-import", "never", "link"),
    *("approve", "reject", "approve-all", "reject-all"),
)
SMALL_TALK = ("greeting", "thanks", "chatter", "errand")
# Doubt between the intents of one group is no reason to ask.
ALIKE = (
    ("recall", "search", "history"),
    ("profile", "memories"),
    ("board", "status"),
    ("help", "guide", "upload", "import"),
    ("forget", "forget-topic", "forget-chat"),
    SMALL_TALK,
)
# The command of each intent that is not named after one, and what its button says.
COMMANDS = {
    **dict.fromkeys(("forget-topic", "forget-chat"), "forget"),
    **dict.fromkeys(("approve-all", "reject-all"), "review"),
    **dict.fromkeys(("import", "import-dry"), "guide"),
    "task-add": "task add",
    "task-done": "task done",
    "task-cancel": "task cancel",
    "privacy": "join",
    "agents": "help",
}
LABELS = {
    "remember": "Remember it",
    "recall": "Look it up",
    "search": "Search my history",
    "forget": "Forget it",
    "task-add": "Add a task",
    "task-done": "Mark a task done",
    "task-cancel": "Cancel a task",
    "snooze": "Move a reminder",
    "undo": "Undo my last change",
    "board": "Show my tasks",
    "profile": "Show my profile",
    "review": "Review",
    "export": "Export my data",
    "guide": "How to import",
    "status": "Show status",
    "help": "Help",
}
_WORDS_AS = {"forget": "about", "forget-topic": "topic", "forget-chat": "chat", "never": "words", "timezone": "zone"}
_FORMATS = ("markdown", "obsidian", "gbrain", "openclaw", "hermes")
_IN_MID_CLAUSE = FINITE | (ME - {"me", "myself"}) | {"am", "not", "never"}
_ASKING = re.compile(r"(?i)(?:what|who|where|when|which|why|how)(?:['’]?s)?\b")
_OPENING = re.compile(r"(?i)(?:please )?remember(?: that)?[:,]? ")
_SETTING = re.compile(r"(?i)(?:please )?(?:change|update|set) (my [\w ]{1,30}?) to (?!say\b)(.+)")
_OF_MINE = re.compile(r"(?i)\b(?:my|our) (?!memor|profile|notes|records|agents|\w+ space)")
_TELLING = re.compile(r"\d|(?<![.!?] )\b[A-Z][a-z]|(?i:\b(?:not|no|never|but|except)\b)")


@dataclass(frozen=True)
class Reading:
    command: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    intent: str = ""  # Empty for a command that was typed as one.
    space: str = ""
    choices: tuple[str, ...] = ()  # The intents to choose from, when it is unsure.

    def json(self) -> dict[str, Any]:
        arguments = self.arguments | ({"space": self.space} if self.space else {})
        return {"command": self.command, "arguments": arguments, "choices": list(self.choices)}


def reading_of(heard: "Heard") -> Reading:
    ranked = sorted(heard.chances, key=lambda each: -heard.chances[each])
    best, asks = ranked[0], heard.text.endswith(("?", "？"))
    chance = sum(heard.chances[each] for each in next((group for group in ALIKE if best in group), [best]))
    if chance >= (TO_CHANGE if best in CHANGES else TO_ASK if best in ASKS else TO_SHOW):
        if best in SMALL_TALK:
            return Reading(intent=best)
        # Whatever the network thinks, a bare question is no fact.
        is_question = best == "remember" and asks and heard.text.startswith(heard.what)
        if not is_question and (reading := meant(best, heard)):
            return reading
    may_change = any(heard.chances[each] > 0.25 for each in (*CHANGES, *ASKS) if each != "remember")
    if (asks or _ASKING.match(heard.text)) and not may_change:
        return Reading("recall", {"query": heard.text}, "recall")
    likely = [each for each in ranked[:3] if each in LABELS and heard.chances[each] >= WORTH_OFFERING]
    choices = [each for each in dict.fromkeys([*likely, "recall", "remember"]) if meant(each, heard)]
    return Reading(choices=tuple(choices[: max(2, len(likely))]))


def meant(intent: str, heard: "Heard") -> Reading | None:
    """The message read as this intent. None if it lacks what that needs."""
    if (arguments := _arguments(intent, heard)) is None:
        return None
    return Reading(COMMANDS.get(intent, intent), arguments, intent, "" if intent == "space" else heard.space)


def _arguments(intent: str, heard: "Heard") -> dict[str, Any] | None:
    what, numbers = heard.what, [int(each) for each in re.findall(r"\b\d{1,18}\b", heard.text)]
    numbered = numbers and re.fullmatch(r"(?:[#\d, ]|and)+", what)
    match intent:
        case "remember":
            return {"text": _whole(heard)}
        case "recall" if _ASKING.match(heard.text) and not re.search(r"(?i)\b(?:you|u)\b", heard.text):
            return {"query": heard.text}  # Its first word says what sort of answer is wanted.
        case "recall" | "search":
            return {"query": what if set(what.lower().split()) - GRAMMAR else heard.text}
        case "history":
            return {"id": heard.text}
        case "task-add":
            return {"title": what} | ({"due": heard.when} if heard.when else {}) if what else None
        case "task-done" | "task-cancel" | "snooze":
            which = {"id": int(re.findall(r"\d+", what)[0][:18])} if numbered else {"task": what}
            return which | ({"until": heard.when} if intent == "snooze" and heard.when else {})
        case "forget" if numbered:
            return {"ids": numbers}
        case "approve" | "reject":
            return {"ids": numbers} if numbers else None
        case "why":
            return {"id": numbers[0]} if numbers else None
        case "approve-all" | "reject-all":
            return {"all": intent.removesuffix("-all")}
        case "timezone" if not what:
            return {}
        case "space":
            return {"name": heard.space} if heard.space else {}
        case "guide" | "import":
            return {"vendor": heard.source} if heard.source else {}
        case "export":
            return next(({"format": each} for each in _FORMATS if each in heard.text.lower()), {})
        case "agents":
            return {"command": "agents"}
        case "unclear":
            return None
    if intent in _WORDS_AS:
        return {_WORDS_AS[intent]: what} if what else None
    return {}


def _whole(heard: "Heard") -> str:
    """What to remember. It is never cut in mid-clause, or from a number, a name or a denial that follows."""
    if setting := _SETTING.fullmatch(heard.text):
        return f"M{setting[1][1:]} is {setting[2]}"
    start = heard.text.find(heard.what)
    end = start + len(heard.what)
    before, said = (re.findall(r"\w+", re.sub("['’]", "", each.lower())) for each in (heard.text[:start], heard.what))
    # "Remember my birthday, it's on 2 March" needs its first half.
    if set(before[-1:]) & _IN_MID_CLAUSE or (_OF_MINE.search(heard.text[:start]) and not ME & set(said)):
        start = opening.end() if (opening := _OPENING.match(heard.text)) else 0
    rest = re.sub(rf"(?i)\b(?:do not|never) forget\b|{re.escape(heard.space)}", "", heard.text[end:])
    if not heard.what or _TELLING.search(rest) or len(rest.split()) > 6:
        end = len(heard.text)
    text = heard.text[start:end]
    return text[0].upper() + text[1:] if re.fullmatch("[a-z'’]+", text.split()[0]) else text
