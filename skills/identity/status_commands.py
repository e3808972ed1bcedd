"""What a person has here, in counts."""

from skills.core.commands import Arguments, command
from skills.core.context import Context
from skills.core.replies import Reply, cmd
from skills.memory.gate import DEFAULT_MODE
from store.records import Status
from store.tasks import OPEN


@command("status", "Show how much you have here, and what is under way.", topic="You")
async def status(ctx: Context, args: Arguments) -> Reply:
    async with ctx.read() as space_tx:
        stored, waiting = await space_tx.conversations.count(), await space_tx.conversations.count_waiting()
        memories = {each.value: await space_tx.memories.count([each]) for each in Status}
        tasks = [task.status for task in await space_tx.tasks.all(OPEN)]
    mode = ctx.preferences.get("mode", DEFAULT_MODE)
    columns = {column.value: tasks.count(column) for column in OPEN}

    def listed(numbers: dict[str, int]) -> str:
        return ", ".join(f"{number:,} {name}" for name, number in numbers.items() if number) or "none"

    facts = {
        "Space": ctx.space.name,
        "Conversations": f"{stored:,}" + (f", {waiting:,} waiting for {cmd('distil')}" if waiting else ""),
        "Memories": listed(memories),
        "Tasks": listed(columns),
        "Mode": mode,
    }
    data = {"profile": ctx.profile.name, "space": ctx.space.name, "mode": mode, "memories": memories, "tasks": columns}
    return Reply(facts=tuple(facts.items()), data=data | {"conversations": stored, "waiting": waiting})
