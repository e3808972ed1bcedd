"""A profile's model with its spending cap. Every call to a model goes through this."""

import time
from collections import Counter
from collections.abc import Mapping
from typing import Any

from skills.core.app import App
from skills.core.errors import Blocked, Refusal, Unavailable
from skills.core.ports.chat_models import Answer, Request, Unanswered, tokens
from skills.core.ports.endpoint import Endpoint, Purpose
from skills.core.replies import cmd
from skills.distil.model.choice import chosen
from store.records import Profile

_TEMPLATE_TOKENS = 500  # What a server may add: its chat template, and the schema.


class Model:
    """A chat model whose calls are counted and charged against its cap.

    `used` counts calls, tokens_in and tokens_out, and `guessed` the calls whose tokens the server did not report.
    """

    def __init__(self, app: App, profile: Profile, purpose: Purpose, endpoint: Endpoint) -> None:
        self.app = app
        self.profile = profile
        self.purpose = purpose
        self.endpoint = endpoint
        self.used: Counter[str] = Counter()

    async def ask(self, request: Request) -> Answer:
        """Call the model and charge for it.

        The most that the call could cost is set aside first, so neither a crash nor a second task can overspend.
        """
        request = request.with_room(self.endpoint)
        sent = request.instructions + request.text
        # No token is shorter than a byte.
        held = self.endpoint.price(len(sent.encode(errors="replace")) + _TEMPLATE_TOKENS, request.most_tokens)
        await self._charge(held)
        try:
            answer = await self.app.ports.chat_models().ask(self.endpoint, request)
        except Unanswered:
            raise
        except (Unavailable, Refusal):
            await self._charge(-held)
            raise
        tokens_in, tokens_out = answer.tokens_in or tokens(sent), answer.tokens_out or tokens(answer.text)
        self.used.update(calls=1, tokens_in=tokens_in, tokens_out=tokens_out, guessed=not answer.tokens_in)
        await self._charge(self.endpoint.price(tokens_in, tokens_out) - held, owed=True)
        return answer

    async def spent(self) -> float:
        async with self.app.db.read() as tx:
            return _this_month(await tx.profiles.preferences(self.profile.id), self.purpose)

    async def _charge(self, dollars: float, *, owed: bool = False) -> None:
        if not dollars:
            return
        async with self.app.db.write() as tx:
            spent = _this_month(await tx.profiles.preferences(self.profile.id), self.purpose)
            if dollars > 0 and not owed and spent + dollars > self.endpoint.cap:
                raise Blocked(
                    "model_cap",
                    f"The next call could pass your cap of {money(self.endpoint.cap)} a month; {money(spent)} is "
                    f"spent. Raise it with {cmd(f'model cap {self.purpose} DOLLARS')}, then try again.",
                )
            ledger = {"month": _month(), "dollars": max(0.0, spent + dollars)}
            await tx.profiles.prefer(self.profile.id, f"spent {self.purpose}", ledger)


async def model_for(app: App, profile: Profile, purpose: Purpose) -> Model | None:
    endpoint = await chosen(app, profile, purpose)
    return Model(app, profile, purpose, endpoint) if endpoint else None


def out_of_room(endpoint: Endpoint) -> str:
    return (
        f"{endpoint.model} ran out of room, most likely by thinking. "
        f"Choose a larger context, or a model that can answer without thinking, with {cmd('model use')}."
    )


def money(dollars: float) -> str:
    return f"${dollars:,.2f}" if dollars >= 0.01 or dollars < 5e-5 else f"${dollars:.4f}"


def _month() -> str:
    return time.strftime("%Y-%m", time.gmtime())


def _this_month(preferences: Mapping[str, Any], purpose: Purpose) -> float:
    ledger = preferences.get(f"spent {purpose}") or {}
    return float(ledger["dollars"]) if ledger.get("month") == _month() else 0.0
