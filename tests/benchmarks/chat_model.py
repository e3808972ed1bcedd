"""A chat model beside the built-in distiller, on the same short conversations, through the command line.

    tests/benchmarks/smollm2.sh &
    python -m tests.benchmarks.chat_model [built-in] [model] [--development] [--size N] [--url URL --model NAME]

The model is one that Ollama serves. Its answers are kept in --answers, so a second run needs no server unless the
requests have changed. Read the errors only with --development. It needs the shared folder, and HEARTHKEEP_COMMAND if
`hearthkeep` is not on the PATH.
"""

import argparse
import json
import sys
from itertools import chain
from pathlib import Path

import httpx

from skills.distil.builtin.training.corpus import real_rows
from skills.text.strings import checksum
from tests.benchmarks.histories import to_json
from tests.model.scripted import Raw, serving
from tests.support.peers import PEERS
from tests.support.shared import SHARED

sys.path.insert(0, str(SHARED / "tools"))
import score

GROUP = 10  # Conversations to an import, and so to a call. A larger size repeats the calls of a smaller one.
LONGEST = 300  # Characters that the person typed in a real conversation.


def samples(development, size):
    """Invented conversations, and real ones of which every other holds a fact. Each in the order of its ids' hashes."""
    if development:
        files = (SHARED / "data" / "labelled" / f"{name}.json" for name in ("life", "real"))
        invented, real = (json.loads(each.read_bytes())["conversations"] for each in files)
    else:
        invented = to_json.read(Path(to_json.__file__).with_name("held_out") / "colorado.txt")["conversations"]
        real = [row | {"title": None, "date": "2023-06-01"} for row in real_rows(held_out=True) if row["lang"] == "en"]
    invented, real = (sorted(each, key=lambda chat: checksum(chat["id"])) for each in (invented, real))
    short = [chat for chat in real if sum(map(len, chat["turns"])) <= LONGEST]
    pairs = zip((chat for chat in short if chat["keep"]), (chat for chat in short if not chat["keep"]), strict=False)
    return {"invented": invented[:size], "real": list(chain(*pairs))[:size]}


class InGroups(score.Product):
    def load(self, conversations):
        for start in range(0, len(conversations), GROUP):
            super().load(conversations[start : start + GROUP], "--no-distil")
            # What a model fails on blocks the task, and counts as missed.
            if (done := self.attempt("distil", "--yes")).returncode:
                print(done.stderr[-400:], file=sys.stderr)


def recorded(url, path, used):
    """Passes each call on to the model, unless its answer is on file."""
    answers = json.loads(path.read_bytes()) if path.exists() else {}

    def answer(call):
        if (key := checksum(json.dumps(call.body))) not in answers:
            response = httpx.post(url + call.path, json=call.body, timeout=None, trust_env=False)
            answers[key] = response.raise_for_status().json()
            path.write_text(json.dumps(answers, indent=1), "utf-8")
        used.append(answers[key])
        return Raw(200, answers[key])

    return answer


def figures(chats, models):
    def product():
        made = InGroups()
        made.env["HEARTHKEEP_MODELS"] = json.dumps(models)
        return made

    score.Product = product
    size = {"conversations": len(chats), "facts": sum(len(chat["keep"]) for chat in chats)}
    return size | score.distil({"conversations": chats})


def with_model(chats, options):
    with serving() as server:
        server.answer = recorded(options.url, options.answers, used := [])
        endpoint = {"url": server.url, "model": options.model, "api": "ollama", "context": 4096, "timeout": 7200}
        found = figures(chats, {"sam": {"distil": endpoint}})
    return found | {
        "calls": len(used),
        "cut_off": sum(each["done_reason"] == "length" for each in used),
        "tokens_in": sum(each["prompt_eval_count"] for each in used),
        "tokens_out": sum(each["eval_count"] for each in used),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("distillers", nargs="*", default=["built-in", "model"])
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--size", type=int, default=20, help="conversations of each set")
    parser.add_argument("--url", default="http://127.0.0.1:11534")
    parser.add_argument("--model", default="smollm2")
    parser.add_argument("--answers", type=Path, default=PEERS / "chat-model-answers.json")
    options = parser.parse_args()
    run = {"built-in": lambda chats: figures(chats, {}), "model": lambda chats: with_model(chats, options)}
    for name, chats in samples(options.development, options.size).items():
        for distiller in options.distillers:
            print(name, distiller, json.dumps(run[distiller](chats)), flush=True)
