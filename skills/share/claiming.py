"""A share may be anyone's chat, so nothing is distilled from it until the person says that it is theirs."""

from collections.abc import Iterable

from skills.core.jobs import Consent, Job
from skills.core.replies import Button, Item, Reply, cmd
from store.database import SpaceTransaction
from store.records import Conversation, Form

MOST_OFFERS = 5
WHY_UNCLAIMED = "A share may be someone else's chat. It is searchable, but gives no memories until you claim it."


def claim_button(share: Conversation) -> Button:
    return Button("This is my conversation: distil it", "claim", {"share": share.key}, "yes")


def how_to_claim(share: Conversation) -> str:
    return f"If it is yours: {cmd(f'claim {share.key}')}"


async def unclaimed(job: Job, space_tx: SpaceTransaction, stored: Iterable[Conversation]) -> list[Conversation]:
    """The shares among these that nobody has claimed. A task that was started with --yes claims them all."""
    ids = [each.id for each in stored if each.form == Form.SHARE]
    waiting = [each for each in await space_tx.conversations.get(ids, brief=True) if not each.claimed]
    if not Consent.of(job.task).yes:
        return waiting
    for share in waiting:
        await space_tx.conversations.claim(share.id)
    return []


async def offer_claims(job: Job, space_tx: SpaceTransaction, stored: Iterable[Conversation]) -> None:
    """Ask whether the shares among these are the person's own. Call it in the step that stored them."""
    if shares := await unclaimed(job, space_tx, stored):
        items = (Item(each.title, how_to_claim(each), buttons=(claim_button(each),)) for each in shares[:MOST_OFFERS])
        text = WHY_UNCLAIMED
        if len(shares) > MOST_OFFERS:
            text += f" There are {len(shares):,}. To claim them all, import them again with --yes."
        await job.tell(space_tx, Reply(text, items=tuple(items)))
