"""Write a labelled history as the JSON that the scorer reads: `python to_json.py ohio.txt > ohio.json`.

Each line of a history is one conversation, `Title :: turn // turn`, and the lines are spread evenly over three years.
Labels stand in braces around the words they mark:

    {KIND PAIRS|a fact to keep|a question that it answers}   PAIRS and the question are optional
    {maybe|a doubtful fact}
    {!WHY|a trap}    {!secret|a trap|the secret itself}

A pair's name is on two facts, and its letter says how they relate: c changed, s same, u unrelated.
"""

import json
import re
import sys
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

LABEL = re.compile(r"\{([^|{}]+)\|([^|{}]+)(?:\|([^|{}]+))?\}")
RELATIONS = {"c": "changed", "s": "same", "u": "unrelated"}
FIRST_DAY = date(2023, 1, 9)
SPAN = timedelta(days=3 * 365)


def read(path):
    lines = [line for line in Path(path).read_text(encoding="utf-8").splitlines() if line and not line.startswith("#")]
    chats, questions, paired = [], [], defaultdict(list)
    for number, line in enumerate(lines):
        title, text = line.split(" :: ")
        chat = {
            "id": f"c{number:03}",
            "title": title,
            "date": (FIRST_DAY + SPAN * number / len(lines)).isoformat(),
            "turns": LABEL.sub(r"\2", text).split(" // "),
            "keep": [],
            "maybe": [],
            "traps": [],
        }
        for turn, labelled in enumerate(text.split(" // ")):
            for head, span, extra in LABEL.findall(labelled):
                kind, *names = head.split()
                mark = {"turn": turn, "span": span}
                if kind.startswith("!"):
                    chat["traps"].append(mark | {"why": kind[1:]} | ({"value": extra} if extra else {}))
                elif kind == "maybe":
                    chat["maybe"].append(mark)
                else:
                    chat["keep"].append(mark | {"kind": kind})
                    if extra:
                        questions.append({"ask": extra, "span": span})
                    for name in names:
                        paired[name].append(span)
        chats.append(chat)
    if odd := [name for name, spans in paired.items() if len(spans) != 2]:
        raise ValueError(f"{path}: a pair's name must be on exactly two facts: {', '.join(odd)}")
    pairs = [{"old": old, "new": new, "relation": RELATIONS[name[0]]} for name, (old, new) in paired.items()]
    return {"conversations": chats, "pairs": pairs, "questions": questions}


if __name__ == "__main__":
    print(json.dumps(read(sys.argv[1]), ensure_ascii=False, indent=1))
