"""Int8 matrix products that keep every turn independent of the others.

Stock dynamic quantisation takes one scale for a whole batch, which lets later turns and other people's chats into a
result. Here each token has a scale of its own.
"""

import numpy as np
import onnx
from onnx.helper import make_node

# Without VNNI, x86 adds two products of a byte and a weight in 16 bits. With 7-bit weights that cannot overflow, so
# every CPU gives the same integers.
WEIGHT_RANGE = 63
ACTIVATION_RANGE = 127

CONSTANTS = {
    "int8.one": np.array(1, np.float32),
    "int8.zero_point": np.array(128, np.uint8),
    "int8.step": np.array(1 / ACTIVATION_RANGE, np.float32),
    "int8.tiny": np.array(1e-12, np.float32),
    "int8.last_axis": np.array([-1]),
}


def quantise_matmuls(graph: onnx.GraphProto, weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Rewrite the pretrained encoder's linear layers in place. Returns the tensors that the new nodes read."""
    transposed = {
        node.output[0]: node.input[0]
        for node in graph.node
        if node.op_type == "Transpose" and node.input[0].startswith("backbone.") and node.input[0] in weights
    }
    tensors, nodes = dict(CONSTANTS), []
    quantised: set[str] = set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in transposed:
            nodes.append(node)
            continue
        x, name, y = node.input[0], transposed[node.input[1]], node.output[0]
        if x not in quantised:  # query, key and value read the same rows
            quantised.add(x)
            nodes += [
                make_node("Abs", [x], [f"{x}.abs"]),
                make_node("ReduceMax", [f"{x}.abs", "int8.last_axis"], [f"{x}.max"]),
                make_node("Max", [f"{x}.max", "int8.tiny"], [f"{x}.range"]),
                make_node("Div", [x, f"{x}.range"], [f"{x}.unit"]),
                make_node("QuantizeLinear", [f"{x}.unit", "int8.step", "int8.zero_point"], [f"{x}.int8"]),
            ]
        scale = np.maximum(np.abs(weights[name]).max(1), CONSTANTS["int8.tiny"]) / WEIGHT_RANGE
        tensors |= {f"{name}.int8": np.rint(weights[name].T / scale).astype(np.int8), f"{name}.scale": scale}
        inputs = [f"{x}.int8", f"{name}.int8", "int8.step", f"{name}.scale", "int8.zero_point"]
        nodes += [
            make_node("MatMulIntegerToFloat", inputs, [f"{y}.unit"], domain="com.microsoft"),
            make_node("Mul", [f"{y}.unit", f"{x}.range"], [y]),
        ]
    used = {name for node in nodes for name in node.input}
    nodes = [node for node in nodes if node.output[0] not in transposed or node.output[0] in used]
    del graph.node[:]
    graph.node.extend(nodes)
    return tensors
