"""A profile with one of everything, and ways to look at what an export gave."""

import json
import shlex

from store.records import Kind, Sensitivity, Status
from tests.support.chatgpt import epoch


async def live(member):
    """Returns each memory's id by a short name."""
    ids = {"old": await member.has("I live in Porto", date="2024-05-01")}
    ids["new"] = await member.has("I live in Lisbon", Status.PENDING, rival=ids["old"])
    await member.do(f"approve {ids['new']}")
    ids["sister"] = await member.has("My sister Noor teaches chemistry")
    ids["project"] = await member.has("Kiln uses SQLite", kind=Kind.DECISION, project="Kiln")
    ids["mention"] = await member.has("I build Kiln with Noor at weekends", kind=Kind.PROJECT)
    ids["health"] = await member.has("I take insulin every morning", sensitivity=Sensitivity.HEALTH)
    ids["vim"] = await member.has("My editor is Vim", kind=Kind.ENVIRONMENT, date="2025-01-01")
    ids["zed"] = await member.has("My editor is Zed", Status.PENDING, Kind.ENVIRONMENT, rival=ids["vim"])
    ids["rejected"] = await member.has("I collect thimbles", Status.PENDING)
    await member.do(f"reject {ids['rejected']}")
    ids["edited"] = await member.has("I like short answers", kind=Kind.PREFERENCE)
    await member.do(f"edit {ids['edited']} Reply in at most three sentences")
    ids["power"] = await member.has(
        "You may push to main", kind=Kind.INSTRUCTION, grants_power=True, ask_first=True, pinned=True
    )
    ids["dated"] = await member.has("I must renew my passport", kind=Kind.TEMPORARY, expires_at=epoch("2099-01-05"))
    task = (await member.do("task add Descale the kettle --due 2099-02-01")).data["id"]
    await member.do(f"task comment {task} Vinegar is under the sink")
    return ids


async def export(member, folder, format="jsonl", options=""):
    return await member.do(f"export --format {format} --to {shlex.quote(str(folder))} {options}")


def tree(folder):
    files = (each for each in sorted(folder.rglob("*")) if each.is_file())
    return {each.relative_to(folder).as_posix(): each.read_text() for each in files if not each.name.startswith(".")}


def records(folder):
    return [json.loads(line) for line in (folder / "hearthkeep.jsonl").read_text().splitlines()]


def write(path, lines):
    path.write_text("".join(json.dumps(each) + "\n" for each in lines))
    return path
