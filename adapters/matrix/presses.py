"""Turns reactions and replies to the bot's messages into presses of their buttons."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from adapters.matrix.answers import Answers
from adapters.matrix.buttons import Choice, asks_yes_or_no, choices, named, plain
from adapters.matrix.orders import Order, read_orders, spans
from adapters.matrix.pacer import Urgency
from adapters.matrix.posts import Post, Posts, Question
from adapters.matrix.sender import user_of
from skills.chat import Caller, Host
from skills.errors import Refusal
from skills.replies import Reply

# "thanks" or a mistyped "aprove" must not become the text of a memory.
_STRAY_WORD = re.compile(r"[A-Za-z]*\W*")


@dataclass
class Presses:
    host: Host
    posts: Posts
    answers: Answers

    async def reacted(self, caller: Caller, post: Post, key: str) -> None:
        if choice := next(
            (each for each in post.buttons if each.reaction and plain(each.reaction) == plain(key)), None
        ):
            await self._press(caller, post, choice.token, None, Urgency.EDIT)
        elif plain(key) in map(plain, post.offered) and post.user == user_of(caller.place):
            self._explain(caller, post, "That choice is no longer open.")

    async def replied(self, caller: Caller, post: Post, text: str) -> bool:
        """Act on a reply to `post`, and say whether it was meant for its buttons."""
        if post.question:
            about = await self.posts.settled(post.question.about)
            await self._press(caller, about, post.question.token, _form_values(text, post.question.inputs))
            return True
        if await self.ordered(caller, post, text):
            return True
        form = next((choice for choice in post.buttons if choice.opens_form), None)
        if form is None:
            return False
        label = re.match(rf"(?:{re.escape(form.label.lower())}\s|(?i:{re.escape(form.label)}):)\s*", text)
        if not label and _STRAY_WORD.fullmatch(text):
            self._explain(caller, post, f"To make one word the new text, write “{form.label.lower()}: word”.")
        else:
            await self._press(caller, post, form.token, {"text": text[label.end() if label else 0 :]})
        return True

    async def ordered(self, caller: Caller, post: Post, text: str) -> bool:
        """Act on text that names a button of `post` or of its numbered items, and say whether it did."""
        if choice := named(post.buttons, text):
            await self._press(caller, post, choice.token, None)
            return True
        try:
            orders = read_orders(text, post.items)
        except Refusal as refusal:
            self.answers.give(caller, Reply(str(refusal), refused=True))
            return True
        if orders:
            await self._carry_out(replace(caller, message=None), post, orders)
        return bool(orders)

    async def _press(
        self,
        caller: Caller,
        post: Post | None,
        token: str,
        values: dict[str, str] | None,
        urgency: Urgency = Urgency.ANSWER,
    ) -> None:
        reply = await self.host.press(replace(caller, message=post.event if post else None), token, values)
        self._show(caller, post, token, reply, urgency)

    def _show(self, caller: Caller, post: Post | None, token: str, reply: Reply, urgency: Urgency) -> None:
        if reply.form:
            inputs = [field.name for field in reply.form.inputs]
            self.answers.give(caller, reply, Question(token=token, inputs=inputs, about=post.event if post else None))
        elif reply.replaces and not reply.refused and post and post.user == user_of(caller.place):
            self.answers.redraw(caller, post, reply, urgency)
        else:
            self.answers.give(caller, reply)

    async def _carry_out(self, caller: Caller, post: Post, orders: list[Order]) -> None:
        """However many entries are decided, the receipt is one event."""
        outcomes: defaultdict[str, list[int]] = defaultdict(list)
        items = [list(item) for item in post.items]
        further: dict[str, int] = {}
        refused = True
        for order in orders:
            reply = await self.host.press(caller, order.choice.token, {"text": order.text} if order.text else None)
            offered = choices(reply.buttons)
            if _needs_reading(order.choice, reply, offered) or (len(orders) == 1 and not reply.replaces):
                self._show(caller, None, order.choice.token, reply, Urgency.ANSWER)
                continue
            outcomes[_headline(order.choice, reply)].append(order.number)
            if not reply.refused:
                refused = False
                # The list on the screen keeps its numbers, so "undo 3" joins what 3 already answers to.
                kept = [old for old in items[order.number - 1] if not named(offered, old.label)]
                items[order.number - 1] = [*offered, *kept]
                further |= {new.label.lower(): order.number for new in offered if plain(new.label) == "undo"}
        if not refused:
            await self.posts.change(post, items=items)
        if outcomes:
            lines = [f"{spans(numbers)}: {outcome}" for outcome, numbers in outcomes.items()]
            lines += [f"To take one back, write “{label} {number}”." for label, number in further.items()]
            self.answers.give(caller, Reply("\n".join(lines), refused=refused))

    def _explain(self, caller: Caller, post: Post, why: str) -> None:
        words = ", ".join(f"“{choice.label.lower()}”" for choice in post.buttons)
        self.answers.give(caller, Reply(f"{why} You can reply to that message with {words}." if words else why))


def _needs_reading(choice: Choice, reply: Reply, offered: list[Choice]) -> bool:
    """A question, or an answer with something to read in it, cannot be folded into a receipt."""
    if reply.refused:
        return False
    if reply.form or (asks_yes_or_no(offered) and plain(choice.label) != "undo"):
        return True
    return not reply.replaces and bool(reply.items or reply.quotes or reply.verbatim or reply.files or reply.link)


def _headline(choice: Choice, reply: Reply) -> str:
    return (reply.text if reply.refused else reply.title or reply.text) or choice.label


def _form_values(text: str, inputs: list[str]) -> dict[str, str]:
    """The first input takes the text, but for lines such as "kind: preference" that name another."""
    values: dict[str, str] = {}
    main: list[str] = []
    for line in text.splitlines():
        name, colon, value = line.partition(":")
        if colon and plain(name) in inputs[1:]:
            values[plain(name)] = value.strip()
        else:
            main.append(line)
    if rest := "\n".join(main).strip():
        values[inputs[0]] = rest
    return values
