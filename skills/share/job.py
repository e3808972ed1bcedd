"""The fetch task: read the share, write and check its files, store it, and report."""

import asyncio
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from skills.core.errors import Blocked
from skills.core.jobs import Consent, Job
from skills.core.ports.share_pages import Link, Share, SharePages
from skills.core.replies import Reply, cmd
from skills.distil import report as distilled
from skills.memory.intake import Intake
from skills.share.claiming import WHY_UNCLAIMED, claim_button, how_to_claim, unclaimed
from skills.share.files import destination, save, spot_check
from skills.share.links import share_link
from skills.share.markdown import write_markdown
from skills.share.turns import as_conversation
from skills.text.strings import count
from store.records import Author, Conversation, Form, Message

LEFT_OUT = {
    "secrets": "Secrets blanked",
    "never": "Sentences left out by your rules",
    "forgotten": "Sentences left out as forgotten",
}


class FetchPayload(Consent):
    url: str
    into: str = ""  # The file or folder to write it to.


async def run_fetch(job: Job) -> Reply:
    # A run that resumes, say after a question about a model's cost, does not open the page again.
    if job.state.get("run") != job.task.runs:
        await _fetch(job)
    async with job.app.db.reading(job.space_id) as space_tx:
        found = await space_tx.conversations.get([job.state["conversation"]], brief=True)
    if not found:
        raise Blocked("forgotten", "That share was forgotten while I worked on it. Fetch it again if you want it.")
    if found[0].claimed:
        from skills.distil.run import distil_waiting  # It loads NumPy.

        await distil_waiting(job)
    return _report(job, found[0])


async def _fetch(job: Job) -> None:
    payload = FetchPayload.of(job.task)
    link, pages = share_link(payload.url), job.app.ports.share_pages()
    await job.progress("Fetching", None, f"Opening the share at {link.name}.")
    share = await pages.fetch(link)
    async with job.app.db.reading(job.space_id) as space_tx:
        intake = await Intake.of(job.app, space_tx)
    share, left_out = await asyncio.to_thread(_fit_to_keep, share, intake)
    link = share.link or link
    paths = destination(job.app.folder(job.profile), link, payload.into, job.app.options.data)
    await job.progress("Writing", None, count(len(share.turns), "turn"))
    written = await asyncio.to_thread(_write, pages, share, link, paths)
    conversation = as_conversation(share)
    async with job.step() as space_tx:
        await space_tx.conversations.add([conversation], job.task.id)
        await unclaimed(job, space_tx, [conversation])
        job.state = {"run": job.task.runs, "conversation": conversation.id, "left_out": left_out, "written": written}


def _fit_to_keep(share: Share, intake: Intake) -> tuple[Share, dict[str, int]]:
    """Clean a share as an import would, because its files are stored and sent too."""
    messages = [
        Message(str(number), Author.PERSON if turn.role == "User" else Author.ASSISTANT, turn.text)
        for number, turn in enumerate(share.turns)
    ]
    whole = Conversation(share.provider, share.link.id if share.link else "", share.title, messages, form=Form.SHARE)
    tally = Counter[str]()
    if not intake.admit(whole, tally):
        raise Blocked(
            "nothing",
            f"I kept nothing of that share: it was forgotten, or your rules leave it all out. See {cmd('never')}.",
        )
    turns = tuple(replace(share.turns[int(each.key)], text=each.text) for each in whole.messages if each.text.strip())
    return replace(share, title=whole.title, turns=turns), {key: tally[key] for key in LEFT_OUT}


def _write(pages: SharePages, share: Share, link: Link, paths: tuple[Path, Path]) -> dict[str, Any]:
    retrieved = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    save(paths, link, write_markdown(share, retrieved), pages.render(share, retrieved))
    files, faults = spot_check(paths, share, retrieved)
    if faults:
        raise Blocked(
            "failed_check", f"The files failed my check: {'; '.join(faults)}. Try again, or tell the operator."
        )
    prompts = sum(turn.role == "User" for turn in share.turns)
    return {
        "retrieved": retrieved,
        "files": [{"path": str(file.path), "bytes": file.bytes, "lines": file.lines} for file in files],
        "turns": {"user": prompts, "assistant": len(share.turns) - prompts},
        "warnings": list(share.warnings),
        "check": "passed",
    }


def _report(job: Job, share: Conversation) -> Reply:
    written = job.state["written"]
    files, turns = written["files"], written["turns"]
    facts = [
        (name, f"{file['path']} ({count(file['bytes'], 'byte')}, {count(file['lines'], 'line')})")
        for name, file in zip(("Markdown", "HTML"), files, strict=True)
    ]
    counted = f"{count(sum(turns.values()), 'turn')} ({turns['user']:,} user, {turns['assistant']:,} assistant)"
    facts.append(("Check", f"Passed. Both files have the title, source URL, retrieval time and {counted}."))
    facts += [(LEFT_OUT[key], f"{number:,}") for key, number in job.state["left_out"].items() if number]
    lines = [f"Warning: {warning}" for warning in written["warnings"]]
    data = {"title": share.title, "conversation": share.key, "url": share.url, "claimed": share.claimed} | written
    title, attached = f"Fetched: {share.title}", tuple(Path(file["path"]) for file in files) if job.place else ()
    if share.claimed:
        facts.append(("Memories", distilled.summary(job.state)))
        reply = distilled.reply(job, title, facts, data | {"memories": distilled.counts(job.state)})
    else:
        lines.append(WHY_UNCLAIMED if job.place else f"{WHY_UNCLAIMED} {how_to_claim(share)}")
        reply = Reply(title=title, facts=tuple(facts), buttons=(claim_button(share),), data=data)
    return replace(reply, text="\n".join(lines), files=attached, private=True)
