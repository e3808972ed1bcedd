"""How well plain messages are read. Those in messages.json are model-written, and are never trained on."""

import json
import re
from pathlib import Path

from skills.registry import commands
from skills.talk.network import INTENTS, Heard
from skills.talk.reading import COMMANDS, meant, reading_of
from skills.talk.training import examples
from skills.talk.understanding import read

MESSAGES = json.loads(Path(__file__).with_name("messages.json").read_text())
ALIKE = [{"recall", "search", "history"}, {"help", "guide", "upload"}, {"profile", "memories"}, {"board", "status"}]


async def test_nine_in_ten_are_understood_and_few_change_what_was_not_meant(home):
    understood = unmeant = 0
    for message in MESSAGES:
        reading, wanted = await read(home.app, message["say"]), message["command"]
        fits = reading.command in next((group for group in ALIKE if wanted in group), {wanted})
        understood += fits and message.get("with", "").lower() in json.dumps(reading.json()["arguments"]).lower()
        unmeant += reading.command != wanted and reading.command in ("remember", "forget", "undo", "task add")
    assert understood >= 0.9 * len(MESSAGES) and unmeant <= 0.03 * len(MESSAGES)


def test_none_of_those_is_an_example_and_every_intent_has_its_command():
    def bare(text):
        return re.sub(r"\W", "", text.lower())

    taught = {bare("".join(text for text, _ in message)) for _, message in examples.written()}
    assert not taught & {bare(each["say"]) for each in MESSAGES}
    assert {path.stem for path in examples.EXAMPLES.iterdir()} == set(INTENTS)
    without = {each for each in INTENTS if COMMANDS.get(each, each) not in commands()}
    assert without == {"greeting", "thanks", "chatter", "errand", "unclear"}


async def test_every_source_has_its_guide_by_name(home):
    names = {each.title: each.name for each in home.app.ports.exports().SOURCES}
    names |= {"chat gpt": "chatgpt", "deep seek": "deepseek", "OpenWebUI": "open-webui", "Mistral": "le-chat"}
    for title, name in names.items():
        reading = await read(home.app, f"how do I import my {title} export")
        assert (reading.command, reading.arguments) == ("guide", {"vendor": name})
    assert (await read(home.app, "how do I get my DeepSeek export")).arguments == {"vendor": "deepseek"}
    assert (await read(home.app, "how do I import my notes from Grok")).arguments == {"vendor": "grok"}


def heard(text, what, **chances):
    return Heard(text, dict.fromkeys(INTENTS, 0.0) | chances, what)


def test_what_holds_whatever_the_network_says():
    assert reading_of(heard("I live in York?", "I live in York", remember=1)).command == "recall"
    unsure = reading_of(heard("I live in York", "I live in York", remember=0.6, chatter=0.4))
    assert (unsure.command, unsure.choices) == (None, ("remember", "recall"))
    assert meant("remember", heard("remember I'm not 34", "34")).arguments == {"text": "I'm not 34"}
    birthday = heard("remember my birthday, it's on 2 March", "it's on 2 March")
    assert meant("remember", birthday).arguments == {"text": "My birthday, it's on 2 March"}
    address = heard("change my address to 5 Elm Road", "5 Elm Road")
    assert meant("remember", address).arguments == {"text": "My address is 5 Elm Road"}
    for rest in (", not Hull", " since 2019", " with Jo"):
        assert meant("remember", heard(f"fyi I live in York{rest}", "I live in York")).arguments["text"].endswith(rest)
