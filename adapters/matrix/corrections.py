"""An edited message is heard in place of its first version, as long as that leaves nothing done twice."""

from dataclasses import dataclass, field, replace

from adapters.choices import BACK, choices, named
from adapters.matrix.events import Message
from skills.core.chat import Caller, Host
from skills.core.errors import Refusal
from skills.core.replies import Reply

_REMEMBERED = 200
_TOO_LATE = "I had already acted on that message, so your edit changed nothing. Send it as a new message."


@dataclass
class _Heard:
    words: int  # Their hash.
    refused: bool = False
    undo: str = ""


@dataclass
class Corrections:
    host: Host
    _heard: dict[str, _Heard] = field(default_factory=dict)
    _latest: dict[str, str] = field(default_factory=dict)  # For each account, until it says or presses more.

    def is_news(self, message: Message) -> bool:
        earlier = self._heard.get(message.original)
        return earlier is None or earlier.words != hash(message.text)

    async def take_back(self, caller: Caller, message: Message, first_was_for_us: bool) -> bool:
        """Undo what the earlier version did, and say whether there was anything. A Refusal if it is too late."""
        earlier = self._heard.get(message.original)
        if earlier.refused if earlier else not first_was_for_us:
            return False
        if earlier is None or self._latest.get(message.sender) != message.original:
            raise Refusal(_TOO_LATE)
        if not earlier.undo:
            return False
        undone = await self.host.press(replace(caller, message=None), earlier.undo)
        if undone.refused or undone.question:
            raise Refusal(_TOO_LATE)
        return True

    def hearing(self, message: Message) -> None:
        self._heard[message.original] = _Heard(hash(message.text))
        self._latest[message.sender] = message.original
        if len(self._heard) > _REMEMBERED:
            del self._heard[next(iter(self._heard))]

    def answered(self, message: Message, reply: Reply) -> None:
        undo = named(choices(reply.buttons), BACK)
        self._heard[message.original] = _Heard(hash(message.text), reply.refused, undo.token if undo else "")

    def pressed(self, user: str) -> None:
        """After a press, the same words may answer another question."""
        self._latest.pop(user, None)
