"""Reviews a labelled history on a simulated Discord phone, counting the presses and measuring each page.

python -m tests.benchmarks.phone_review LABELLED.json FOLDER

The owner turns down what the labels do not mark as a fact, and keeps both sides of a conflict unless they mark it as a
change. FOLDER gets a picture of each page.
"""

import asyncio
import json
import sys
import tempfile
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path

from PIL import Image

from store.records import Status
from tests.discord.pictures import PHONE, camera, with_chromium
from tests.discord.rig import cards, discord_rig, export
from tests.discord.simulator import answers, labels_of, options_of, text_of
from tests.support.chatgpt import chat

ONWARD = ("Approve the rest", "Keep new for the rest", "Continue", "Approve", "Next")


def says(memory, span):
    """Whether a quote of it has at least half of the span's words."""
    words = set(span.lower().split())
    return any(2 * len(words & set(each.quote.lower().split())) >= len(words) for each in memory.evidence)


def objections(page, memories, labels):
    """The labels of the boxes that its owner ticks."""
    facts = [mark["span"] for each in labels["conversations"] for mark in each["keep"] + each["maybe"]]
    changed = [pair["old"] for pair in labels["pairs"] if pair["relation"] == "changed"]
    for label, (menu, _) in options_of(page).items():
        words = label.removeprefix("Both are true: ")
        memory = next((each for each in memories if each.text.startswith(words.rstrip("…"))), None)
        spans = facts if words == label else changed
        if menu.startswith("ticks:") and memory and not any(says(memory, span) for span in spans):
            yield label


async def main(labels, pictures, folder):
    async with discord_rig(folder) as rig, AsyncExitStack() as stack:
        ada = rig.person("ada")
        chats = [chat(c["id"], *c["turns"], title=c["title"], date=c["date"]) for c in labels["conversations"]]
        await ada.slash("import", rig.imports, file=export(*chats), yes=True)
        waiting = await rig.behind(ada).memories(Status.PENDING)
        print(*(f"{n:3} {reason}" for reason, n in Counter(each.reason for each in waiting).most_common()), sep="\n")
        print(f"\n{text_of(*cards(ada))}")
        (report,) = rig.imports.threads[0].history(viewer=ada.member)
        *_, page = answers(await ada.press(report, "Review"))
        preview = await stack.enter_async_context(camera(rig, ada.member, rig.imports.threads[0]))
        done, heights = Counter(buttons=1), []
        while True:
            if wrong := list(objections(page, await rig.behind(ada).memories(), labels)):
                await ada.tick(page, *wrong)
                done.update(menus=1, boxes=len(wrong))
            path = pictures / f"{len(heights) + 1:02}.png"
            print(f"\n{text_of(page)}\n{labels_of(page)}", flush=True)
            await preview.screenshot(path, target=page)
            heights.append(Image.open(path).height)
            if not (label := next((each for each in ONWARD if each in labels_of(page)), None)):
                break
            pressed = await ada.press(page, label)
            done["buttons"] += 1
            if pressed.modal:
                await ada.fill(pressed, page, ask_first=["yes"], project="", until="")
                done["buttons"] += 1
        left = await rig.behind(ada).memories(Status.PENDING)
        print(f"\n{len(waiting)} waited and {len(left)} are left, after {done['buttons'] + done['menus']} presses:")
        print(f"{done['buttons']} buttons, and {done['menus']} menus in which {done['boxes']} boxes were ticked.")
        print(f"Pages at {PHONE[0]} px: {heights} px tall. Two screens are {2 * PHONE[1]}.")


if __name__ == "__main__":
    (output := Path(sys.argv[2])).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, with_chromium():
        asyncio.run(main(json.loads(Path(sys.argv[1]).read_text("utf-8")), output, Path(scratch)))
