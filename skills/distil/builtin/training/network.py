"""A BERT encoder with one linear layer on every piece, and the loop that trains it on a CPU."""

import json
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn

WIDTH, HEADS, TYPES, PLACES = 384, 12, 8, 320
BATCH_PIECES = 1280
PULL = 5.0  # Weights decay towards the base's, not zero: a network that strays far does worse on unseen wordings.


@dataclass(frozen=True)
class Base:
    name: str
    revision: str

    def file(self, name: str) -> str:
        return hf_hub_download(self.name, name, revision=self.revision)


ENGLISH = Base("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
MULTILINGUAL = Base(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], at: str) -> None:
        super().__init__()

        def copy(module: nn.Module, *names: str) -> nn.Module:
            joined = {part: torch.cat([weights[f"{at}{name}.{part}"] for name in names]) for part in ("weight", "bias")}
            module.load_state_dict(joined)
            return module

        self.asks = copy(nn.Linear(WIDTH, 3 * WIDTH), *(f"attention.self.{each}" for each in ("query", "key", "value")))
        self.mixes = copy(nn.Linear(WIDTH, WIDTH), "attention.output.dense")
        self.first_norm = copy(nn.LayerNorm(WIDTH, 1e-12), "attention.output.LayerNorm")
        self.widens = copy(nn.Linear(WIDTH, 4 * WIDTH), "intermediate.dense")
        self.narrows = copy(nn.Linear(4 * WIDTH, WIDTH), "output.dense")
        self.second_norm = copy(nn.LayerNorm(WIDTH, 1e-12), "output.LayerNorm")

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        rows, length = states.shape[:2]
        query, key, value = self.asks(states).view(rows, length, 3, HEADS, -1).permute(2, 0, 3, 1, 4).unbind(0)
        scores = (query * (WIDTH // HEADS) ** -0.5) @ key.transpose(2, 3)
        mixed = (scores if mask is None else scores + mask).softmax(-1) @ value
        states = self.first_norm(states + self.mixes(mixed.transpose(1, 2).reshape(rows, length, WIDTH)))
        return self.second_norm(states + self.narrows(nn.functional.gelu(self.widens(states))))


class Network(nn.Module):
    """It takes word vectors, not ids: the word table is never trained, so the networks of one base share it."""

    def __init__(self, base: Base, outputs: int) -> None:
        super().__init__()
        weights = load_file(base.file("model.safetensors"))
        depth = json.loads(Path(base.file("config.json")).read_text())["num_hidden_layers"]
        self.table = weights["embeddings.word_embeddings.weight"]
        self.places = nn.Parameter(weights["embeddings.position_embeddings.weight"][:PLACES].clone())
        self.types = nn.Embedding(TYPES, WIDTH)
        self.types.weight.data = weights["embeddings.token_type_embeddings.weight"][0] + 0.004 * torch.randn(
            TYPES, WIDTH
        )
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.norm.load_state_dict({part: weights[f"embeddings.LayerNorm.{part}"] for part in ("weight", "bias")})
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{number}.") for number in range(depth))
        self.head = nn.Linear(WIDTH, outputs)
        self.dropout = nn.Dropout(0.1)
        self.pretrained = {each: each.detach().clone() for each in self.layers.parameters()}

    def forward(self, words: Tensor, types: Tensor, mask: Tensor | None = None) -> Tensor:
        states = self.dropout(self.norm(words + self.places[: words.shape[1]] + self.types(types)))
        for layer in self.layers:
            states = layer(states, mask)
        return self.head(states)

    def start_from(self, saved: Path) -> None:
        """Takes over a checkpoint, which may have fewer outputs."""
        mine = self.state_dict()
        for name, weights in torch.load(saved).items():
            mine[name][: len(weights)] = weights

    def read(self, rows: Sequence[Any]) -> Tensor:
        """The outputs for rows that have `pieces` and `types`, padded to the longest."""
        pieces, types = padded([row.pieces for row in rows], 0), padded([row.types for row in rows], 0)
        mask = padded([[0.0] * len(row.pieces) for row in rows], -1e4)[:, None, None]
        fast = _has_bfloat16()
        with torch.autocast("cpu", torch.bfloat16, enabled=fast):
            return self(self.table[pieces], types, mask.bfloat16() if fast else mask).float()


@cache
def _has_bfloat16() -> bool:
    return bool(torch.cpu._is_avx512_bf16_supported())


def padded(rows: Sequence[Sequence[float]], filler: float) -> Tensor:
    """Lengths are rounded up, because the processor's kernels are built anew for every shape."""
    longest = -(-max(map(len, rows)) // 8) * 8
    return torch.tensor([[*row, *[filler] * (longest - len(row))] for row in rows])


def batches(rows: Sequence[Any]) -> Iterator[list[Any]]:
    """Rows of like length and one class together."""
    batch: list[Any] = []
    for row in sorted(rows, key=lambda row: (type(row).__name__, -(-len(row.pieces) // 8))):
        if batch and ((len(batch) + 1) * len(row.pieces) > BATCH_PIECES or type(row) is not type(batch[0])):
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


def train(
    network: Network,
    draw: Callable[[random.Random], list[Any]],
    passes: int,
    rate: float,
    saved: Path,
    seed: int = 0,
) -> None:
    """`draw` gives one pass's rows, whose class has `loss(outputs, rows)`. A checkpoint is saved after each pass."""
    chance = random.Random(seed)
    torch.manual_seed(seed)
    fresh = [*network.head.parameters(), *network.types.parameters()]
    rest = [each for each in network.parameters() if each.requires_grad and all(each is not new for new in fresh)]
    optimiser = torch.optim.AdamW([{"params": rest}, {"params": fresh}], weight_decay=0, fused=True)
    for number in range(passes):
        rows = draw(chance)
        chance.shuffle(rows)
        steps = list(batches(rows))
        chance.shuffle(steps)
        began, total = time.monotonic(), 0.0
        network.train()
        for step, batch in enumerate(steps):
            done = (number + step / len(steps)) / passes
            for group, scale in zip(optimiser.param_groups, (1, 8), strict=True):
                group["lr"] = scale * rate * min(done / 0.04 + 0.01, (1 - done) / 0.96)
            loss = type(batch[0]).loss(network.read(batch), batch)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimiser.step()
            for weights, pretrained in network.pretrained.items():
                weights.data.lerp_(pretrained, PULL * optimiser.param_groups[0]["lr"])
            total += loss.item()
            if step % 100 == 99 or step == len(steps) - 1:
                took = time.monotonic() - began
                print(
                    f"pass {number + 1}, step {step + 1}/{len(steps)}: {total / (step + 1):.4f}, {took:.0f} s",
                    flush=True,
                )
        torch.save(network.state_dict(), saved)
    network.eval()
