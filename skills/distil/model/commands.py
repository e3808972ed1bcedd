"""Choosing a model for each job, with its key and its cap."""

import os
from typing import Annotated, Any

from pydantic import Field, SecretStr, ValidationError

from skills.core.commands import HIDDEN, LOCAL_ONLY, POSITIONAL, Arguments, Id, Yes, command
from skills.core.context import Context
from skills.core.disk import read_key
from skills.core.errors import Refusal
from skills.core.jobs import Consent, resume, start
from skills.core.ports.endpoint import PROVIDERS, PURPOSES, Api, Endpoint, Provider, Purpose
from skills.core.replies import Button, Input, Prompt, Reply, cmd
from skills.distil.model.choice import choose, chosen, save_key
from skills.distil.model.estimate import EstimateAnswer
from skills.distil.model.examine import examine
from skills.distil.model.metered import model_for, money
from store.records import TaskStatus

TOPIC = "Import"
Job = Annotated[Purpose, POSITIONAL, Field(description="The job that the model does.")]


class OneJob(Arguments):
    job: Job


class Use(OneJob):
    provider: Annotated[str, POSITIONAL] = Field(description=f"{', '.join(PROVIDERS)}, or a server's name or address.")
    name: Annotated[str, POSITIONAL] = Field(description="The model's name there.")
    price_in: float | None = Field(None, description="Dollars for a million tokens sent.")
    price_out: float | None = Field(None, description="Dollars for a million tokens received.")
    cap: float | None = Field(None, description="The most dollars to spend in a month. It starts at 5.")
    context: int | None = Field(None, description="The tokens that one call may use, in and out.")
    api: Annotated[Api | None, LOCAL_ONLY] = Field(None, description="What a server given by address speaks.")


class Cap(OneJob):
    dollars: Annotated[float, POSITIONAL] = Field(ge=0, description="The most to spend in a calendar month.")


class Key(OneJob):
    env: Annotated[str | None, LOCAL_ONLY] = Field(None, description="An environment variable that holds the key.")
    file: Annotated[str | None, LOCAL_ONLY] = Field(None, description="A file that holds the key.")


class EnterKey(OneJob):
    url: Annotated[str, HIDDEN]
    key: SecretStr | None = Field(None, description="The API key.")


class Answer(Arguments):
    id: Id
    offer: str
    send: bool


class Redo(Arguments):
    yes: Yes = False


@command("models", "Show which model does each job, and what it has cost this month.", topic=TOPIC)
async def show(ctx: Context, args: Arguments) -> Reply:
    facts, data = [], dict[str, Any]()
    for purpose in PURPOSES:
        line, data[purpose] = "no model: built in, and nothing leaves this machine", None
        if model := await model_for(ctx.app, ctx.profile, purpose):
            endpoint, spent = model.endpoint, await model.spent()
            line = f"{endpoint.model}, at {endpoint.where}"
            if endpoint.price(1, 1):
                line += f"; {money(spent)} of {money(endpoint.cap)} spent this month"
            data[purpose] = endpoint.model_dump(exclude={"key"}) | {"has_key": bool(endpoint.key), "spent": spent}
        facts.append((purpose.capitalize(), line))
    text = f"Choose one like this: {cmd('model use distil ollama qwen3:8b')}. Providers: {', '.join(_providers(ctx))}."
    return Reply(text, "Your models", facts=tuple(facts), data=data)


@command("model use", "Choose a model for one job.", topic=TOPIC, creates=True)
async def use(ctx: Context, args: Use) -> Reply:
    providers = _providers(ctx)
    provider = providers.get(args.provider.lower())
    if not provider and "://" in args.provider and ctx.local:
        provider = Provider(args.provider, context=8192)
    if not provider:
        # An address from chat would let any member make the bot call into the operator's network.
        other = "give an address like http://127.0.0.1:8000/v1" if ctx.local else "ask the operator to add your server"
        raise Refusal(f"I know no such provider. Choose from {', '.join(providers)}, or {other}.")
    before = await chosen(ctx.app, ctx.profile, args.job)
    values = provider._asdict() | {"model": args.name} | ({"cap": before.cap} if before else {})
    endpoint = _endpoint(values | args.model_dump(exclude={"job", "provider", "name"}, exclude_none=True))
    await choose(ctx.app, ctx.profile, args.job, endpoint)
    text = f"To {args.job}, I will use {endpoint.model}. Text goes to {endpoint.where}."
    now = await chosen(ctx.app, ctx.profile, args.job)
    if not endpoint.nearby and not (now and now.key):
        text += f" It needs a key: {cmd(f'model key {args.job}')}."
    text += f" {cmd('model test')} tries it."
    if args.job == "distil":
        text += " Do test it: it replaces the built-in distiller, and a small model can do much worse."
        text += f" You see an estimate before anything is sent. {cmd('model redo')} distils earlier imports again."
    return Reply(text, data=endpoint.model_dump(exclude={"key"}))


@command("model off", "Do one job without a model again.", topic=TOPIC)
async def off(ctx: Context, args: OneJob) -> Reply:
    await choose(ctx.app, ctx.profile, args.job, None)
    return Reply(f"I will {args.job} without a model. Nothing leaves this machine for it.", data={args.job: None})


@command("model cap", "Set the most that one job's model may cost in a month.", topic=TOPIC)
async def cap(ctx: Context, args: Cap) -> Reply:
    endpoint = _endpoint((await _present(ctx, args.job)).model_dump() | {"cap": args.dollars})
    await choose(ctx.app, ctx.profile, args.job, endpoint)
    held = (await _present(ctx, args.job)).cap
    why = " The operator's settings allow no more on their key." if held < args.dollars else ""
    return Reply(f"The cap to {args.job} is {money(held)} a month.{why}", data={"cap": held})


@command("model key", "Give the API key for one job's model, in private.", topic=TOPIC)
async def key(ctx: Context, args: Key) -> Reply:
    endpoint = await _present(ctx, args.job)
    if args.env or args.file:
        return _save(ctx, endpoint, os.environ.get(args.env, "") if args.env else read_key(args.file or ""))
    _must_be_alone(ctx)
    text = f"The key goes only to {endpoint.host}. Whoever runs this machine can read it, so give it a spending limit."
    if ctx.local:
        text = f"I have no key to save. On the command line, add --env VARIABLE or --file PATH. {text}"
    enter = Button("Enter the key", "model enter", {"job": args.job, "url": endpoint.url}, "yes", opens_form=True)
    return Reply(text, buttons=(enter,), refused=ctx.local)


@command("model enter", "Enter an API key.", topic=TOPIC, where="buttons")
async def enter(ctx: Context, args: EnterKey) -> Reply:
    _must_be_alone(ctx)
    endpoint = await _present(ctx, args.job)
    if endpoint.url != args.url:
        raise Refusal(f"You have chosen another provider since. Begin again with {cmd(f'model key {args.job}')}.")
    if args.key is None:
        return Reply(form=Prompt("API key", (Input("key", "Key", secret=True),)))
    return _save(ctx, endpoint, args.key.get_secret_value())


@command("model test", "Try each of your models with a real call that holds nothing of yours.", topic=TOPIC)
async def try_models(ctx: Context, args: Arguments) -> Reply:
    if not (findings := await examine(ctx.app, ctx.profile, quality=True)):
        raise Refusal(f"You have no model. Choose one with {cmd('model use')}.")
    text = "\n".join(f"{each.subject}: {each.detail} {each.fix}".strip() for each in findings)
    return Reply(text, refused=not all(each.ok for each in findings), data={"tried": len(findings)})


@command("model redo", "Distil every conversation again with your model. Your decisions stand.", topic=TOPIC)
async def redo(ctx: Context, args: Redo) -> Reply:
    await _present(ctx, "distil")
    async with ctx.write() as space_tx:
        await space_tx.model_cache.read_again(only_foreign=False)
    return await start(ctx, "distil", "distil", "Distil", Consent(yes=args.yes))


@command("model answer", "Answer an estimate.", topic=TOPIC, where="buttons")
async def answer(ctx: Context, args: Answer) -> Reply:
    async with ctx.write() as space_tx:
        task = await space_tx.tasks.get(args.id)
        if not task or task.status != TaskStatus.REVIEW or task.state.get("model", {}).get("offer") != args.offer:
            raise Refusal(f"That estimate is answered or out of date. See {cmd('board')}, or use {cmd('distil')}.")
        await resume(space_tx, task, EstimateAnswer(offer=args.offer, send=args.send))
        await space_tx.tasks.comment(task.id, ctx.by, "Agreed to the estimate." if args.send else "Chose not to send.")
    text = "Distilling with the model." if args.send else "Distilling without the model. Nothing is sent."
    return Reply(text, private=False, replaces=True, task=task.id)


def _providers(ctx: Context) -> dict[str, Provider]:
    """The known providers, at the operator's address for any that has one, such as Ollama in a container."""
    added = {
        name.lower(): PROVIDERS.get(name.lower(), Provider(url, context=8192))._replace(url=url)
        for name, url in ctx.app.options.model_servers.items()
    }
    return PROVIDERS | added


def _endpoint(values: dict[str, Any]) -> Endpoint:
    try:
        return Endpoint.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ").replace("price_", "--price-")
        subject = f"The {first['loc'][0]} is wrong".replace("_", " ") if first["loc"] else "One thing is missing"
        raise Refusal(f"{subject}: {problem[0].lower()}{problem[1:]}.") from None


async def _present(ctx: Context, purpose: Purpose) -> Endpoint:
    if endpoint := await chosen(ctx.app, ctx.profile, purpose):
        return endpoint
    raise Refusal(f"You have no model to {purpose} with. Choose one with {cmd('model use')}.")


def _must_be_alone(ctx: Context) -> None:
    if ctx.caller.place.audience != "direct":
        raise Refusal(f"Never type a key where others can read. Send me {cmd('model key')} in a direct message.")


def _save(ctx: Context, endpoint: Endpoint, text: str) -> Reply:
    endpoint = _endpoint(endpoint.model_dump() | {"key": text})
    if not endpoint.key:
        raise Refusal("There is no key there. Check the name, and give it again.")
    save_key(ctx.app, ctx.profile, endpoint)
    typed = "" if ctx.local else " If you typed it as a message, delete that message now."
    return Reply(f"Saved the key for {endpoint.host}.{typed} {cmd('model test')} tries it.", data={"has_key": True})
