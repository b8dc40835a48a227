"""Exports a model's parts, each checked against the PyTorch module that it was traced from."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..models.pipeline_backend import TorchBackend
from .calibration import activation_ranges, layer_inputs
from .exports import Export, NotExportable
from .quantisation import OUTLIER_CHANNELS, compact_embeddings, quantise_per_token, quantise_static
from .sessions import Session, building
from .tracing import Signature, plain_mode, traceable, traced, weights_of, with_weights

STATIC, PER_TOKEN, FP32 = "int8 with static scales", "int8 with a scale for each token", "fp32"
# How far a probe's vectors may move. With 0.04, the worst probability on MELD moved about as much. Static scales were
# checked on real text when they were set, and a probe's random tokens lie outside it.
MAX_ERROR = {STATIC: 0.3, PER_TOKEN: 0.04, FP32: 1e-3}

TURNS, SENTENCES, NARRATIVES = ["dialogs", "turns"], ["narratives", "sentences"], ["people", "narratives"]
ENCODER_INPUTS: Signature = {"input_ids": ["pieces", "tokens"], "lengths": ["pieces"]}
ENCODER_OUTPUTS: Signature = {"vectors": ["pieces"], "token_weights": ["pieces", "tokens"]}
STATE: Signature = {"hidden": ["dialogs"], "memory": ["dialogs", "slots"], "memory_speaker_ids": ["dialogs", "slots"]}
NEXT_STATE: Signature = {
    f"next_{name}": [axis.replace("slots", "next_slots") for axis in axes] for name, axes in STATE.items()
}


def export_model(model: Any, quantised: bool = True) -> Export:
    """The graphs that the fast path runs.

    Args:
        model: An fp32 model with heads, on the CPU.
        quantised: Run a pretrained encoder's matrix products in int8, unless that would distort it.

    Returns:
        The export. Its settings say which `precision` it has, and any `fallback`'s cause.

    Raises:
        NotExportable: With the reason.
    """
    settings = model.config.engine_settings(model.pipeline_class.task_name)
    if model.device.type != "cpu" or model.dtype != torch.float32:
        raise NotExportable(f"ONNX Runtime needs fp32 weights on a CPU, and these are {model.dtype} on {model.device}")
    if settings.reads_by_position:
        raise NotExportable("its positions do not share weights")
    with building, plain_mode():
        twin = traceable(model)
        try:
            graph, precision, fallback = _encoder_graph(twin, model, quantised)
        except NotExportable:
            raise
        except Exception as error:  # an arbitrary Hub encoder can fail to export in arbitrary ways
            if not model.text_encoder.is_pretrained:
                raise
            raise NotExportable(f"its encoder cannot be exported to ONNX: {error!r}") from error
        graphs = {"text_encoder": graph}
        for part, module in list(twin.parts().items())[1:]:
            graphs[part] = with_weights(traced(module, model.config, *_signature(part, twin)), weights_of(module))

    stored = asdict(settings) | {
        "labels": list(settings.main_head.labels),
        "parts": list(graphs),
        "precision": precision,
        "fallback": fallback,
        "is_pretrained": model.text_encoder.is_pretrained,
        "vector_size": model.text_encoder.output_size,
    }
    if "dialog" in graphs:
        backend = TorchBackend(model)
        stored |= {"initial_hidden": backend.initial_hidden().tolist(), "fingerprint": backend.fingerprint().hex()}
    return Export(graphs, stored)


def probe(model: Any, seed: int) -> tuple[Tensor, Tensor]:
    """Inputs for the text encoder. The special tokens that it adds are the ones with extreme activations."""
    ids = torch.randint(model.config.vocab_size, (4, 9), generator=torch.Generator().manual_seed(seed))
    return ids, torch.tensor([9, 9, 9, 4])


def _encoder_graph(twin: Any, model: Any, quantised: bool) -> tuple[bytes, str, str]:
    """The graph in the fastest precision that does not distort it, that precision, and why it is not a faster one."""
    reader, inputs, fallback = twin.text_encoder.reader, probe(model, seed=1), ""
    precisions, ranges = [FP32], None
    if quantised and model.text_encoder.is_pretrained:
        ranges = activation_ranges(model)
        precisions = [STATIC, PER_TOKEN, FP32] if ranges else [PER_TOKEN, FP32]
        if model.config.activation_ranges and not ranges:
            fallback = "the encoder has changed since its static scales were measured"
    # Standardising takes away what all vectors share, which would make an error look small.
    standardiser = twin.context.standardiser if hasattr(twin, "context") else nn.Identity()
    expected = standardiser(reader(*inputs)[0])
    if not expected.isfinite().all():
        raise NotExportable("its encoder's weights are damaged, and give no numbers")
    for precision in precisions:
        example = torch.ones(2, 5, dtype=torch.long), torch.tensor([5, 3])
        graph, weights = traced(reader, model.config, example, ENCODER_INPUTS, ENCODER_OUTPUTS), weights_of(reader)
        weights |= compact_embeddings(graph.graph, weights)
        if precision == STATIC and ranges:
            weights |= quantise_static(graph.graph, weights, ranges)
        elif precision == PER_TOKEN:
            weights |= quantise_per_token(graph.graph, weights, _outlier_channels(reader, probe(model, seed=0)))
        content = with_weights(graph, weights)
        found = standardiser(torch.from_numpy(Session(content)(*(each.numpy() for each in inputs))[0]))
        error = float((found - expected).norm() / expected.norm().clamp(min=1e-6))
        if error <= MAX_ERROR[precision]:
            return content, precision, fallback
        fallback = f"{precision} would move its vectors by {error:.1%}"
    raise NotExportable(f"its exported encoder in {fallback}")


def _outlier_channels(reader: nn.Module, inputs: tuple[Tensor, Tensor]) -> dict[str, np.ndarray]:
    channels: dict[str, np.ndarray] = {}
    with layer_inputs(
        reader, lambda name, rows: channels.update({name: rows.abs().amax(0).argsort()[-OUTLIER_CHANNELS:].numpy()})
    ):
        reader(*inputs)
    return channels


def _signature(part: str, model: Any) -> tuple[tuple[Tensor, ...], Signature, Signature]:
    """An example to trace with, the inputs and the outputs."""
    vectors, numbers = torch.ones(2, 3, model.text_encoder.output_size), torch.tensor([1, 0])
    example: tuple[Tensor, ...]
    if part == "dialog":
        size, speakers = model.context.size, torch.ones(2, 4, dtype=torch.long)
        example = vectors, speakers[:, 1:].clone(), torch.ones(2, size), torch.ones(2, 4, size), speakers
        outputs = {"logits": TURNS, "attention": [*TURNS, "steps_back"], **NEXT_STATE, "head_logits": TURNS}
        return example, {"utterances": TURNS, "speaker_ids": TURNS, **STATE}, outputs
    if part == "turn":
        size, speakers, slots = model.context.size, torch.ones(1, 4, dtype=torch.long), ["", "slots"]
        example = (
            vectors[:1, :1].clone(),
            speakers[:, :1].clone(),
            torch.ones(1, size),
            torch.ones(1, 4, size),
            speakers,
        )
        inputs = {"utterance": [], "speaker_id": [], "hidden": [], "memory": slots, "memory_speaker_ids": slots}
        return example, inputs, {"logits": [], "keys": ["", "keys"], "key_speaker_ids": ["", "keys"]}
    if part == "person":
        example = torch.ones(2, 3, model.narrative_encoder.output_size), numbers
        return (
            example,
            {"narratives": NARRATIVES, "baseline": ["people"]},
            {"logits": NARRATIVES, "head_logits": NARRATIVES},
        )
    rows = ["narratives"]
    outputs = {"logits": rows, "sentence_weights": SENTENCES, "head_logits": rows}
    if "person" in model.parts():
        outputs = {"vectors": rows, "sentence_weights": SENTENCES}
    return (vectors, numbers + 2), {"sentences": SENTENCES, "lengths": rows}, outputs
