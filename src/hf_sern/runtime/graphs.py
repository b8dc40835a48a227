"""Exports the parts of a model that do its arithmetic, and fills the graphs with its current weights."""

import copy
import io
import warnings
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from .quantisation import outlier_channels, quantise_matmuls

Signature = dict[str, list[str]]  # for each tensor, the name of each axis that may vary

READER_INPUTS: Signature = {"input_ids": ["pieces", "tokens"], "lengths": ["pieces"]}
READER_OUTPUTS: Signature = {"vectors": ["pieces"], "token_weights": ["pieces", "tokens"]}
CONTEXT_INPUTS: Signature = {
    "utterances": ["dialogs", "turns"],
    "speaker_ids": ["dialogs", "turns"],
    "hidden": ["dialogs"],
    "memory": ["dialogs", "slots"],
    "memory_speaker_ids": ["dialogs", "slots"],
}
CONTEXT_OUTPUTS: Signature = {
    "logits": ["dialogs", "turns"],
    "attention": ["dialogs", "turns", "steps_back"],
    "next_hidden": ["dialogs"],
    "next_memory": ["dialogs", "next_slots"],
    "next_memory_speaker_ids": ["dialogs", "next_slots"],
}
NARRATIVE_INPUTS: Signature = {"sentences": ["narratives", "sentences"], "lengths": ["narratives"]}
NARRATIVE_OUTPUTS: Signature = {"logits": ["narratives"], "sentence_weights": ["narratives", "sentences"]}

# Tracing takes up to a second, and its result holds no weights, so models of one shape share it.
_traced: dict[tuple[str, str], bytes] = {}


def reader_graph(model: Any, quantised: bool) -> onnx.ModelProto:
    """Token ids to one vector for each piece of text."""
    reader = model.text_encoder.reader
    example = torch.ones(2, 5, dtype=torch.long), torch.tensor([5, 3])
    graph = _structure(model, reader, example, READER_INPUTS, READER_OUTPUTS)
    weights = _weights(reader)
    if quantised:
        weights |= quantise_matmuls(graph.graph, weights, outlier_channels(_for_tracing(reader), probe(model, 0)))
    return _with_weights(graph, weights)


def probe(model: Any, seed: int) -> tuple[Tensor, Tensor]:
    """Inputs for the reader. The special tokens that it adds are the ones with extreme activations."""
    ids = torch.randint(model.config.vocab_size, (4, 9), generator=torch.Generator().manual_seed(seed))
    return ids, torch.tensor([9, 9, 9, 4])


def context_graph(model: Any) -> onnx.ModelProto:
    """Utterance vectors and a state to logits and the next state."""
    size, speakers = model.context.size, torch.ones(2, 7, dtype=torch.long)
    state = torch.ones(2, size), torch.ones(2, 4, size), speakers[:, :4]
    example = torch.ones(2, 3, model.text_encoder.output_size), speakers[:, 4:], *state
    graph = _structure(model, model.context, example, CONTEXT_INPUTS, CONTEXT_OUTPUTS)
    return _with_weights(graph, _weights(model.context))


def narrative_graph(model: Any) -> onnx.ModelProto:
    """Sentence vectors to the logits of a narrative."""
    top = NarrativeTop(model)
    example = torch.ones(2, 3, model.text_encoder.output_size), torch.tensor([3, 2])
    return _with_weights(_structure(model, top, example, NARRATIVE_INPUTS, NARRATIVE_OUTPUTS), _weights(top))


class NarrativeTop(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.encoder, self.classifier = model.narrative_encoder, model.classifier

    def forward(self, sentences: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        vectors, weights = self.encoder(sentences, lengths)
        return self.classifier(vectors), weights


def _structure(
    model: Any, module: nn.Module, example: tuple[Tensor, ...], inputs: Signature, outputs: Signature
) -> onnx.ModelProto:
    key = type(module).__name__, model.config.to_json_string(use_diff=False)
    if key not in _traced:
        file = io.BytesIO()
        # The tracer, not dynamo, which takes ten times as long: this runs whenever a model is first used.
        with warnings.catch_warnings(action="ignore"), torch.inference_mode(False), torch.no_grad():
            torch.onnx.export(
                _for_tracing(module),
                tuple(tensor.clone() for tensor in example),
                file,  # type: ignore[arg-type]
                dynamo=False,
                opset_version=20,
                export_params=False,
                keep_initializers_as_inputs=True,  # or weights that happen to be equal become one
                do_constant_folding=False,
                input_names=list(inputs),
                output_names=list(outputs),
                dynamic_axes={name: dict(enumerate(axes)) for name, axes in (inputs | outputs).items()},
            )
        _traced[key] = file.getvalue()
    return onnx.load_from_string(_traced[key])


def _for_tracing(module: nn.Module) -> nn.Module:
    """A copy that shares the weights. Eager attention gives the leanest graph."""
    twin = copy.deepcopy(module, {id(weight): weight for weight in module.parameters()}).eval()
    if (backbone := getattr(twin, "backbone", None)) is not None:
        backbone.set_attn_implementation("eager")
    return twin


def _weights(module: nn.Module) -> dict[str, Any]:
    return {name: tensor.numpy() for name, tensor in module.state_dict().items()}


def _with_weights(model: onnx.ModelProto, weights: dict[str, Any]) -> onnx.ModelProto:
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
    if any(node.domain == "com.microsoft" for node in graph.node):
        model.opset_import[0].version = 21  # the first with a scale for each row; the exporter stops at 20
        model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    return model
