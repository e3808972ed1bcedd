"""What a run would send and cost, and afterwards what it did."""

from collections.abc import Mapping, Sequence
from typing import Any

from skills.core.jobs import Payload
from skills.core.ports.chat_models import Request, tokens
from skills.core.ports.endpoint import Endpoint
from skills.core.replies import Button, Reply, cmd
from skills.distil.model.metered import Model, money
from skills.text.strings import count

# A guess, for want of the answers: most conversations hold no memory, and one memory takes about 70 tokens.
OUT_PER_TOKEN_IN = 0.2
OUT_PER_CALL = 10


def question(run: Mapping[str, Any], endpoint: Endpoint, spent: float, task_id: int) -> Reply:
    expected = run["estimate"]
    sent, price = expected["conversations"], endpoint.price(expected["tokens_in"], expected["tokens_out"])
    conversations = f"{sent:,} of {run['waiting']:,}"
    if sent < run["waiting"]:
        conversations += "; the rest hold nothing for it to read, or it has read them before"
    facts = (
        ("Model", endpoint.model),
        ("Text goes to", endpoint.where),
        ("Conversations", conversations),
        ("Size", f"about {_use(expected)}"),
        ("Price", f"about {money(price)}" if price else "free"),
        *([("If it thinks", f"up to {money(run['most'])}, though I ask it not to")] if price else []),
        *([("Cap", f"{money(endpoint.cap)} a month, of which {money(spent)} is spent")] if price else []),
    )
    text = "I send what you typed, and replies that you took up. Attachments and secrets stay here."
    if price and spent + price > endpoint.cap:
        text += f" That is more than your cap leaves, so I will stop there. {cmd('model cap')} raises it."
    this = {"id": task_id, "offer": run["offer"]}
    buttons = (
        Button("Send", "model answer", this | {"send": True}, "yes"),
        Button("Distil without it", "model answer", this | {"send": False}),
        Button("Not now", "task cancel", {"id": task_id}, "no"),
    )
    return Reply(text, "Send this to the model?", facts=facts, buttons=buttons, data={"estimate": expected})


class EstimateAnswer(Payload):
    """The person's answer to an estimate, in the payload of whichever job distils."""

    offer: str | None = None  # The estimate that was answered.
    send: bool = True


def preview(endpoint: Endpoint, requests: Sequence[Request]) -> tuple[tuple[str, str], ...]:
    """What these calls would send, where, and the most that they could cost."""
    sent = sum(tokens(each.instructions + each.text) for each in requests)
    price = endpoint.price(sent, sum(each.with_room(endpoint).most_tokens for each in requests))
    return (
        ("Model", endpoint.model),
        ("Text goes to", endpoint.where),
        ("Size", f"about {sent:,} tokens, in {count(len(requests), 'call')}"),
        ("Price", f"up to about {money(price)}" if price else "free"),
    )


def used(model: Model) -> tuple[str, str]:
    return (
        "Model, used",
        f"{_use(model.used)}, {money(model.endpoint.price(model.used['tokens_in'], model.used['tokens_out']))}",
    )


def facts(state: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Lines for the report of a run that used a model."""
    if not (use := data(state).get("model")):
        return []
    guessed = "about " if state["model"]["used"].get("guessed") else ""
    return [
        ("Model, estimated", f"{_use(use['estimate'])}, {money(use['estimate']['dollars'])}"),
        ("Model, used", f"{guessed}{_use(use['used'])}, {money(use['used']['dollars'])}"),
    ]


def refusals(state: Mapping[str, Any]) -> list[str]:
    if not (refused := state.get("model", {}).get("refused")):
        return []
    return [
        f"The model refused {count(len(refused), 'conversation')}, so the built-in distiller took its place. "
        f"With another model, {cmd('model redo')} reads everything again."
    ]


def data(state: Mapping[str, Any]) -> dict[str, Any]:
    if not (run := state.get("model")) or not (run["used"] or run["earlier"]):
        return {}

    def total(part: str) -> dict[str, float]:
        earlier = run["earlier"].get(part, {})
        names = ("calls", "tokens_in", "tokens_out", "dollars")
        return {name: round(run[part].get(name, 0) + earlier.get(name, 0), 6) for name in names}

    refused = list(run.get("refused", {}).values())
    return {"model": {"estimate": total("estimate"), "used": total("used"), "refused": refused}}


def _use(use: Mapping[str, Any]) -> str:
    return f"{use['tokens_in']:,} tokens in and {use['tokens_out']:,} out, in {count(use['calls'], 'call')}"
