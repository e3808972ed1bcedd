"""Turns reactions and replies to the bot's messages into presses of their buttons."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal

from adapters.choices import BACK, NO, PENCIL, YES, Choice, choices, meaning, named, plain
from adapters.list_answers import ListAnswer, read_list_answers, spans
from adapters.matrix.alerts import Alerts
from adapters.matrix.corrections import Corrections
from adapters.matrix.events import Message
from adapters.matrix.pacer import Urgency
from adapters.matrix.posts import Post, Posts, Question
from adapters.matrix.responder import Responder
from adapters.matrix.sender import user_of
from adapters.matrix.timeline import Timeline
from skills.core.chat import Caller, Host, Verdict
from skills.core.errors import Refusal
from skills.core.replies import Button, Reply

# What may come before a card's new text. After "edit" it is that whatever it says, but "Edit photos" is a sentence.
_NEW_TEXT = re.compile(r"(?:edit\s|(?i:edit):)\s*")
_LEAD_IN = re.compile(
    r"(?:(?:no|nope|wrong|not quite|almost|correction)(?:[,.:;!]| [-–—])|actually,?"
    r"|(?:it )?should (?:be|say|read):?|change (?:it |that |this )?to:?)\s+",
    re.IGNORECASE,
)
# Only for a question. After any other message, "ok" may just mean "seen".
_CASUAL = dict.fromkeys(["y", "ok", "okay", "yeah", "yep", "sure", "yes please", "go ahead", "do it"], YES)
_CASUAL |= dict.fromkeys(["n", "nope", "no thanks"], NO)
_COULD_ANSWER_ANYTHING = ("approve", "reject", "yes", "no")
_WHICH = "I cannot tell which message that answers, so I did nothing. React to the message, or use Reply on it."


@dataclass
class Presses:
    host: Host
    posts: Posts
    answers: Responder
    timeline: Timeline
    alerts: Alerts
    corrections: Corrections

    async def reacted(self, caller: Caller, post: Post, key: str) -> None:
        if choice := named(post.buttons, key):
            if post.user == user_of(caller.place):
                await self.posts.change(post, pressed=sorted({*post.pressed, choice.reaction}))
            await self._press(caller, post, choice.token, by_reaction=True)
        elif meaning(key) in map(plain, post.offered) and post.user == user_of(caller.place):
            self._explain(caller, post, "That choice is no longer open.")

    async def replied(self, caller: Caller, post: Post, message: Message) -> bool:
        """Act on a reply to `post`, and say whether it was meant for its buttons."""
        about = await self.posts.settled(post.question.about) if post.question else post
        if post.question and post.is_form:
            await self._press(caller, about, post.question.token, _form_values(message.text, post.question))
            return True
        if await self._answered_list(caller, post, message.text):
            return True
        if about is None or not (about.decides or any(choice.takes_text for choice in about.buttons)):
            return False
        await self._answered_card(caller, about, message)
        return True

    async def _answered_card(self, caller: Caller, card: Post, message: Message) -> None:
        """A reply approves, rejects, skips or rewords. Anything less clear changes nothing."""
        edit, text = next((choice for choice in card.buttons if choice.takes_text), None), message.text
        if (
            edit
            and (new := _new_text(text))
            and (_NEW_TEXT.match(text) or await self._reads(caller, new) == "rewording")
        ):
            await self._press(caller, card, edit.token, {"text": new})
            return
        verdict = await self._reads(caller, text)
        # On a conflict, "that's right" and "that's wrong" do not say which side is meant.
        if (choice := named(card.buttons, verdict)) and (verdict == "skip" or named(card.buttons, "approve")):
            await self._press(caller, card, choice.token)
        else:
            self._ask_back(caller, card, edit, message)

    async def _reads(self, caller: Caller, text: str) -> Verdict:
        return await self.host.read_reply(text) if caller.admitted else "unclear"

    def _ask_back(self, caller: Caller, card: Post, edit: Choice | None, message: Message) -> None:
        styles: dict[str, Literal["yes", "no"]] = {YES: "yes", NO: "no"}
        buttons = [
            Button(each.label, "", style=styles.get(each.reaction, "plain"), token=each.token)
            for each in card.buttons
            if each is not edit
        ]
        text = "I am not sure what you mean, so nothing has changed. What shall I do with that memory?"
        if edit and not message.text.endswith("?"):
            buttons.append(Button("Use my words", "", token=edit.token))
        if edit:
            text += " To change it, reply with the whole new sentence."
        question = Question(token=edit.token if edit else "", inputs=[], about=card.event, unclear=message.id)
        self.answers.give(caller, Reply(text, buttons=tuple(buttons), private=False, question=True), question)

    async def said(self, caller: Caller, room: str, text: str) -> bool:
        """Act on words that reply to no message, and say whether they were meant for a button."""
        last = await self.posts.latest("message", room, user_of(caller.place))
        # Several cards are out at once, so the last is not always the one that is meant.
        if last and not last.is_card and (choice := _answer_to(last, text)):
            await self._press(caller, last, choice.token)
            return True
        if plain(text) in _COULD_ANSWER_ANYTHING or (last and last.decides and meaning(text) in (YES, NO)):
            self.answers.give(caller, Reply(_WHICH, private=False, refused=True))
            return True
        # Words such as "go on" or "erase everything" say which question they answer. "forget" alone does not.
        asked = await self.posts.latest("question", room, user_of(caller.place)) if " " in text else None
        if asked and (choice := named(asked.buttons, text)):
            await self._press(caller, asked, choice.token)
            return True
        page = await self.posts.latest("list", room, user_of(caller.place))
        return page is not None and await self._answered_list(caller, page, text)

    async def _answered_list(self, caller: Caller, post: Post, text: str) -> bool:
        """Act on text that names a button of `post` or of its numbered items, and say whether it did."""
        if choice := _answer_to(post, text):
            await self._press(caller, post, choice.token)
            return True
        try:
            answers = read_list_answers(text, post.items, post.words)
        except Refusal as refusal:
            self.answers.give(caller, Reply(str(refusal), refused=True))
            return True
        if answers:
            await self._carry_out(caller, post, answers)
        return bool(answers)

    async def _press(
        self,
        caller: Caller,
        post: Post | None,
        token: str,
        values: dict[str, str] | None = None,
        by_reaction: bool = False,
    ) -> None:
        if post and post.question and post.question.unclear:
            if token == post.question.token:
                said = await self.timeline.fetch(post.room, post.question.unclear)
                values = {"text": _new_text(said.text)} if said else None
            post = await self.posts.settled(post.question.about)
        reply = await self._host_press(caller, post, token, values)
        # A list's next page is a new message: its numbers and reactions then mean one thing for good.
        if post and not post.items and _replaces(caller, post, reply):
            patient = by_reaction and post.is_settled_by(reply)
            self.answers.redraw(caller, post, reply, Urgency.TIDY if patient else Urgency.ANSWER)
        else:
            self._show(caller, token, reply, about=post)

    async def _host_press(self, caller: Caller, post: Post | None, token: str, values: dict[str, str] | None) -> Reply:
        user = user_of(caller.place)
        if post and (post.is_card or post.decides or post.items):
            self.alerts.reviewing(user)  # Before the press, which deals the next card.
        if not (values and post and post.is_card):  # A card's new text can be given twice.
            self.corrections.pressed(user)
        return await self.host.press(replace(caller, message=post.event if post else None), token, values)

    def _show(self, caller: Caller, token: str, reply: Reply, about: Post | None = None) -> None:
        question = None
        if reply.form:
            question = Question(
                token=token,
                inputs=[field.name for field in reply.form.inputs],
                from_a_list=[field.name for field in reply.form.inputs if field.choices],
                about=about.event if about else None,
            )
        self.answers.give(caller, reply, question)

    async def _carry_out(self, caller: Caller, post: Post, answers: list[ListAnswer]) -> None:
        """However many entries are decided, the receipt is one event. The list is redrawn when one is to spare."""
        outcomes: defaultdict[str, list[int]] = defaultdict(list)
        items, page, undoable, done = list(post.items), None, None, False
        for answer in answers:
            values = {"text": answer.text} if answer.text else None
            reply = await self._host_press(caller, post, answer.choice.token, values)
            at, offered, outcome = answer.number - 1, choices(reply.buttons), answer.choice.label
            if reply.refused:
                outcomes[reply.text].append(answer.number)
                continue
            if _replaces(caller, post, reply) and len(reply.items) == len(items) and reply.items[at].buttons:
                page, offered = reply, choices(reply.items[at].buttons)
                outcome = outcome if offered != items[at] else "No change"
            elif _needs_reading(answer.choice, reply, offered):
                self._show(caller, answer.choice.token, reply)
                continue
            outcomes[outcome].append(answer.number)
            done = True
            # Numbers stay: 3 now answers to "undo 3", and is no longer among "the rest".
            if not answer.choice.takes_text:
                items[at] = offered
                undoable = answer.number if named(offered, BACK) else undoable
        if items != post.items:
            await self.posts.change(post, items=items)
        if outcomes:
            lines = [f"{spans(numbers)}: {outcome}" for outcome, numbers in outcomes.items()]
            lines += [f"To take one back, write “undo {undoable}”."] if undoable else []
            self.answers.give(caller, Reply("\n".join(lines), "Done" if done else "", refused=not done))
        if page:
            self.answers.redraw(caller, post, page, Urgency.TIDY)

    def _explain(self, caller: Caller, post: Post, why: str) -> None:
        words = ", ".join(f"“{choice.label.lower()}”" for choice in post.buttons)
        self.answers.give(caller, Reply(f"{why} You can reply to that message with {words}." if words else why))


def _answer_to(post: Post, text: str) -> Choice | None:
    casual = _CASUAL.get(plain(text).replace(",", "")) if post.asks and not post.question else None
    return named(post.buttons, casual or text)


def _new_text(reply: str) -> str:
    if label := _NEW_TEXT.match(reply):
        return reply[label.end() :]
    while lead_in := _LEAD_IN.match(reply):
        reply = reply[lead_in.end() :]
    return reply


def _replaces(caller: Caller, post: Post, reply: Reply) -> bool:
    return reply.replaces and not (reply.refused or reply.form) and post.user == user_of(caller.place)


def _needs_reading(choice: Choice, reply: Reply, offered: list[Choice]) -> bool:
    """A question, or an answer with something to read in it, cannot be folded into a receipt."""
    if reply.form or reply.question:
        return True
    return choice.reaction not in (YES, NO, BACK, PENCIL) and not named(offered, BACK)


def _form_values(text: str, question: Question) -> dict[str, str]:
    """The first input takes the text, but for lines such as "kind: preference" that name another."""
    first, *others = question.inputs
    values: dict[str, str] = {}
    main: list[str] = []
    for line in text.splitlines():
        name, colon, value = line.partition(":")
        if colon and plain(name) in others:
            values[plain(name)] = value.strip()
        else:
            main.append(line)
    if rest := "\n".join(main).strip():
        values[first] = rest
    return {name: plain(value) if name in question.from_a_list else value for name, value in values.items()}
