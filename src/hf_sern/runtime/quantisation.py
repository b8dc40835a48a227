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

OUTLIER_CHANNELS = 6  # with the row's minimum and the bias, 8 columns
CONSTANTS = {
    "int8.step": np.array(1 / 255, np.float32),
    "int8.one": np.array(1, np.float32),
    "int8.last_axis": np.array([-1]),
    "int8.one_after": np.array([0, 1]),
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
    scale = np.maximum(peak, np.float32(1e-12)) / 127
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
    biased = {  # each product that a bias is added to, and that sum
        node.input[1]: node for node in graph.node if node.op_type == "Add" and node.input[0] in weights
    }
    tensors, nodes, folded = dict(CONSTANTS), [], set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in transposed:
            nodes += [] if node.output[0] in folded else [node]
            continue
        x, y, weight = node.input[0], node.output[0], weights[transposed[node.input[1]]]
        bias = np.zeros(len(weight), np.float32)
        if y in biased:
            bias, y = weights[biased[y].input[0]], biased[y].output[0]
            folded.add(y)
        if f"{x}.outliers" not in tensors:  # query, key and value read the same rows
            tensors[f"{x}.outliers"] = channels = outliers[transposed[node.input[1]]]
            tensors[f"{x}.mask"] = np.isin(np.arange(weight.shape[1]), channels, invert=True).astype(np.float32)
            nodes += _quantise_rows(x, weight.shape[1])
        integers, scale = quantise_weight(weight * tensors[f"{x}.mask"])
        # x @ W + b = step * (bytes @ W) + outliers @ W[outliers] + minimum * sum(W) + b
        rest = np.vstack([weight[:, tensors[f"{x}.outliers"]].T, integers.sum(1, dtype=np.float32) * scale, bias])
        tensors |= {f"{y}.weight": integers.T, f"{y}.scale": scale, f"{y}.rest_weight": rest}
        product = [f"{x}.bytes", f"{y}.weight", "int8.one", f"{y}.scale"]
        nodes += [
            make_node("MatMulIntegerToFloat", product, [f"{y}.steps"], domain="com.microsoft"),
            make_node("Mul", [f"{y}.steps", f"{x}.step"], [f"{y}.most"]),
            make_node("MatMul", [f"{x}.rest", f"{y}.rest_weight"], [f"{y}.rest"]),
            make_node("Add", [f"{y}.most", f"{y}.rest"], [y]),
        ]
    del graph.node[:]
    graph.node.extend(nodes)
    return tensors


def _quantise_rows(x: str, width: int) -> list[onnx.NodeProto]:
    """Splits each row into `bytes`, their `step`, and the `rest`: its outliers, its minimum and a 1 for the bias."""
    return [
        make_node("Mul", [x, f"{x}.mask"], [f"{x}.ordinary"]),
        make_node("ReduceMin", [f"{x}.ordinary", "int8.last_axis"], [f"{x}.minimum"]),
        make_node("Sub", [f"{x}.ordinary", f"{x}.minimum"], [f"{x}.shifted"]),
        make_node("ReduceMax", [f"{x}.shifted", "int8.last_axis"], [f"{x}.range"]),
        make_node("Mul", [f"{x}.range", "int8.step"], [f"{x}.step"]),
        make_node("QuantizeLinear", [f"{x}.shifted", f"{x}.step"], [f"{x}.bytes"], axis=-1, block_size=width),
        make_node("Gather", [x, f"{x}.outliers"], [f"{x}.large"], axis=-1),
        make_node("Concat", [f"{x}.large", f"{x}.minimum"], [f"{x}.known"], axis=-1),
        make_node("Pad", [f"{x}.known", "int8.one_after", "int8.one", "int8.last_axis"], [f"{x}.rest"]),
    ]
