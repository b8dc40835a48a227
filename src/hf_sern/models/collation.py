"""Pads encoded dialogs or narratives into a batch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

IGNORED = -100  # the label of an item that is out of the loss
ABSENT = -1  # the length, or the speaker, of a slot that only pads

PADDING = {
    "input_ids": 0,
    "text_vectors": 0,
    "text_lengths": ABSENT,
    "speaker_ids": ABSENT,
    "narrative_lengths": ABSENT,
    "baseline": ABSENT,
    "labels": IGNORED,
}


def collate(examples: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
    """The data collator of all hf_sern models. Keys that no model reads are left out.

    >>> collate([{"text_lengths": [2, 1]}, {"text_lengths": [4]}])
    {'text_lengths': tensor([[ 2,  1],
            [ 4, -1]])}
    """
    return {
        key: _pad([example[key] for example in examples], fill) for key, fill in PADDING.items() if key in examples[0]
    }


def _pad(values: list[Any], fill: int) -> torch.Tensor:
    arrays = [np.asarray(value) for value in values]
    dtype = np.float32 if any(array.size and array.dtype.kind == "f" for array in arrays) else np.int64
    if arrays[0].ndim == 0:
        return torch.from_numpy(np.array(arrays, dtype))
    longest = max(arrays, key=len)
    padded = np.full((len(arrays), max(len(longest), 1), *longest.shape[1:]), fill, dtype)
    for row, array in zip(padded, arrays, strict=True):
        if len(array):
            row[: len(array)] = array
    return torch.from_numpy(padded)
