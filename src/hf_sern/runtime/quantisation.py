"""Int8 matrix products that keep every turn independent of the others.

Stock dynamic quantisation takes one scale for a whole batch, which lets later turns and other people's chats into a
result. Here each token has a range of its own. A few channels of a transformer hold values far larger than the rest,
and would use that range up, so they are multiplied in fp32.
"""

from collections.abc import Mapping

import numpy as np
import onnx
import torch
from onnx.helper import make_node
from torch import Tensor, nn

OUTLIER_CHANNELS = 7  # with the row's minimum, 8 columns
CONSTANTS = {
    "int8.step": np.array(1 / 255, np.float32),
    "int8.tiny": np.array(1e-12, np.float32),
    "int8.last_axis": np.array([-1]),
}


def outlier_channels(reader: nn.Module, probe: tuple[Tensor, Tensor]) -> dict[str, np.ndarray]:
    """For each linear layer of the pretrained encoder, by the name of its weight: the inputs that peak on `probe`."""
    channels: dict[str, np.ndarray] = {}

    def record(name: str, inputs: Tensor) -> None:
        channels[f"{name}.weight"] = inputs.abs().flatten(0, -2).amax(0).argsort()[-OUTLIER_CHANNELS:].numpy()

    for name, module in reader.named_modules():
        if isinstance(module, nn.Linear) and name.startswith("backbone.") and module.in_features % 2 == 0:
            module.register_forward_pre_hook(lambda _, inputs, name=name: record(name, inputs[0]))
    with torch.no_grad():
        reader(*probe)
    return channels


def quantise_weight(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`weight` (outputs, inputs) as int8, and a scale for each output.

    Without VNNI, x86 adds the products of two neighbouring inputs in 16 bits. Keeping each such pair of weights within
    128 rules out an overflow, so every CPU gives the same integers.
    """
    peak = np.maximum(np.abs(weight).max(1), np.abs(weight[:, ::2] + weight[:, 1::2]).max(1))
    scale = np.maximum(peak, CONSTANTS["int8.tiny"]) / 127
    return np.rint(weight / scale[:, None]).astype(np.int8), scale


def quantise_matmuls(
    graph: onnx.GraphProto, weights: Mapping[str, np.ndarray], outliers: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Rewrite the layers named in `outliers`, in place. Returns the tensors that the new nodes read."""
    transposed = {
        node.output[0]: node.input[0]
        for node in graph.node
        if node.op_type == "Transpose" and node.input[0] in outliers
    }
    tensors, nodes = dict(CONSTANTS), []
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in transposed:
            nodes.append(node)
            continue
        x, y, weight = node.input[0], node.output[0], weights[transposed[node.input[1]]]
        if f"{x}.outliers" not in tensors:  # query, key and value read the same rows
            tensors[f"{x}.outliers"] = outliers[transposed[node.input[1]]]
            tensors[f"{x}.mask"] = np.isin(np.arange(weight.shape[1]), tensors[f"{x}.outliers"], invert=True).astype(
                "f4"
            )
            nodes += _quantise_rows(x)
        integers, scale = quantise_weight(weight * tensors[f"{x}.mask"])
        # x @ W = range * (bytes / 255 @ W) + minimum * sum(W) + outliers @ W[outliers]
        rest = np.vstack([weight[:, tensors[f"{x}.outliers"]].T, integers.sum(1, dtype=np.float32) * scale])
        tensors |= {f"{y}.weight": integers.T, f"{y}.scale": scale, f"{y}.rest_weight": rest}
        product = [f"{x}.bytes", f"{y}.weight", "int8.step", f"{y}.scale"]
        nodes += [
            make_node("MatMulIntegerToFloat", product, [f"{y}.unit"], domain="com.microsoft"),
            make_node("Mul", [f"{y}.unit", f"{x}.range"], [f"{y}.most"]),
            make_node("MatMul", [f"{x}.rest", f"{y}.rest_weight"], [f"{y}.rest"]),
            make_node("Add", [f"{y}.most", f"{y}.rest"], [y]),
        ]
    used = {name for node in nodes for name in node.input}
    nodes = [node for node in nodes if node.output[0] not in transposed or node.output[0] in used]
    del graph.node[:]
    graph.node.extend(nodes)
    return tensors


def _quantise_rows(x: str) -> list[onnx.NodeProto]:
    """Splits each row into `bytes`, their `range`, and the `rest`: its outliers and its minimum."""
    return [
        make_node("Mul", [x, f"{x}.mask"], [f"{x}.ordinary"]),
        make_node("ReduceMin", [f"{x}.ordinary", "int8.last_axis"], [f"{x}.minimum"]),
        make_node("Sub", [f"{x}.ordinary", f"{x}.minimum"], [f"{x}.shifted"]),
        make_node("ReduceMax", [f"{x}.shifted", "int8.last_axis"], [f"{x}.maximum"]),
        make_node("Max", [f"{x}.maximum", "int8.tiny"], [f"{x}.range"]),
        make_node("Div", [f"{x}.shifted", f"{x}.range"], [f"{x}.unit"]),
        make_node("QuantizeLinear", [f"{x}.unit", "int8.step"], [f"{x}.bytes"]),
        make_node("Gather", [x, f"{x}.outliers"], [f"{x}.large"], axis=-1),
        make_node("Concat", [f"{x}.large", f"{x}.minimum"], [f"{x}.rest"], axis=-1),
    ]
