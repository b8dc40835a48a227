"""Int8 matrix products that keep every turn independent of the others.

Stock dynamic quantisation takes one scale for a whole batch, which lets later turns and other people's chats into a
result. Here a layer's scale is either static, measured once, or else each token has its own. In that case the few
channels whose values are far larger than the rest, and would use the range up, are multiplied in fp32.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import onnx
from onnx.helper import make_node

Tensors = dict[str, np.ndarray]

OUTLIER_CHANNELS = 6  # with the row's minimum and the bias, 8 columns
CONSTANTS: Tensors = {
    "int8.step": np.array(1 / 255, np.float32),
    "int8.one": np.array(1, np.float32),
    "int8.last_axis": np.array([-1]),
    "int8.one_after": np.array([0, 1]),
}


def quantise_weight(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`weight` (outputs, inputs) as int8, and a scale for each output.

    Without VNNI, x86 adds the products of two neighbouring inputs in 16 bits. Keeping each such pair of weights within
    128 rules out an overflow, so every CPU gives the same integers.
    """
    peak = np.maximum(np.abs(weight).max(1), np.abs(weight[:, ::2] + weight[:, 1::2]).max(1))
    scale = np.maximum(peak, np.float32(1e-12)) / 127
    return np.rint(weight / scale[:, None]).astype(np.int8), scale


class Product(NamedTuple):
    """`y = x @ weight.T + bias` in a graph."""

    layer: str
    x: str
    y: str
    weight: np.ndarray
    bias: np.ndarray


def quantise_static(graph: onnx.GraphProto, weights: Tensors, ranges: Mapping[str, Sequence[float]]) -> Tensors:
    """Rewrite the layers named in `ranges`, in place. Returns the tensors that the new nodes read."""
    tensors: Tensors = {}

    def rewrite(product: Product) -> list[onnx.NodeProto]:
        y, (low, high) = product.y, ranges[product.layer]
        low, high = min(low, 0), max(high, 1e-6)
        step, (integers, scale) = (high - low) / 255, quantise_weight(product.weight)
        tensors[f"{y}.step"], tensors[f"{y}.zero"] = np.array(step, np.float32), np.array(round(-low / step), np.uint8)
        tensors.update({f"{y}.weight": integers.T, f"{y}.scale": scale, f"{y}.bias": product.bias})
        inputs = [f"{y}.bytes", f"{y}.weight", f"{y}.step", f"{y}.scale", f"{y}.zero", "", f"{y}.bias"]
        return [
            make_node("QuantizeLinear", [product.x, f"{y}.step", f"{y}.zero"], [f"{y}.bytes"]),
            make_node("MatMulIntegerToFloat", inputs, [y], domain="com.microsoft"),
        ]

    _rewrite_products(graph, weights, ranges, rewrite)
    return tensors


def quantise_per_token(graph: onnx.GraphProto, weights: Tensors, outliers: Tensors) -> Tensors:
    """The same for the layers named in `outliers`, which has the input channels that stay in fp32."""
    tensors = dict(CONSTANTS)

    def rewrite(product: Product) -> list[onnx.NodeProto]:
        (layer, x, y, weight, bias), nodes = product, []
        if f"{x}.outliers" not in tensors:  # several layers may read the same rows
            tensors[f"{x}.outliers"] = outliers[layer]
            tensors[f"{x}.mask"] = np.isin(np.arange(weight.shape[1]), outliers[layer], invert=True).astype(np.float32)
            nodes = _quantise_rows(x, weight.shape[1])
        integers, scale = quantise_weight(weight * tensors[f"{x}.mask"])
        # x @ W + b = step * (bytes @ W) + outliers @ W[outliers] + minimum * sum(W) + b
        rest = np.vstack([weight[:, tensors[f"{x}.outliers"]].T, integers.sum(1, dtype=np.float32) * scale, bias])
        tensors.update({f"{y}.weight": integers.T, f"{y}.scale": scale, f"{y}.rest_weight": rest})
        inputs = [f"{x}.bytes", f"{y}.weight", "int8.one", f"{y}.scale"]
        return [
            *nodes,
            make_node("MatMulIntegerToFloat", inputs, [f"{y}.steps"], domain="com.microsoft"),
            make_node("Mul", [f"{y}.steps", f"{x}.step"], [f"{y}.most"]),
            make_node("MatMul", [f"{x}.rest", f"{y}.rest_weight"], [f"{y}.rest"]),
            make_node("Add", [f"{y}.most", f"{y}.rest"], [y]),
        ]

    _rewrite_products(graph, weights, outliers, rewrite)
    return tensors


def integer_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A table as int8, and a scale for each row. The scales are fp16 numbers, so rounding twice changes nothing."""
    scales = np.maximum(np.abs(table).max(1, keepdims=True) / 127, 2.0**-14).astype(np.float16).astype(np.float32)
    return np.rint(table / scales).astype(np.int8), scales


def compact_embeddings(graph: onnx.GraphProto, weights: Tensors) -> Tensors:
    """Look up in int8 those embedding tables that lose nothing by it, such as the bundled encoder's."""
    tensors, nodes = {}, []
    for node in graph.node:
        name = node.input[0] if node.op_type == "Gather" else ""
        if name not in weights or not _is_exact(weights[name][:64]) or not _is_exact(weights[name]):
            nodes.append(node)
            continue
        (_, ids), y = node.input, node.output[0]
        tensors[f"{name}.integers"], tensors[f"{name}.scales"] = integer_rows(weights[name])
        nodes += [
            make_node("Gather", [f"{name}.integers", ids], [f"{y}.integers"]),
            make_node("Gather", [f"{name}.scales", ids], [f"{y}.scales"]),
            make_node("Cast", [f"{y}.integers"], [f"{y}.steps"], to=onnx.TensorProto.FLOAT),
            make_node("Mul", [f"{y}.steps", f"{y}.scales"], [y]),
        ]
    del graph.node[:]
    graph.node.extend(nodes)
    return tensors


def _is_exact(table: np.ndarray) -> bool:
    return table.ndim == 2 and np.array_equal(np.multiply(*integer_rows(table)), table)


def _rewrite_products(
    graph: onnx.GraphProto,
    weights: Tensors,
    layers: Collection[str],
    rewrite: Callable[[Product], list[onnx.NodeProto]],
) -> None:
    transposed = {
        node.output[0]: node.input[0] for node in graph.node if node.op_type == "Transpose" and node.input[0] in layers
    }
    biased = {  # each product that a bias is added to, and that sum
        node.input[1]: node for node in graph.node if node.op_type == "Add" and node.input[0] in weights
    }
    nodes, folded = [], set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in transposed:
            nodes += [] if node.output[0] in folded else [node]
            continue
        layer, y = transposed[node.input[1]], node.output[0]
        bias = np.zeros(len(weights[layer]), np.float32)
        if y in biased:
            bias, y = weights[biased[y].input[0]], biased[y].output[0]
            folded.add(y)
        nodes += rewrite(Product(layer, node.input[0], y, weights[layer], bias))
    del graph.node[:]
    graph.node.extend(nodes)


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
