"""Retrains every network on a CPU. `run` beside this file installs what it needs, and docs/model-card.md explains.

Checkpoints go to the folder given. A stage whose checkpoint is there is not run again, so delete one to redo it.
"""

import json
import random
import shutil
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from adapters.models import vocabularies
from adapters.models.networks import OnnxNetworks
from adapters.models.vocabularies import WEIGHTS
from skills.distil.builtin import outputs as out
from skills.distil.builtin.confidence import FITTED, Fitted
from skills.distil.builtin.training import calibrating, corpus, export, finder, fluency, writer
from skills.distil.builtin.training.network import ENGLISH, MULTILINGUAL, Base, Network, train
from skills.memory.compare.training import train as pairs
from skills.talk.training import examples as messages
from skills.talk.training import train as talk

Draw = Callable[[random.Random], list[Any]]


def stage(saved: Path, base: Base, width: int, start: Path | None, draw: Draw, passes: int, rate: float) -> Network:
    return trained(Network(base, width), saved, start, draw, passes, rate)


def trained(network: Network, saved: Path, start: Path | None, draw: Draw, passes: int, rate: float) -> Network:
    if saved.exists():
        network.start_from(saved)
    else:
        print(f"Training {saved.stem}", flush=True)
        if start:
            network.start_from(start)
        train(network, draw, passes, rate, saved.with_suffix(".part"))
        saved.with_suffix(".part").rename(saved)
    return network.eval()


def english(folder: Path, chats: list[corpus.Chat]) -> list[str]:
    """Returns the writer's phrases. The finder and the writer dwell on a first finder's mistakes."""
    export.write_table(Network(ENGLISH, 1).table, WEIGHTS / "words.npz")
    shutil.copyfile(ENGLISH.file("tokenizer.json"), WEIGHTS / "tokenizer.json")
    spell, first = vocabularies.English().spell, folder / "first-finder.pt"

    def windows(chance: random.Random) -> list[Any]:
        return finder.draw(chats, spell, chance)

    finder.note_lures(stage(first, ENGLISH, out.FINDING.stop, None, windows, 2, 1.5e-4), chats, spell)
    network = stage(folder / "finder.pt", ENGLISH, out.FINDING.stop, first, windows, 7, 1.2e-4)
    export.write_network(network, WEIGHTS / "finder.onnx")
    phrases = writer.phrases(chats, spell)

    def facts(chance: random.Random) -> list[Any]:
        return list(writer.facts(chats, spell, phrases, chance))

    def both(chance: random.Random) -> list[Any]:
        some = [chat for chat in chats if chance.random() < chat.share]
        return [*writer.facts(some, spell, phrases, chance), *fluency.draw(some, spell, chance, 0.45)]

    stage(folder / "first-writer.pt", ENGLISH, out.PHRASE_INSTEAD.stop, first, facts, 5, 2e-4)
    network = stage(folder / "writer.pt", ENGLISH, out.PHRASE_INSTEAD.stop, folder / "first-writer.pt", both, 5, 1.3e-4)
    export.write_network(network, WEIGHTS / "writer.onnx")
    return phrases


def first_multilingual(folder: Path, chats: list[corpus.Chat]) -> None:
    """It learns to find, before any lures are known."""
    spell = vocabularies.Multilingual().spell

    def windows(chance: random.Random) -> list[Any]:
        return finder.draw(chats, spell, chance, 0.8)

    stage(folder / "first-multilingual.pt", MULTILINGUAL, out.FINDING.stop, None, windows, 1, 1.2e-4)


def multilingual(folder: Path, chats: list[corpus.Chat]) -> None:
    """One network is both finder and writer. Most of what it learns carries over from English."""
    spell, first = vocabularies.Multilingual().spell, folder / "first-multilingual.pt"
    others = [chat for chat in chats if chat.language != "en"]

    def both(chance: random.Random) -> list[Any]:
        some = [c for c in chats if c.language == "en" and chance.random() < 0.4]
        found = finder.draw(some, spell, chance) + finder.draw(others, spell, chance, 1.5)
        return [*found, *writer.facts(some + others, spell, [], chance)]

    network = stage(folder / "multilingual.pt", MULTILINGUAL, out.NAME.stop, first, both, 2, 1.2e-4)
    export.write_network(network, WEIGHTS / "multilingual.onnx")


def comparer(folder: Path, chats: list[corpus.Chat]) -> None:
    draw = pairs.lesson(chats, vocabularies.English().spell, network := Network(ENGLISH, pairs.OUTPUTS))
    export.write_network(trained(network, folder / "pairs.pt", None, draw, 7, 1.8e-4), WEIGHTS / "pairs.onnx")


def talker(folder: Path, chats: list[corpus.Chat]) -> None:
    talk.shrink(network := Network(ENGLISH, talk.OUTPUTS))
    draw = talk.lesson(messages.written(), chats, vocabularies.English().spell)
    export.write_network(trained(network, folder / "talk.pt", None, draw, 12, 2.5e-4), WEIGHTS / "talk.onnx")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    chats = corpus.invented() + corpus.real()
    first_multilingual(folder, chats)
    phrases = english(folder, [chat for chat in chats if chat.language == "en"])
    comparer(folder, [chat for chat in chats if chat.language == "en"])
    talker(folder, [chat for chat in chats if chat.language == "en"])
    multilingual(folder, chats)
    networks, development = OnnxNetworks(), calibrating.development()
    weights = [calibrating.calibration(development, each) for each in (networks.english, networks.multilingual)]
    FITTED.write_text(json.dumps(asdict(Fitted(phrases, *weights)), indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
