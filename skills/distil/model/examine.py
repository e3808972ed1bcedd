"""Tries each of a profile's models with a real call that holds nothing private."""

import time
from dataclasses import replace

from skills.core.app import App
from skills.core.errors import Refusal, Unavailable
from skills.core.hooks import Finding
from skills.core.ports.chat_models import Request, tokens
from skills.core.ports.endpoint import PURPOSES
from skills.core.replies import cmd
from skills.distil.model import sample
from skills.distil.model.metered import Model, model_for, out_of_room
from skills.distil.model.structured import Unreadable, after_thoughts, answer_with, object_of
from store.records import Profile

PATIENCE = 120.0  # Seconds: a local server may have to load the model first.
SAMPLE_PATIENCE = 600.0  # A model on a small processor writes a few words a second.
_SCHEMA = object_of({"ok": {"type": "boolean"}})
_TRIAL = Request("Answer with JSON alone.", 'Repeat this: {"ok": true}', 200, _SCHEMA, private=False)


async def examine(app: App, profile: Profile, *, quality: bool = False) -> list[Finding]:
    """With `quality`, a model that is to distil and that answers also reads a sample."""
    findings = []
    for purpose in PURPOSES:
        if model := await model_for(app, profile, purpose):
            found = await _try(_hurried(model, PATIENCE))
            if quality and found.ok and purpose == "distil":
                found = replace(found, fix=await _on_a_sample(_hurried(model, SAMPLE_PATIENCE)))
            findings.append(found)
    return findings


def _hurried(model: Model, seconds: float) -> Model:
    endpoint = model.endpoint.model_copy(update={"timeout": min(model.endpoint.timeout, seconds)})
    return Model(model.app, model.profile, model.purpose, endpoint)


async def _on_a_sample(model: Model) -> str:
    try:
        return await sample.verdict(model)
    except (Refusal, Unavailable) as error:
        return f"Warning: it did not finish a sample of short messages. {error}"


async def _try(model: Model) -> Finding:
    endpoint = model.endpoint
    subject, began = f"Model to {model.purpose}, for {model.profile.name}", time.monotonic()
    try:
        answer = await model.ask(_TRIAL)
    except (Refusal, Unavailable) as error:
        return Finding(subject, False, f"{endpoint.model} did not answer.", str(error))
    if answer.ending == "cut off":
        return Finding(subject, False, "Its answer was cut off.", out_of_room(endpoint))
    try:
        answer_with("ok", answer.text)
    except Unreadable:
        return Finding(subject, False, f"{endpoint.model} gave no JSON.", f"Choose another with {cmd('model use')}.")
    detail = f"{endpoint.model} answered in {time.monotonic() - began:.1f} s from {endpoint.where}."
    if (answer.tokens_out or 0) > tokens(after_thoughts(answer.text)) + 20:
        detail += " It thinks though asked not to, so it will take longer and cost more than estimated."
    return Finding(subject, True, detail)
