"""The distiller on the fifth of the real conversations that it was not trained on.

    python -m tests.benchmarks.real_chats [FILE]

FILE gets the English memories' texts alone, for a blind judge of their wording. Reading them beside their conversations
would spend the data. It needs the shared folder, and HEARTHKEEP_COMMAND if `hearthkeep` is not on the PATH.
"""

import json
import sys
from pathlib import Path

from skills.distil.builtin.training.corpus import real_rows
from tests.support.shared import SHARED

sys.path.insert(0, str(SHARED / "tools"))
from score import History, percent

UNFILTERED = "sharegpt_lme"


def figures(history, chats):
    keys = {chat["id"] for chat in chats}
    own = (m | {"evidence": [e for e in m["evidence"] if e["conversation"] in keys]} for m in history.memories)
    memories = [memory for memory in own if memory["evidence"]]
    active = [memory for memory in memories if memory["status"] == "active"]
    facts = sum(len(chat["keep"]) for chat in chats)
    return {
        "conversations": len(chats),
        "facts": facts,
        "precision": history.precision(memories),
        "recall": percent(len({span for memory in memories for span in history.facts(memory)}), facts),
        "unreviewed": len(active),
        "unreviewed_precision": history.precision(active),
    }


if __name__ == "__main__":
    chats = [row | {"title": None, "date": "2023-06-01"} for row in real_rows(held_out=True)]
    history = History({"conversations": chats})
    english = [chat for chat in chats if chat["lang"] == "en"]
    parts = {
        "English": english,
        "unfiltered": [chat for chat in chats if chat["source"] == UNFILTERED],
        "other languages": [chat for chat in chats if chat["lang"] != "en"],
    }
    for name, part in parts.items():
        print(name, json.dumps(figures(history, part)))
    if sys.argv[1:]:
        keys = {chat["id"] for chat in english}
        texts = (memory["text"] for memory in history.memories if memory["evidence"][0]["conversation"] in keys)
        Path(sys.argv[1]).write_text("\n".join(texts) + "\n", "utf-8")
