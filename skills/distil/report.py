"""What a distilling run tells: counts for anyone, and in private what landed without review."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from skills.board.jobs import Job
from skills.distil.gate import OWN_WORDS
from skills.replies import Button, Reply, cmd
from skills.showing import item, veiled
from skills.text import count
from store.database import Own
from store.records import Status

DROPPED = {
    "no_evidence": "without a quote that bears on them",
    "expired": "long past",
    "barred": "rejected or forgotten before",
}
SHOWN = 10


def counts(state: Mapping[str, Any]) -> dict[str, int]:
    tally = Counter[str](state.get("tally", {}))
    kept = {name: tally[name] for name in ("active", "pending", "merged")}
    return kept | {"dropped": sum(tally[why] for why in DROPPED)}


def brief(tally: Counter[str]) -> str:
    return f"{tally['active']:,} kept, {tally['pending']:,} to review."


def summary(state: Mapping[str, Any]) -> str:
    tally, total = Counter[str](state.get("tally", {})), counts(state)
    why = ", ".join(f"{tally[key]:,} {words}" for key, words in DROPPED.items() if tally[key])
    return (
        f"{sum(total.values()):,} found: {total['active']:,} kept, {total['pending']:,} to review, "
        f"{total['merged']:,} already known, {total['dropped']:,} dropped" + f" ({why})" * bool(why)
    )


def advice(state: Mapping[str, Any]) -> list[str]:
    """What the person should know or do next. It holds nothing private."""
    tally = Counter[str](state.get("tally", {}))
    lines = []
    if trouble := state.get("no_embedder"):
        lines.append(
            f"Warning: I worked without the embedding model, so I found less and search is by keyword. {trouble}"
        )
    if tally["needs_model"]:
        lines.append(
            f"{count(tally['needs_model'], 'conversation')} in a language that I cannot judge alone: "
            f"stored and searchable, but distilling needs a model. See {cmd('model')}."
        )
    if tally["pending"]:
        lines.append(f"Next: {cmd('review')} goes through what waits.")
    return lines


async def tell_what_landed(job: Job, own: Own) -> None:
    """Each memory once, however many times the task runs."""
    earlier = await own.notes.get("told_through") or 0
    active = await own.memories.all([Status.ACTIVE], task_id=job.task.id, bare=True)
    if not (landed := [memory for memory in active if memory.id > earlier and memory.reason == OWN_WORDS]):
        return
    await own.notes.put("told_through", landed[-1].id)
    plain = [memory for memory in landed if not (job.place and veiled(job.place, [memory]))]
    shown = sorted(plain, key=lambda memory: -memory.confidence)[:SHOWN]
    more = (Button(f"See all {len(landed):,}", "memories", {"task": job.task.id, "status": Status.ACTIVE}),)
    reply = Reply(
        f"You said these yourself. Edit or remove any of them; {cmd('mode strict')} makes everything wait.",
        f"I kept {count(len(landed), 'memory')} without review",
        items=tuple(item(memory, quoted=False) for memory in shown),
        buttons=more if len(shown) < len(landed) else (),
    )
    await job.tell(own, reply, about=[memory.id for memory in shown])
