"""Pads encoded dialogs or narratives into a batch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from .engine_batching import ABSENT

IGNORED = -100  # a target that is missing; NaN means the same

PADDING = {
    "input_ids": 0,
    "text_vectors": 0,
    "text_lengths": ABSENT,
    "speaker_ids": ABSENT,
    "narrative_lengths": ABSENT,
    "baseline": ABSENT,
}


def collate(examples: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The data collator of all hf_sern models.

    Args:
        examples: What the tokenizer's `encode_` methods give, with `labels` for the main head and `targets`, a dict,
            for named ones. An example may lack any of those.

    Returns:
        Padded tensors. Keys that no model reads are left out.

    >>> collate([{"text_lengths": [2, 1]}, {"text_lengths": [4]}])
    {'text_lengths': tensor([[ 2,  1],
            [ 4, -1]])}
    """
    batch: dict[str, Any] = {
        key: _pad([example[key] for example in examples], fill) for key, fill in PADDING.items() if key in examples[0]
    }
    # A dialog has a target for each turn, and a person for each narrative; a narrative has one.
    counted = next((key for key in ("narrative_lengths", "speaker_ids") if key in batch), None)
    entries = batch[counted].shape[1] if counted else 1
    if any(example.get("labels") is not None for example in examples):
        batch["labels"] = _pad([example.get("labels") for example in examples], IGNORED, entries)
    named = [example.get("targets") or {} for example in examples]
    if names := dict.fromkeys(name for each in named for name, value in each.items() if value is not None):
        batch["targets"] = {name: _pad([each.get(name) for each in named], IGNORED, entries) for name in names}
    return batch


def _pad(values: list[Any], fill: int, at_least: int = 1) -> torch.Tensor:
    arrays = {row: _array(value, fill) for row, value in enumerate(values) if value is not None}
    dtype = np.float32 if any(array.size and array.dtype.kind == "f" for array in arrays.values()) else np.int64
    fullest = max(arrays.values(), key=lambda array: (array.ndim, array.size))
    shape = (max(*(len(array) for array in arrays.values()), at_least), *fullest.shape[1:]) if fullest.ndim else ()
    padded = np.full((len(values), *shape), fill, dtype)
    for row, array in arrays.items():
        if array.ndim == 0:
            padded[row] = array
        elif len(array):
            padded[row, : len(array)] = array
    return torch.from_numpy(padded)


def _array(value: Any, fill: int) -> np.ndarray:
    """`None` stands for a missing entry."""
    if isinstance(value, list | tuple) and any(entry is None for entry in value):
        shape = next((np.shape(entry) for entry in value if entry is not None), ())
        value = [np.full(shape, fill) if entry is None else entry for entry in value]
    return np.asarray(value)
