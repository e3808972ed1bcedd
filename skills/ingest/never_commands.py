"""Changing the rules for what imports keep out."""

from typing import Annotated

from pydantic import Field

from skills.core.commands import POSITIONAL, Arguments, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.replies import Button, Item, Reply, cmd
from skills.memory.intake import RULES, rule
from skills.text.never import MOST_RULES
from skills.text.topics import TOPICS
from store.database import SpaceTransaction

TOPIC = "Import"


class NeverRule(Arguments):
    words: Annotated[str, POSITIONAL] = Field("", description="Topics, words or phrases, with commas between.")
    remove: bool = Field(False, description="Take these rules away instead.")


async def change_rules(
    ctx: Context, space_tx: SpaceTransaction, add: list[str], remove: tuple[str, ...] = ()
) -> list[str]:
    before = (await space_tx.tx.profiles.preferences(ctx.profile.id)).get(RULES, [])
    if missing := [each for each in remove if each not in before]:
        raise Refusal(f"You have no rule “{missing[0]}”. {cmd('never')} lists yours.")
    rules = [each for each in dict.fromkeys([*before, *add]) if each not in remove]
    if len(rules) > MOST_RULES:
        raise Refusal(f"You can have {MOST_RULES} rules. Take some away with {cmd('never --remove')}.")
    await space_tx.tx.profiles.prefer(ctx.profile.id, RULES, rules or None)
    return rules


@command(
    "never", "Keep words, or topics such as finance and health, out of what is imported.", topic=TOPIC, creates=True
)
async def never(ctx: Context, args: NeverRule) -> Reply:
    named = [rule(each) for each in args.words.split(",") if each.strip()]
    # "never finance health" means two topics, not one phrase.
    named = [part for each in named for part in (each.split() if set(each.split()) <= TOPICS.keys() else [each])]
    async with ctx.write() as space_tx:
        rules = await change_rules(ctx, space_tx, [] if args.remove else named, tuple(named) if args.remove else ())
    text = (
        f"Imports leave out every sentence that matches. What is stored already stays until you {cmd('forget')} it."
        if rules
        else f"You have no rules. Add one with {cmd('never WORDS')}."
    )
    items = tuple(
        Item(
            each,
            "A topic" if each in TOPICS else "",
            buttons=(Button("Remove", "never", {"words": each, "remove": True}),),
        )
        for each in rules[-10:]
    )
    unused = [each for each in TOPICS if each not in rules]
    facts = (("Earlier rules", ", ".join(rules[:-10])), ("Topics that you can add", ", ".join(unused)))
    return Reply(text, "Never kept", facts=tuple(each for each in facts if each[1]), items=items, data={"rules": rules})
