"""Writes trained networks as the files that the bot runs: 8-bit ONNX, and the word table that they share."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from skills.distil.builtin.training.network import HEADS, WIDTH, Network

OWN = "com.microsoft"  # The domain of ONNX Runtime's own kernels.


def write_network(network: Network, path: Path) -> None:
    example = (torch.zeros(1, 8, WIDTH), torch.zeros(1, 8, dtype=torch.int64))
    with tempfile.TemporaryDirectory() as folder:
        whole = Path(folder, "whole.onnx")
        axes = {name: {1: "pieces"} for name in ("words", "types", "outputs")}
        torch.onnx.export(
            network.eval(),
            example,
            whole,
            input_names=["words", "types"],
            output_names=["outputs"],
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
        # Seven bits of range, because x86 processors without VNNI overflow on eight.
        quantize_dynamic(
            whole,
            path,
            ["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=["/head/MatMul"],
        )
    onnx.save(_fused(onnx.load(path), len(network.layers)), path)


def _fused(model: onnx.ModelProto, depth: int) -> onnx.ModelProto:
    """With each layer's attention and activation as one kernel of ONNX Runtime's, which it does not find by itself."""
    nodes = {node.name: node for node in model.graph.node}

    def replace(last: str, kernel: str, inputs: list[str], **attributes: int) -> None:
        nodes[last].CopyFrom(onnx.helper.make_node(kernel, inputs, nodes[last].output, last, None, OWN, **attributes))

    for at in (f"/layers.{number}/" for number in range(depth)):
        states, weights, *zeros = nodes[at + "asks/MatMul_quant"].input
        bias, scales = nodes[at + "asks/Add"].input[0], nodes[at + "asks/MatMul_quant_scales_mul"].input
        replace(at + "Reshape_1", "QAttention", [states, weights, bias, *scales, "", *zeros], num_heads=HEADS)
        replace(at + "Mul_2", "FastGelu", list(nodes[at + "widens/Add"].output))
    model.opset_import.append(onnx.helper.make_opsetid(OWN, 1))
    return onnx.utils.Extractor(model).extract_model(["words", "types"], ["outputs"])  # Drops what they replaced.


def write_table(table: torch.Tensor, path: Path) -> None:
    scales = table.abs().amax(1, keepdim=True) / 127
    np.savez(path, rows=(table / scales).round().to(torch.int8).numpy(), scales=scales.numpy())
