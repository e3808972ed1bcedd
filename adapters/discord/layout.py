"""Where each command stands among the slash commands: a few by themselves, the others grouped by purpose."""

from collections.abc import Sequence

from skills.core.chat import Usage

_ALONE = ("help", "import", "review", "remember", "recall", "search", "profile", "forget")
DESCRIPTIONS = {
    "memory": "List your memories, see where one came from, change it or share it.",
    "chats": "Get your old conversations in: export guides, share links and large uploads.",
    "task": "Your board, tasks and reminders.",
    "tidy": "Clear out repeats and outdated memories, and look after your skills.",
    "tidy skill": "The skills made from your procedures.",
    "agents": "Choose what your agents get, and connect them.",
    "agents hermes": "Keep Hermes supplied, and learn from your chats with it.",
    "agents server": "Push to and pull from memory servers such as Honcho and mem0.",
    "agents token": "The tokens with which agents reach you over MCP.",
    "me": "Your settings, spaces and accounts, and taking your data away.",
    "me model": "Choose a chat model for a job, and cap what it costs.",
}
_BY_TOPIC = {
    "Import": "chats",
    "Review": "memory",
    "Find": "memory",
    "Tidy": "tidy",
    "Agents": "agents",
    "Board": "task",
    "You": "me",
}
# By a command's first word: those that people would look for elsewhere than under their topic, or by another name.
_MOVED = {
    "memories": "memory list",
    "history": "memory history",
    "pin": "memory pin",
    "unpin": "memory unpin",
    "share-memory": "memory share",
    "unshare-memory": "memory unshare",
    "household": "memory household",
    "conversations": "chats list",
    "skills": "tidy skill list",
    "mode": "me mode",
    "cards": "me cards",
    "export": "me export",
    "erase-me": "me erase",
    "model": "me model",
    "models": "me model list",
}


def _path(usage: Usage) -> str:
    first, _, second = usage.name.partition(" ")
    if first in _MOVED:
        return f"{_MOVED[first]} {second}".strip()
    if usage.name == "disconnect hermes":
        return "agents hermes disconnect"
    group = _BY_TOPIC.get(usage.topic, first)
    return usage.name if usage.name in _ALONE or group == first else f"{group} {usage.name}"


def paths(usages: Sequence[Usage]) -> dict[str, Usage]:
    """Each command by the words that follow the slash."""
    wanted = [(_path(usage), usage) for usage in usages]
    taken = {path for path, _ in wanted}
    placed = {}
    for path, usage in wanted:
        if any(other.startswith(f"{path} ") for other in taken):
            # Discord cannot run a command that has subcommands, so it becomes one of them.
            path = next(f"{path} {word}" for word in ("show", "list", "run") if f"{path} {word}" not in taken)
        placed[path] = usage
    return placed
