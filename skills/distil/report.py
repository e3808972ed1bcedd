"""What a distilling run tells: counts for anyone, and in private what landed without review."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from skills.core.jobs import Job
from skills.core.replies import Button, Item, Reply, cmd
from skills.distil.model import estimate
from skills.memory.gate import OWN_WORDS
from skills.memory.showing import item, veiled
from skills.text.strings import count
from store.database import SpaceTransaction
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
    words = {"active": "kept", "pending": "to review", "merged": "already known", "dropped": f"dropped ({why})"}
    parts = ", ".join(f"{number:,} {words[name]}" for name, number in total.items() if number)
    return f"{sum(total.values()):,} found: {parts}" if parts else "nothing new"


def reply(job: Job, title: str, facts: Iterable[tuple[str, str]], data: Mapping[str, Any]) -> Reply:
    """A task's report: its counts, its use of a model, and then what to do next."""
    lines = advice(job.state)
    waits = bool(counts(job.state)["pending"])
    if waits and job.place and job.place.audience != "direct":
        lines[-1] = f"I sent you the first cards in private. {lines[-1]}"
    return Reply(
        title=title,
        facts=(*facts, *estimate.facts(job.state)),
        items=tuple(map(Item, lines)),
        buttons=(Button("Review", "review"),) if waits else (),
        private=False,
        data={**data, **estimate.data(job.state)},
    )


def advice(state: Mapping[str, Any]) -> list[str]:
    """What the person should know or do next. It holds nothing private."""
    tally = Counter[str](state.get("tally", {}))
    lines = []
    if trouble := state.get("no_embedder"):
        lines.append(f"Warning: I worked without the embedding model, so search is by keyword. {trouble}")
    if tally["needs_model"]:
        how = state.get("no_multilingual") or "The multilingual model is not in use here: see the multilingual setting."
        lines.append(
            f"{count(tally['needs_model'], 'conversation')} not in English: stored and searchable, but not distilled. "
            f"{how} Or choose a chat model with {cmd('models')}."
        )
    if later := state.get("model", {}).get("later"):
        lines.append(
            f"Not sent, as the estimate did not cover them: {count(later, 'conversation')}. Use {cmd('distil')}."
        )
    lines += estimate.refusals(state)
    if tally["pending"]:
        lines.append(f"Next: {cmd('review')} goes through what waits.")
    return lines


async def tell_what_landed(job: Job, space_tx: SpaceTransaction) -> None:
    """Tell the owner which memories became active without review: each once, however often the task runs."""
    note = f"told through {job.task.id}"
    earlier = await space_tx.notes.get(note) or 0
    active = await space_tx.memories.all([Status.ACTIVE], task_id=job.task.id, bare=True)
    if not (landed := [memory for memory in active if memory.id > earlier and memory.reason == OWN_WORDS]):
        return
    await space_tx.notes.put(note, landed[-1].id)
    plain = [memory for memory in landed if not (job.place and veiled(job.place, [memory]))]
    shown = sorted(plain, key=lambda memory: -memory.confidence)[:SHOWN]
    more = (Button(f"See all {len(landed):,}", "memories", {"task": job.task.id, "status": Status.ACTIVE}),)
    reply = Reply(
        f"You said these yourself. Edit or remove any of them; {cmd('mode strict')} makes everything wait.",
        f"I kept {count(len(landed), 'memory')} without review",
        items=tuple(item(memory, quoted=False) for memory in shown),
        buttons=more if len(shown) < len(landed) else (),
    )
    await job.tell(space_tx, reply, about=[memory.id for memory in shown])
