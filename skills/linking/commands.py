"""Joining a person's accounts, and parting them again."""

import hashlib
import secrets
import shlex
import time
from collections import Counter
from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from skills.core import outbox
from skills.core.chat import Place
from skills.core.commands import HIDDEN, POSITIONAL, Arguments, Yes, command, question
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.replies import Button, Item, Reply, cmd
from skills.forget import sweep
from skills.linking import unmerging
from skills.memory.joining import describe_contents, must_find
from skills.text.strings import count, day
from store.database import Transaction
from store.records import Profile

TOPIC = "You"
CODE_SECONDS = 600
MOST_GUESSES = 5
GUESS_SECONDS = 900
# Without the letters and digits that look alike.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"
FOR_GOOD = "What either has forgotten is erased from both, for good."
_ENTERED = "link"  # The preference that holds the digest of the last code that was entered.
BAD_CODE = f"That code is wrong, used or too old. Get a new one with {cmd('link')} on your other account."


class Link(Arguments):
    code: Annotated[str, POSITIONAL] = Field("", max_length=40, description="The code from your other account.")


class Confirm(Arguments):
    digest: str
    same: bool


class Unlink(Arguments):
    account: Annotated[str, POSITIONAL] = Field("", description="The account to part from. Without it, this one.")
    yes: Yes = False


class MergeOther(Arguments):
    other: Annotated[str, POSITIONAL] = Field(description="The profile to move into this one.")
    yes: Yes = False


class Unmerge(Arguments):
    yes: Yes = False
    merge: Annotated[int | None, HIDDEN] = None


def how_to_link(name: str) -> str:
    option = f"--profile {shlex.quote(name)}"
    return (
        f"To reach profile “{name}” from chat, give it an account: {cmd(f'alias add discord:ID {option}')} "
        f"(or matrix:@user:server). If that account has joined already: {cmd(f'merge discord:ID {option}')}."
    )


async def part(tx: Transaction, profile_id: int, account: str) -> bool:
    """Take an account off a profile. It gets nothing more, and what the outbox had sent it is taken back."""
    if account not in await tx.profiles.aliases(profile_id):
        return False
    await tx.profiles.remove_alias(profile_id, account)
    await outbox.cut_off(tx, profile_id, [account])
    return True


async def _both(tx: Transaction, *profiles: Profile) -> tuple[Item, ...]:
    return tuple(
        [Item(", ".join(await tx.profiles.aliases(p.id)) or p.name, await describe_contents(tx, p)) for p in profiles]
    )


async def _tell(ctx: Context, tx: Transaction, accounts: Iterable[str], reply: Reply) -> None:
    """Send a direct message to each of these accounts but the caller's."""
    for account in accounts:
        platform, profile = account.partition(":")[0], await tx.profiles.of_peer(account)
        if profile and account != ctx.by and platform in outbox.CHAT_PLATFORMS:
            space_tx = tx.space((await tx.profiles.spaces(profile.id))[0].id)
            await outbox.post(ctx.app, space_tx, Place(platform, account), reply)


def _digest(ctx: Context, code: str) -> str:
    letters = "".join(each for each in code.upper() if each.isalnum())
    return hashlib.blake2b(letters.encode(), key=ctx.app.db.key, digest_size=16, person=b"link").hexdigest()


@command("link", "Join your Discord and Matrix accounts into one profile.", topic=TOPIC)
async def link(ctx: Context, args: Link) -> Reply:
    if ctx.local:
        raise Refusal(f"Codes are for chat. {how_to_link(ctx.profile.name)}")
    if args.code:
        return await _enter(ctx, args.code)
    code = "-".join("".join(secrets.choice(ALPHABET) for _ in range(4)) for _ in range(2))
    async with ctx.app.db.write() as tx:
        # With direct messages closed, the question never arrived.
        if other := await _entered(ctx, tx, digest := ctx.preferences.get(_ENTERED, "")):
            return await _asked(tx, ctx.profile, other, digest)
        await tx.links.issue(_digest(ctx, code), ctx.profile.id, ctx.by, time.time() + CODE_SECONDS)
    text = (
        f"On your own other account, send me {cmd('link')} with this code within {CODE_SECONDS // 60} minutes, "
        "then confirm here. Give it to nobody else: linking makes two accounts one person, with one memory."
    )
    return Reply(text, verbatim=code, ephemeral=True, data={"code": code})


async def _enter(ctx: Context, code: str) -> Reply:
    now, digest = time.time(), _digest(ctx, code)
    async with ctx.app.db.write() as tx:
        guesses = [at for at in await tx.notes.get(f"guesses:{ctx.profile.id}") or [] if at > now - GUESS_SECONDS]
        if len(guesses) >= MOST_GUESSES:
            raise Refusal(f"That is too many wrong codes. Try again in {GUESS_SECONDS // 60} minutes.")
        links = tx.links
        issued = await links.live(digest)
        first = await tx.profiles.get(issued.profile_id) if issued and not issued.entered_by else None
        if not issued or not first:
            # Returned rather than raised, which would roll the count back.
            await tx.notes.put(f"guesses:{ctx.profile.id}", [*guesses, now])
            return Reply(BAD_CODE, refused=True)
        if first == ctx.profile:
            raise Refusal("This account already belongs to that profile. Enter the code on your other account.")
        await links.enter(digest, ctx.by, now + CODE_SECONDS)
        await _tell(ctx, tx, [issued.peer], await _asked(tx, first, ctx.profile, digest))
        await tx.profiles.prefer(first.id, _ENTERED, digest)
    return Reply(
        f"Now confirm in your direct messages on {issued.peer.partition(':')[0].capitalize()}, "
        f"or use {cmd('link')} there again to see the question. "
        f"If that code was someone else's, they will see all your memories; {cmd('unmerge')} takes it back."
    )


async def _asked(tx: Transaction, first: Profile, second: Profile, digest: str) -> Reply:
    return Reply(
        "Linking gives each account everything that the other has. It is not how two people share a household: "
        f"each of you has joined already, and {cmd('share-memory')} shares one memory. {FOR_GOOD}",
        "Are both of these you?",
        items=await _both(tx, first, second),
        buttons=(
            Button("Yes, both are me", "confirm-link", {"digest": digest, "same": True}, "yes"),
            Button("No", "confirm-link", {"digest": digest, "same": False}, "no"),
        ),
    )


async def _entered(ctx: Context, tx: Transaction, digest: str) -> Profile | None:
    """The other profile, while this account's code waits to be confirmed."""
    issued = await tx.links.live(digest)
    other = await tx.profiles.of_peer(issued.entered_by or "") if issued and issued.peer == ctx.by else None
    return other if other != ctx.profile else None


async def _merged(ctx: Context, counts: Counter[str]) -> Reply:
    await sweep.finish(ctx.app)  # One side may have brought words that the other had forgotten.
    text = (
        f"Moved {count(counts['conversations'], 'conversation')}, {count(counts['memories'], 'memory')} and "
        f"{count(counts['tasks'], 'task')}. {count(counts['folded'], 'repeat')} folded, "
        f"{count(counts['conflicts'], 'conflict')} sent to review. Models and agents were not carried over. "
        f"If this was a mistake, use {cmd('unmerge')}."
    )
    if counts["forgotten"]:
        text += f" That cannot bring back {count(counts['forgotten'], 'memory')} that one side had forgotten."
    return Reply(text, "These are one profile now", replaces=True, data=dict(counts))


@command("confirm-link", "Answer whether two accounts are one person.", topic=TOPIC, where="buttons")
async def confirm(ctx: Context, args: Confirm) -> Reply:
    from skills.linking import merging  # It loads NumPy.

    async with ctx.app.db.read() as tx:
        other = await _entered(ctx, tx, args.digest)
    prepared = await merging.prepare(ctx.app, ctx.profile, other) if other and args.same else {}
    async with ctx.app.db.write() as tx:
        if not (other := await _entered(ctx, tx, args.digest)):
            raise Refusal(f"That question is answered or too old. See {cmd('whoami')}, or {cmd('link')} again.")
        await tx.links.spend(args.digest)
        accounts = await tx.profiles.aliases(other.id)
        if not args.same:
            await _tell(ctx, tx, accounts, Reply("The other account said no, so nothing was linked."))
            return Reply("Nothing was linked.", replaces=True)
        counts = await merging.merge(ctx.app, tx, ctx.profile, other, ctx.by, prepared)
        told = f"This account and {ctx.by} now have one memory. If that is not you, use {cmd('unmerge')}."
        await _tell(ctx, tx, accounts, Reply(told, "Linked"))
    return await _merged(ctx, counts)


@command("merge", "Move all of another profile into this one.", topic="Operator", where="terminal")
async def merge(ctx: Context, args: MergeOther) -> Reply:
    from skills.linking import merging  # It loads NumPy.

    async with ctx.app.db.read() as tx:
        if (other := await must_find(tx, args.other)) == ctx.profile:
            raise Refusal(f"“{args.other}” is this same profile. Name another; {cmd('profiles')} lists them.")
        if not args.yes:
            preview = Reply(FOR_GOOD, "Are both of these one person?", items=await _both(tx, ctx.profile, other))
            return question(preview, "Merge", "merge", other=args.other)
    prepared = await merging.prepare(ctx.app, ctx.profile, other)
    async with ctx.app.db.write() as tx:
        if await must_find(tx, args.other) != other:
            raise Refusal(f"“{args.other}” changed meanwhile, so nothing was merged. See {cmd('profiles')}.")
        counts = await merging.merge(ctx.app, tx, ctx.profile, other, ctx.by, prepared)
    return await _merged(ctx, counts)


@command("unmerge", "Undo the last link or merge: each account gets back what it brought.", topic=TOPIC)
async def unmerge(ctx: Context, args: Unmerge) -> Reply:
    async with ctx.app.db.write() as tx:
        last = await tx.links.last_merge(ctx.profile.id)
        if not last or args.merge not in (None, last.id):
            raise Refusal(f"There is no such link or merge to undo. See {cmd('whoami')}.")
        staying, leaving = await unmerging.sides(tx, last)
        if not (ctx.local or (staying and leaving)):
            raise Refusal(
                "One side's accounts have been unlinked, so nobody could reach its half. Nothing was changed. "
                f"The operator can do it: hearthkeep unmerge --profile {ctx.profile.name}"
            )
        accounts = ", ".join(leaving) or f"“{last.log['name']}”"
        if not args.yes:
            text = f"Undo the merge of {day(last.at)}? {accounts} gets back what it brought and what it has added."
            return question(Reply(text, ephemeral=True), "Undo the merge", "unmerge", merge=last.id)
        await unmerging.unmerge(ctx.app, tx, last, ctx.by)
        told = Reply(f"{ctx.by} undid the link with your account. Each has its own profile again.")
        await _tell(ctx, tx, staying + leaving, told)
    await unmerging.clear_files(ctx.app, ctx.profile, last)
    unreached = [name for name, accounts in ((ctx.profile.name, staying), (last.log["name"], leaving)) if not accounts]
    text = " ".join([f"{accounts} is its own profile again.", *map(how_to_link, unreached)])
    return Reply(text, replaces=True, data={"profile": last.log["name"]})


@command("unlink", "Take an account off your profile. Your memories stay with the other accounts.", topic=TOPIC)
async def unlink(ctx: Context, args: Unlink) -> Reply:
    account = args.account or ctx.by
    async with ctx.app.db.write() as tx:
        accounts = await tx.profiles.aliases(ctx.profile.id)
        if account not in accounts:
            raise Refusal(f"That is not one of your accounts. {cmd('whoami')} lists them.")
        if len(accounts) == 1:
            raise Refusal(f"That is your only account. To remove the whole profile, use {cmd('erase-me')}.")
        if args.yes:
            await part(tx, ctx.profile.id, account)
            await _tell(ctx, tx, [each for each in accounts if each != account], Reply(f"{account} was unlinked."))
            return Reply(f"{account} is unlinked.", replaces=True, data={"unlinked": account})
    text = f"Unlink {account}? It would start empty. To give it back what it brought, use {cmd('unmerge')} instead."
    return question(Reply(text, ephemeral=True), "Unlink", "unlink", account=account)
