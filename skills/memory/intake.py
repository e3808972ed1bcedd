"""What is done to text before it is stored: secrets are blanked, and what is unwanted or forgotten is kept out."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from skills.core.errors import Refusal
from skills.text.fingerprints import Forgotten, digests
from skills.text.never import Never, normalised
from skills.text.secrets import blanked, find_together
from skills.text.spans import FORGOTTEN, Span
from skills.text.topics import TOPICS
from store.records import Author, Conversation, Form

if TYPE_CHECKING:  # The reader's process starts sooner without the database's libraries.
    from skills.core.app import App
    from store.database import SpaceTransaction

RULES = "never"  # The preference that holds a profile's rules.


def rule(typed: str) -> str:
    """A new `never` rule as it is kept, or a Refusal."""
    text = normalised(typed)
    if not any(character.isalnum() for character in text) or len(text) > 100:
        raise Refusal(f"A rule is a word, a phrase of up to 100 characters, or a topic: {', '.join(TOPICS)}.")
    return text


@dataclass(frozen=True)
class Intake:
    never: Never
    forgotten: Forgotten

    @classmethod
    async def of(cls, app: "App", space_tx: "SpaceTransaction") -> "Intake":
        profile = await space_tx.tx.profiles.owner(space_tx.space_id)
        rules = (await space_tx.tx.profiles.preferences(profile.id)).get(RULES) if profile else None
        return cls(Never(rules or ()), Forgotten(app.db.key, await space_tx.fingerprints.all("forgotten")))

    def admit(self, conversation: Conversation, tally: Counter[str] | None = None) -> bool:
        """Clean the conversation in place. False if nothing of it may be stored.

        Adds to `tally` the "secrets" blanked, and the sentences kept out as "never" and "forgotten".
        """
        tally = Counter() if tally is None else tally
        if self.forgotten.bars(conversation.source, conversation.key):
            return False
        messages = conversation.messages
        hints = [(each.hints, name) for each in messages if each.hints for name in each.hints]
        texts = [conversation.title, conversation.project or "", *(each.text for each in messages)]
        texts += [values[name] for values, name in hints]
        secrets = find_together(texts)
        tally["secrets"] += sum(map(len, secrets))
        forgotten = self._as_blanked(texts, secrets).within(conversation.source, conversation.key)
        texts = list(map(blanked, texts, secrets))
        said = zip(messages, texts[2:], strict=False)
        forgotten = forgotten.after(text for message, text in said if message.author is Author.PERSON)
        if forgotten.fingerprints:
            copies = self._copies(conversation, texts)
            if len(copies) == len(messages):
                return False
            tally.update(forgotten=len(copies))
            # A title is about how the conversation began.
            for at in [*(2 + each for each in copies), *([0] if 0 in copies else [])]:
                texts[at] = FORGOTTEN
            for at in range(2, 2 + len(messages)) if conversation.form is Form.SUMMARY else ():
                if forgotten.portrays(texts[at]):
                    texts[at] = FORGOTTEN
                    tally.update(forgotten=1)
        cleaned = (self._clean(text, forgotten, tally) for text in texts)
        conversation.title = next(cleaned) or "Untitled"
        # Dropping the name altogether would make a project's memories hold everywhere.
        conversation.project = next(cleaned) or (conversation.project and "a project")
        for message in messages:
            message.text = next(cleaned)
            if conversation.form is Form.SUMMARY:  # Each entry becomes a memory as it stands.
                message.text = message.text.replace(FORGOTTEN, "").strip()
        for values, name in hints:
            values[name] = next(cleaned)
        conversation.messages = [each for each in messages if each.text]
        return bool(conversation.messages)

    def _as_blanked(self, texts: list[str], secrets: list[list[Span]]) -> Forgotten:
        """A sentence may have been forgotten before its secret was known for one. It is the same sentence."""
        known, more = self.forgotten, set()
        for text, spans in zip(texts, secrets, strict=True):
            for start, end in known.repeats(text) if spans else ():
                inside = [(max(a, start) - start, min(b, end) - start) for a, b in spans if a < end and start < b]
                more |= digests(known.key, blanked(text[start:end], inside)) if inside else set()
        return Forgotten(known.key, known.fingerprints | more) if more else known

    def _copies(self, conversation: Conversation, texts: list[str]) -> set[int]:
        """Which messages were forgotten whole. They are known as they would have been stored."""
        said = zip(conversation.messages, texts[2:], strict=False)
        kept = {at: replace(each, text=left) for at, (each, text) in enumerate(said) if (left := self._kept(text))}
        places = list(kept)
        found = self.forgotten.copies((conversation.source, conversation.key), texts[0], list(kept.values()))
        return {places[each] for each in found}

    def _kept(self, text: str) -> str:
        return self.never.keep(text)[0]

    def _clean(self, text: str, forgotten: Forgotten, tally: Counter[str]) -> str:
        text, dropped = self.never.keep(text)
        text, scrubbed = forgotten.scrub(text)
        if dropped or scrubbed:
            tally.update(never=dropped, forgotten=scrubbed)
        return text
