"""Having a model shorten numbered texts, a few to a call, as dreams and portraits do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from skills.core.errors import Blocked
from skills.core.ports.chat_models import Asker, Request, tokens
from skills.core.ports.endpoint import Endpoint
from skills.core.replies import cmd
from skills.distil.model.metered import out_of_room
from skills.distil.model.structured import Unreadable, entries, escaped, list_of, object_of

T = TypeVar("T")


@dataclass(frozen=True)
class Rewriter(Generic[T]):
    instructions: str
    shown: Callable[[T], dict[str, str]]  # What the model sees of one, beside its number.
    name: str  # Of the list in the answer.
    fields: dict[str, Any]  # Of each entry there.
    per_call: int

    def request(self, batch: Sequence[T]) -> Request:
        text = escaped([{"n": n, **self.shown(each)} for n, each in enumerate(batch, 1)])
        schema = object_of({self.name: list_of(object_of(self.fields))})
        return Request(self.instructions, text, tokens(text) + 50, schema)

    def batches(self, groups: Iterable[Sequence[T]], endpoint: Endpoint) -> Iterator[list[T]]:
        """A group is never split between calls. One that is too large for any call is left out."""

        def fits(some: Sequence[T]) -> bool:
            request = self.request(some)
            size = tokens(request.instructions + request.text) + request.most_tokens
            return len(some) <= self.per_call and size <= endpoint.context

        batch: list[T] = []
        for group in filter(fits, groups):
            if not fits([*batch, *group]):
                yield batch
                batch = []
            batch += group
        if batch:
            yield batch

    async def ask(self, model: Asker, batch: Sequence[T]) -> list[dict[str, Any]]:
        """What the model offers, unchecked. Raises Blocked if it was paid for an answer that cannot be read."""
        answer = await model.ask(self.request(batch))
        if answer.ending == "refused":
            return []
        if answer.ending == "cut off":
            raise Blocked("model_answer", out_of_room(model.endpoint))
        try:
            return [each if isinstance(each, dict) else {} for each in entries(self.name, answer.text)]
        except Unreadable:
            fault = f"{model.endpoint.model} did not answer in the form that I asked for."
            raise Blocked("model_answer", f"{fault} Try again, or choose another with {cmd('model use')}.") from None
