"""What dreams infer from invented histories: python -m tests.benchmarks.patterns [development|held_out]

In a history, `@` opens a person, and `=` is an expression that one right pattern matches. Any other proposal is wrong.
The other lines are conversations, `Title :: turn // turn`, five days apart. One that opens with `+` is on the same day.
"""

import asyncio
import re
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

from tests.support.chatgpt import chat
from tests.support.household import household

HISTORIES = Path(__file__).parent / "histories" / "patterns"


def people(name):
    for block in (HISTORIES / f"{name}.txt").read_text("utf-8").split("\n@ ")[1:]:
        wanted, chats, day = [], [], date(2025, 1, 6)
        for line in filter(None, block.splitlines()[1:]):
            if line.startswith("= "):
                wanted.append(line[2:])
            else:
                day += timedelta(0 if line.startswith("+") else 5)
                title, turns = line.removeprefix("+ ").split(" :: ")
                chats.append(chat(f"c{len(chats)}", *turns.split(" // "), title=title, date=day.isoformat()))
        yield wanted, chats


async def main(name="held_out"):
    right = proposed = planted = 0
    with tempfile.TemporaryDirectory() as folder:
        async with household(Path(folder), multilingual="never") as home:
            for number, (wanted, chats) in enumerate(people(name)):
                person = home.operator(f"person{number}")
                await person.imports(*chats)
                found = [(await person.memory(each)).text for each in (await person.do("dream")).data["patterns"]]
                planted, proposed = planted + len(wanted), proposed + len(found)
                for text in found:
                    if fitting := next((each for each in wanted if re.search(each, text)), None):
                        wanted.remove(fitting)
                        right += 1
                if name != "held_out":
                    print(found, "missed:", wanted)
    print(f"{right} right of {proposed} proposed, and of {planted} planted")
    print(f"precision {right / max(proposed, 1):.0%}, recall {right / planted:.0%}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
