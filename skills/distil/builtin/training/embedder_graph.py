"""Writes the multilingual embedder's graph: python -m skills.distil.builtin.training.embedder_graph

Nothing is trained, and the file holds no weights. They are its inputs, under their names in the public model's file.
"""

import io
from pathlib import Path

import onnx
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from adapters.models.vocabularies import TABLE, WEIGHTS
from skills.distil.builtin.training.network import MULTILINGUAL, WIDTH, Layer

DEPTH = 12
PUBLIC_NAMES = {
    "asks": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "mixes": ["attention.output.dense"],
    "first_norm": ["attention.output.LayerNorm"],
    "widens": ["intermediate.dense"],
    "narrows": ["output.dense"],
    "second_norm": ["output.LayerNorm"],
}


def graph(weights: dict[str, Tensor]) -> onnx.ModelProto:
    """From word vectors and `weights` to the last layer's states."""
    layer = Layer(weights, "encoder.layer.0.")

    def encode(words: Tensor, given: dict[str, Tensor]) -> Tensor:
        states = words + given["embeddings.position_embeddings.weight"][: words.shape[1]]
        states = states + given["embeddings.token_type_embeddings.weight"][0]
        states = nn.functional.layer_norm(
            states, [WIDTH], given["embeddings.LayerNorm.weight"], given["embeddings.LayerNorm.bias"], 1e-12
        )
        for number in range(DEPTH):
            for own, names in PUBLIC_NAMES.items():
                for part in ("weight", "bias"):
                    tensors = [given[f"encoder.layer.{number}.{name}.{part}"] for name in names]
                    delattr(getattr(layer, own), part)
                    setattr(getattr(layer, own), part, torch.cat(tensors) if len(tensors) > 1 else tensors[0])
            states = layer(states, None)
        return states

    class Encoder(nn.Module):
        def forward(self, words: Tensor, *tensors: Tensor) -> Tensor:
            return encode(words, dict(zip(weights, tensors, strict=True)))

    written = io.BytesIO()
    torch.onnx.export(
        Encoder(),
        (torch.zeros(2, 8, WIDTH), *weights.values()),
        written,
        input_names=["words", *weights],
        output_names=["states"],
        dynamic_axes={name: {0: "texts", 1: "pieces"} for name in ("words", "states")},
        opset_version=17,
        dynamo=False,
    )
    return onnx.load_from_string(written.getvalue())


def write_graph(path: Path) -> None:
    public = load_file(MULTILINGUAL.file("model.safetensors"))
    unused = (TABLE, "pooler.", "embeddings.position_ids")
    onnx.save(graph({name: each for name, each in public.items() if not name.startswith(unused)}), path)


if __name__ == "__main__":
    write_graph(WEIGHTS / "multilingual-embedder.onnx")
