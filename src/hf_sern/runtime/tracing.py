"""A copy of a model that is fit to be traced, and its parts' graphs."""

import copy
import io
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

Signature = dict[str, list[str]]  # for each tensor, the name of each axis that may vary, and "" for one that may not

NEWER = "hf_sern"
FUSABLE = ("bert", "roberta", "xlm-roberta")

# Tracing takes up to a second, and its result holds no weights, so models of one shape share it.
_traced: dict[tuple[str, ...], bytes] = {}


@contextmanager
def plain_mode() -> Iterator[None]:
    """Whatever modes the caller is in, a graph is that of fp32 inference."""
    with torch.inference_mode(False), torch.no_grad(), torch.autocast("cpu", enabled=False):
        yield


class Attention(torch.autograd.Function):
    """ONNX's operator of that name. The tracer is older than it, so it gets a domain of ours until `with_weights`."""

    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, visible: Tensor, heads: int) -> Tensor:
        query, key, value = (each.unflatten(-1, (heads, -1)).transpose(1, 2) for each in (query, key, value))
        return nn.functional.scaled_dot_product_attention(query, key, value, visible).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, visible: Any, heads: int) -> Any:
        sizes = {"q_num_heads_i": heads, "kv_num_heads_i": heads}
        return graph.op(f"{NEWER}::Attention", query, key, value, visible, **sizes).setType(query.type())


class FusedAttention(nn.Module):
    """BERT's self-attention with one product for queries, keys and values."""

    def __init__(self, original: Any, call: dict[str, Tensor]) -> None:
        super().__init__()
        layers = original.query, original.key, original.value
        self.heads, self.size, self.call = original.num_attention_heads, original.query.out_features, call
        self.qkv = nn.Linear(original.query.in_features, 3 * self.size, device="meta")
        self.qkv.weight = nn.Parameter(torch.cat([layer.weight for layer in layers]))
        self.qkv.bias = nn.Parameter(torch.cat([layer.bias for layer in layers]))

    def forward(self, states: Tensor, *_: Any, **__: Any) -> tuple[Tensor, None]:
        query, key, value = self.qkv(states).split([self.size] * 3, -1)
        return Attention.apply(query, key, value, self.call["visible"], self.heads), None


def traceable(model: Any) -> Any:
    """It shares the model's weights, unless those were made in inference mode and so cannot be traced."""
    shared = {id(weight): weight for weight in model.parameters() if not weight.is_inference()}
    twin = copy.deepcopy(model, shared).eval()
    if (backbone := twin.text_encoder.reader.backbone) is not None:
        backbone.set_attn_implementation("eager")  # it gives the leanest graph
        if backbone.config.model_type in FUSABLE and not backbone.config.is_decoder:
            _fuse_attention(backbone)
    return twin


def _fuse_attention(backbone: Any) -> None:
    call: dict[str, Tensor] = {}

    def prepare(_: nn.Module, args: tuple[Tensor, ...], inputs: dict[str, Tensor]) -> tuple[Any, ...]:
        """The mask and the token types in far fewer steps than transformers takes."""
        mask = inputs["attention_mask"].bool()
        call["visible"] = mask[:, None, None] | ~mask[:, None, :, None]
        return args, inputs | {"token_type_ids": torch.zeros(1, 1, dtype=torch.long)}

    backbone.register_forward_pre_hook(prepare, with_kwargs=True)
    for layer in backbone.encoder.layer:
        attention = layer.attention.self
        if all(type(each) is nn.Linear for each in (attention.query, attention.key, attention.value)):  # no adapter
            layer.attention.self = FusedAttention(attention, call)


def traced(
    module: nn.Module, config: Any, example: tuple[Tensor, ...], inputs: Signature, outputs: Signature
) -> onnx.ModelProto:
    """A graph whose weights are still inputs."""
    key = repr(module), repr(outputs), config.to_json_string(use_diff=False)
    if key not in _traced:
        file = io.BytesIO()
        # The tracer, not dynamo, which takes ten times as long.
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                module,
                example,
                file,  # type: ignore[arg-type]
                dynamo=False,
                opset_version=20,
                export_params=False,
                keep_initializers_as_inputs=True,  # or weights that happen to be equal become one
                do_constant_folding=False,
                input_names=list(inputs),
                output_names=list(outputs),
                dynamic_axes={
                    name: {at: axis for at, axis in enumerate(axes) if axis}
                    for name, axes in (inputs | outputs).items()
                },
            )
        _traced[key] = file.getvalue()
    model = onnx.load_from_string(_traced[key])
    # The tracer drops an input that nothing reads, such as the state of a GRU that this model does not have.
    kept = {value.name for value in model.graph.input}
    for at, (name, tensor) in enumerate(zip(inputs, example, strict=True)):
        if name not in kept:
            kind = onnx.helper.np_dtype_to_tensor_dtype(tensor.numpy().dtype)
            model.graph.input.insert(at, onnx.helper.make_tensor_value_info(name, kind, [None] * tensor.ndim))
    return model


def weights_of(module: nn.Module) -> dict[str, np.ndarray]:
    """Copies: a NumPy view would make every later check for changes read the whole weight."""
    return {name: tensor.clone().numpy() for name, tensor in module.state_dict().items()}


def with_weights(model: onnx.ModelProto, weights: Mapping[str, np.ndarray]) -> bytes:
    graph = model.graph
    used, nodes = {value.name for value in graph.output}, []
    for node in reversed(graph.node):  # leaves out what the rewrites have made needless
        if used.intersection(node.output):
            used.update(node.input)
            nodes.append(node)
    del graph.node[:]
    graph.node.extend(reversed(nodes))
    inputs = [value for value in graph.input if value.name not in weights]
    del graph.input[:]
    graph.input.extend(inputs)
    graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in weights.items() if name in used)
    if any(node.domain for node in graph.node):
        for node in graph.node:
            node.domain = node.domain.removeprefix(NEWER)
        del model.opset_import[:]
        # 21 brought a scale for each row, and 23 attention; the tracer stops at 20.
        model.opset_import.extend([onnx.helper.make_opsetid("", 23), onnx.helper.make_opsetid("com.microsoft", 1)])
    return model.SerializeToString()
