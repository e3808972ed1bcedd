"""Writes trained networks as the files that the bot runs: 8-bit ONNX, and the word table that they share."""

import tempfile
from pathlib import Path

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from skills.distil.builtin.training.network import WIDTH, Network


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


def write_table(table: torch.Tensor, path: Path) -> None:
    scales = table.abs().amax(1, keepdim=True) / 127
    np.savez(path, rows=(table / scales).round().to(torch.int8).numpy(), scales=scales.numpy())
