"""Carries a checkpoint's weights over to a model that may have other labels, words or layers."""

from collections.abc import Sequence
from typing import Any

import torch

from ..corpora.schema import MAIN
from ..models.engine_heads import Head
from .targets import heads_of


@torch.no_grad()
def copy_weights(old: Any, model: Any) -> list[str]:
    """Every weight that still fits, and each known label's row. Returns the new weights below the heads."""
    old_weights, fresh = old.state_dict(), []
    if _encoder_layout(old) != _encoder_layout(model):
        old_weights = {name: weight for name, weight in old_weights.items() if "standardiser." not in name}
    old_heads, heads = heads_of(old.config), heads_of(model.config)
    rows, old_rows = shared_rows(heads[MAIN], old_heads[MAIN])
    in_heads = {id(weight) for layer in model.head_layers().values() for weight in layer.parameters()}
    main_weights = model.head_weights()
    for name, weight in model.state_dict(keep_vars=True).items():
        kept = old_weights.get(name)
        if name in main_weights:
            if kept is not None and name.endswith(".votes"):  # from each baseline to each label
                weight[torch.tensor(rows, dtype=torch.long)[:, None], rows] = kept[old_rows][:, old_rows]
            elif kept is not None and kept.shape[1:] == weight.shape[1:]:
                weight[rows] = kept[old_rows]
        elif id(weight) not in in_heads:
            if kept is not None and name == "text_encoder.reader.embeddings.weight":
                weight = weight[: len(kept)]
            elif kept is not None and name == "sequence.weight_ih_l0":  # its last inputs are the baseline
                baselines = kept.new_zeros(len(kept), heads[MAIN].size)
                baselines[:, rows] = kept[:, -old_heads[MAIN].size :][:, old_rows]
                kept = torch.cat([kept[:, : -old_heads[MAIN].size], baselines], 1)
            if kept is not None and kept.shape == weight.shape:
                weight.copy_(kept)
            else:
                fresh.append(name)
    for name, layer in model.head_layers().items():
        if (kept_layer := old.head_layers().get(name)) and kept_layer.in_features == layer.in_features:
            rows, old_rows = shared_rows(heads[name], old_heads[name])
            layer.weight[rows], layer.bias[rows] = kept_layer.weight[old_rows], kept_layer.bias[old_rows]
    return fresh


def shared_rows(head: Head, old: Head) -> tuple[list[int], list[int]]:
    """The outputs of `head` that `old` has too, and where it has them."""
    if head.problem_type != old.problem_type:
        return [], []
    known = {label: row for row, label in enumerate(_outputs(old))}
    pairs = [(row, known[label]) for row, label in enumerate(_outputs(head)) if label in known]
    return [row for row, _ in pairs], [row for _, row in pairs]


def _outputs(head: Head) -> Sequence[str]:
    return [label.lower() for label in head.labels] or [""]


def _encoder_layout(model: Any) -> tuple[Any, ...]:
    """Differs if the statistics of one model's vectors say nothing of another's. New words do not count."""
    shapes = {name: weight.shape[-1] for name, weight in model.text_encoder.state_dict().items()}
    return model.config.word_pooling, shapes
