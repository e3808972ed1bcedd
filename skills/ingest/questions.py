"""What an import asks in chat. Each button resumes it through `import-answer`."""

from collections.abc import Sequence
from typing import Any

from skills.core.jobs import Ask, Job, stop
from skills.core.ports.exports import Account
from skills.core.replies import Button, Item, Reply, cmd
from skills.distil import report as distilled
from skills.text.strings import count, shorten
from skills.text.topics import TOPICS

TRIAL = 10
_MOST_ACCOUNTS = 10


def _answer(job: Job, label: str, *, main: bool = False, **answer: Any) -> Button:
    return Button(label, "import-answer", {"id": job.task.id, **answer}, "yes" if main else "plain")


def what_to_keep_out(job: Job) -> Ask:
    buttons = (
        _answer(job, "Import everything", main=True, question="never"),
        _answer(job, "Keep out finance", question="never", topics=["finance"]),
        _answer(job, "Keep out health", question="never", topics=["health"]),
        _answer(job, "Keep out both", question="never", topics=["finance", "health"]),
    )
    text = (
        "Nothing is stored yet. Passwords, keys and card numbers are always blanked, and I can also leave out every "
        f"sentence about a topic.\nFor your own words or more topics ({', '.join(TOPICS)}), use {cmd('never')} first."
    )
    return Ask(Reply(text, "Is there anything I should never keep?", buttons=(*buttons, stop(job.task)), private=False))


def after_trial(job: Job, waiting: int) -> Ask:
    buttons = (
        _answer(job, "Go on", main=True, question="trial"),
        stop(job.task),
        Button("Undo import", "undo-import", {"task": job.task.id}, "no"),
    )
    text = f"I sent you in private what they gave. Shall I go on with the other {count(waiting, 'conversation')}?"
    facts = (("Memories", distilled.summary(job.state)),)
    if not any(distilled.counts(job.state)[each] for each in ("active", "pending")):
        text = (
            f"They gave no memories, as many chats do. Shall I go on with the other {count(waiting, 'conversation')}?"
        )
    return Ask(Reply(text, f"I tried the first {TRIAL} conversations", facts=facts, buttons=buttons, private=False))


def whose_account(job: Job, choices: Sequence[Account]) -> Ask:
    items = tuple(
        Item(
            shorten(each.name, 100),
            count(each.conversations, "conversation"),
            buttons=(_answer(job, "This is me", question="account", account=each.key),),
        )
        for each in choices[:_MOST_ACCOUNTS]
    )
    text = "This holds several people's chats, and I only take your own."
    if len(items) < len(choices):
        text += f" If you are not listed, send it again with {cmd('import --account YOUR-EMAIL')}."
    return Ask(Reply(text, "Which account is yours?", items=items, buttons=(stop(job.task),)))
