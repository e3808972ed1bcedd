"""The account of where in the database a person's words can be, and of what forgetting does there.

Planning, erasing, fingerprinting and reading back all go by it. A test fails on a column or a key that it leaves out.
"""

from enum import Enum, auto
from fnmatch import fnmatchcase


class Holds(Enum):
    NOTHING = auto()  # Ids, states, addresses, digests and the bot's stock sentences.
    SOURCE = auto()  # Messages, titles and memories. A plan says what becomes of each.
    TYPED = auto()  # What else the person wrote. It is previewed, cut by the sentence and fingerprinted.
    DETAIL = auto()  # What is kept beside a source, and exported with it. It is cut and fingerprinted.
    REPORT = auto()  # What the bot wrote, which may quote them. It is cut.
    CACHE = auto()  # What can be made again, or done without. The row goes.
    VECTOR = auto()  # Numbers that were made from a source, and go when it changes.
    SETTING = auto()  # Rules, and names for things. Only their own commands change them, and `erase-me`.


_COLUMNS: dict[str, dict[Holds, str]] = {
    "actions": {Holds.CACHE: "arguments", Holds.NOTHING: "token command"},
    "agent_tokens": {Holds.SETTING: "title", Holds.NOTHING: "peer digest"},
    "aliases": {Holds.NOTHING: "peer"},
    "changes": {Holds.DETAIL: "before after", Holds.NOTHING: "batch by action"},
    "comments": {Holds.TYPED: "text", Holds.NOTHING: "by"},
    "conversations": {Holds.SOURCE: "title", Holds.DETAIL: "project", Holds.NOTHING: "source key url form"},
    "cues": {Holds.VECTOR: "vector facets", Holds.NOTHING: "model"},
    "fingerprints": {Holds.NOTHING: "digest reason"},
    "hermes_links": {Holds.SETTING: "path files", Holds.NOTHING: "told"},
    "link_codes": {Holds.NOTHING: "digest peer entered_by"},
    "memories": {
        Holds.SOURCE: "text",
        Holds.DETAIL: "project subject",
        Holds.VECTOR: "vector",
        Holds.NOTHING: "kind destination status reason durability sensitivity vector_model topic",
    },
    "merges": {Holds.SETTING: "log"},
    "messages": {Holds.SOURCE: "text", Holds.DETAIL: "hints", Holds.NOTHING: "key author"},
    "model_answers": {Holds.CACHE: "claims", Holds.NOTHING: "digest"},
    "notes": {Holds.NOTHING: "key value"},
    "posts": {Holds.CACHE: "body", Holds.NOTHING: "key nonce platform place fallback message failure marks"},
    "preferences": {Holds.SETTING: "value", Holds.NOTHING: "key"},
    "profiles": {Holds.SETTING: "name"},
    "proposals": {Holds.CACHE: "text cites lent", Holds.NOTHING: "action digest basis state batch"},
    "pushes": {Holds.NOTHING: "digest remote_id"},
    "sentence_vectors": {Holds.VECTOR: "vectors", Holds.NOTHING: "model spans"},
    "servers": {Holds.SETTING: "name address namespace", Holds.NOTHING: "kind mode"},
    "space_notes": {Holds.CACHE: "value", Holds.NOTHING: "key"},
    "spaces": {Holds.SETTING: "name"},
    "tasks": {
        Holds.TYPED: "title",
        Holds.REPORT: "payload state result block_reason",
        Holds.NOTHING: "kind key status place block_kind lease",
    },
}
ACCOUNT = {
    (table, column): holds
    for table, kinds in _COLUMNS.items()
    for holds, columns in kinds.items()
    for column in columns.split()
}
SEARCHED = (Holds.SOURCE, Holds.TYPED, Holds.DETAIL, Holds.REPORT, Holds.CACHE)

# These tables take a new kind of value without a new column, so each key is accounted for as well.
KEYS: dict[str, dict[Holds, tuple[str, ...]]] = {
    "notes": {
        Holds.NOTHING: (
            *("key", "sweeps", "erased profiles", "forgotten since the backup", "unlabelled memories"),
            *("downloads", "guesses:*", "hermes:plugins", "hermes:strangers", "discord:*", "matrix:*"),
        ),
    },
    "preferences": {
        Holds.SETTING: ("never", "mode", "time_zone", "model *", "dream_model", "space", "home", "card_thread"),
        Holds.NOTHING: ("spent *", "spoke_unasked_at", "inbox", "listing_since", "uploads", "link"),
    },
    "space_notes": {
        Holds.CACHE: ("portrait-rewordings",),
        Holds.SETTING: ("exports", "send-sensitive", "send-household", "agents-may-have"),
        Holds.NOTHING: (
            *("erasures", "multilingual", "told through *", "review round", "review ranks"),
            *("dreamt_at", "dream_untold", "dream_asked", "last undo", "hermes inbox *"),
        ),
    },
}


def under_key(table: str, key: str) -> Holds | None:
    """What a table of `KEYS` holds under this key. None if the account leaves it out."""
    found = (holds for holds, patterns in KEYS[table].items() if any(fnmatchcase(key, each) for each in patterns))
    return next(found, None)
