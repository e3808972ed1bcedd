"""The arguments that the commands for finding things share."""

from typing import Annotated, Any

from pydantic import Field

from skills.core.commands import POSITIONAL, Arguments, InSpace, Yes
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.recall.days import FirstDay, LastDay, end_of, midnight
from store.records import Kind
from store.search.filters import Filters

MOST_IN_CHAT = 10


class Query(Arguments):
    query: Annotated[str, POSITIONAL] = Field(min_length=1, max_length=2000, description="What you want to know.")
    limit: int = Field(5, ge=1, le=1000, description="How many to show.")
    since: FirstDay = Field(None, description="Only what was said from this day, month or year on, like 2024-03.")
    until: LastDay = Field(None, description="Only what was said up to this day, month or year.")
    source: str | None = Field(None, max_length=100, description="Only from this source, such as chatgpt or claude.")
    kind: Kind | None = Field(None, description="Only memories of this kind, or the messages that they quote.")
    project: str | None = Field(None, max_length=200, description="Keep to this project.")
    as_of: LastDay = Field(None, description="Answer as things stood on this day.")
    today: LastDay = Field(None, description="The day from which words like “last month” are counted.")
    space: InSpace = None

    def filters(self, **more: Any) -> Filters:
        if self.since and self.until and self.since > self.until:
            raise Refusal(f"No day is both since {self.since} and until {self.until}. Swap them.")
        since = midnight(self.since) if self.since else None
        named = (self.source, self.kind, self.project)
        return Filters(since, end_of(self.until), *named, as_of=end_of(self.as_of), **more)

    def anchor(self) -> float | None:
        day = self.today or self.as_of
        return midnight(day) if day else None

    def most(self, ctx: Context) -> int:
        return self.limit if ctx.local else min(self.limit, MOST_IN_CHAT)


class Ask(Query):
    no_model: bool = Field(False, description="Only show the evidence, and send nothing to a model.")
    yes: Yes = False
