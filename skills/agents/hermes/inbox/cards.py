"""The card of a write that changes or removes an entry, or that touches a skill."""

import asyncio
import difflib
import unicodedata
from dataclasses import dataclass, replace

from skills.agents.hermes.inbox.additions import SAID, Judge
from skills.agents.hermes.inbox.grounds import Grounds, Words, clauses
from skills.agents.hermes.inbox.sorting import Fate, Waiting, new_text
from skills.core.app import App
from skills.core.chat import Place
from skills.core.ports.hermes_queue import Edit, Write
from skills.core.replies import Button, Item, Quote, Reply, cmd
from skills.memory.cards import space_label
from skills.memory.intake import Intake
from skills.memory.showing import veiled
from skills.text.redline import redline
from skills.text.secrets import blank
from skills.text.strings import day, shorten
from skills.text.wording import read
from store.agents import Link
from store.records import Memory

COMMAND = "hermes inbox"
MOST_DESCRIBED = 12


@dataclass(frozen=True)
class Card:
    whole: Reply
    fate: Fate  # CARD, unless a closer look has shown that it is not to be dealt.
    seen: list[Memory]  # Its texts, described.

    def at(self, place: Place) -> Reply:
        """As it may be kept there."""
        if not veiled(place, self.seen):
            return self.whole
        text = "It is sensitive. Show displays it for you alone, and it is not kept here."
        show = Button("Show", COMMAND, {"id": self.whole.data["id"]})
        return Reply(text, "Let Hermes make this change?", note=self.whole.note, buttons=(show,))


def headline(write: Write) -> str:
    """What it does, without its words."""
    if write.record[1] == "skills":
        whole = [each for each in write.edits if each.file.endswith("/SKILL.md")]
        if any(each.before is None for each in whole):
            return "add a skill"
        return "delete a skill" if any(each.after is None for each in whole) else "change a skill"
    if len(write.edits) != 1:
        return f"change {write.target or 'its memory'}"
    (edit,) = write.edits
    verb = "add an entry to" if not edit.before else "change an entry in" if edit.after else "remove an entry from"
    return f"{verb} {write.target}"


def _shown(text: str | None, intake: Intake) -> str:
    """Without what may not be kept, and with what would be invisible spelt out."""
    text = intake.forgotten.scrub(blank(text or "")[0])[0]
    lines = ("[kept out by your rule]" if intake.never.matches(each) else each for each in text.split("\n"))
    return "".join(
        f"<U+{ord(each):04X}>" if unicodedata.category(each) in ("Cc", "Cf") and each not in "\n\t" else each
        for each in "\n".join(lines)
    )


def _diff(edit: Edit, intake: Intake) -> str:
    before, after = (_shown(each, intake).splitlines() for each in (edit.before, edit.after))
    names = ["/dev/null" if each is None else edit.file for each in (edit.before, edit.after)]
    lines = difflib.unified_diff(before, after, names[0], names[1], n=2, lineterm="")
    return "\n".join(lines) or f"{edit.file}: no change that I may show"


def _grounds(write: Write, words: Words) -> Grounds:
    old = {part for each in write.edits for part in clauses(each.before or "")}
    new = [part for line in new_text(write) for part in clauses(line) if part not in old]
    # A skill's name or a heading would match any mention of its subject.
    if claims := [each for each in new if not write.skills or len(read(each).stems) > 2]:
        return words.for_text(". ".join(claims), write.made_at, claims)
    gone = write.skills or [each.before or "" for each in write.edits]
    return words.against(gone[0].replace("-", " "), write.made_at)


def _reply(waiting: Waiting, grounds: Grounds, intake: Intake) -> Reply:
    write = waiting.write
    this = {"id": write.id, "version": waiting.version}
    facts = [("Grounds", grounds.remark)]
    if waiting.ours:
        facts.append(("Mind", f"I wrote that entry. Your memories here stay as they are; {cmd('edit')} changes one."))
    reply = Reply(
        title=f"Let Hermes {headline(write)}?",
        quotes=(Quote(grounds.quote, f"{day(grounds.said_at)}, {SAID}"),) if grounds.quote else (),
        note=f"Hermes's write {write.id} · {day(write.made_at)}",
        buttons=(
            Button("Approve", COMMAND, this | {"choice": "approve"}, "yes"),
            Button("Reject", COMMAND, this | {"choice": "reject"}, "no"),
        ),
    )
    if write.skills:
        diff = "\n".join(_diff(each, intake) for each in write.edits)
        reply = replace(reply, text=shorten(_shown(write.summary, intake), 300), verbatim=diff)
    else:
        lines = [redline(_shown(each.before, intake), _shown(each.after, intake)) for each in write.edits]
        reply = replace(reply, items=tuple(map(Item, lines))) if lines[1:] else replace(reply, text=lines[0])
    change = reply.verbatim or "\n".join(each.text for each in reply.items) or reply.text
    return replace(reply, facts=tuple(facts), data={"id": write.id, "change": change, "quote": grounds.quote or None})


async def draw(app: App, link: Link, waiting: Waiting, words: Words, judge: Judge) -> Card:
    write = waiting.write
    grounds = await asyncio.to_thread(_grounds, write, words)
    if not new_text(write) and not grounds.quote:
        grounds = words.nothing  # Taking out what was forgotten is to be welcomed.
    reply = await asyncio.to_thread(_reply, waiting, grounds, words.intake)
    claims = await judge.prepare([(write, each.after) for each in write.edits if each.after and write.target], words)
    async with app.db.reading(link.space_id) as space_tx:
        refused = [await judge.standing(space_tx, each) == Fate.REFUSED for each in claims]
        reply = replace(reply, title=reply.title + await space_label(space_tx))
    if any(refused):
        reply = replace(reply, facts=(*reply.facts, ("Warning", "It brings back something that you turned down.")))
    texts = [reply.text, *new_text(write)] if write.skills else [t for e in write.edits for t in (e.before, e.after)]
    texts = [each for each in (grounds.quote, *texts) if each and len(each.split()) > 1][:MOST_DESCRIBED]
    seen = await asyncio.to_thread(lambda: [judge.describer.describe(each or "", None) for each in texts])
    if refused and all(refused) and all(each.after for each in write.edits):
        return Card(reply, Fate.REFUSED, seen)
    barred = grounds.forgotten or grounds.never or any(each.grounds.forgotten for each in claims)
    return Card(reply, Fate.LEFT if barred else Fate.CARD, seen)
