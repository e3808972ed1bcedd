"""What every memory server must do, told once."""

from adapters.agents import servers
from skills.core.ports.memory_servers import Target
from store.records import Kind, Sensitivity, Status
from tests.support.household import text

THEIRS = ["Keeps two goats", "Plays the oboe on Sundays", "Is learning Welsh", "Drives a blue van", "Hates coriander"]


async def held(target):
    async with servers.open(target) as remote:
        return sorted([each.text async for page in remote.pages() for each in page.entries])


async def journey(home, kind, address, plant, recalls=None, options=""):
    """`plant(namespace, text)` writes as an agent would, and `recalls(namespace, query)` is the server's own search."""
    sam = home.operator("sam")
    porto = await sam.has("I live in Porto", date="2024-05-01")
    editor = await sam.has("My editor is Vim", kind=Kind.ENVIRONMENT)
    cat = await sam.has("My cat is called Quillon")
    await sam.has("You may push to 'main' | \"dev\" 分支", kind=Kind.INSTRUCTION, project="Kiln", ask_first=True)
    await sam.has("I take insulin", sensitivity=Sensitivity.HEALTH)
    await sam.has("I collect thimbles", Status.PENDING)
    added = await sam.do(f"server add {kind} {address} {options}")
    assert not added.refused, added.text
    target = Target(kind, added.data["address"], added.data["namespace"])

    async def there():
        return "\n".join(await held(target))

    assert await there() == ""
    pushed = await sam.do("server push --yes")
    assert pushed.data == {"added": 4, "removed": 0, "there": 4, "withheld": 1}, pushed.text
    assert "'main' | \"dev\" 分支 (2026-03-01; only in project Kiln, ask first)" in await there()
    assert (await sam.do("server push")).data["added"] == 0
    assert len(await held(target)) == 4
    if recalls:
        assert "Quillon" in await recalls(target.namespace, "My cat is called what")

    await sam.do(f"edit {editor} My editor is Helix")
    await sam.do(f"approve {await sam.has('I live in Lisbon', Status.PENDING, rival=porto)}")
    assert "Removed 1 entry" in text(await sam.do(f"forget {cat} --yes", drain=False))
    now = await there()
    assert [word for word in ("Helix", "Lisbon", "Vim", "Porto", "Quillon", "insulin") if word in now] == [
        "Helix",
        "Lisbon",
    ]
    if recalls:
        assert "Quillon" not in await recalls(target.namespace, "My cat is called what")

    for each in THEIRS:
        await plant(target.namespace, each)
    pulled = await sam.do("server pull")
    assert (pulled.data["entries"]["new"], pulled.data["entries"]["ours"]) == (5, 3), text(pulled)
    waiting = [each for each in await sam.memories(Status.PENDING) if each.evidence[0].source == kind]
    assert sorted(each.text for each in waiting) == sorted(THEIRS)
    assert all(each.inferred for each in waiting)
    again = (await sam.do("server pull")).data
    assert (again["entries"]["unchanged"], again["memories"]["pending"]) == (5, 0)
    await sam.do(f"approve {waiting[0].id}")
    assert len(await held(target)) == 8

    assert (await sam.do("server remove --yes")).data["removed"] == 3
    assert await held(target) == sorted(THEIRS)
    assert (await sam.do("server list")).data == []
