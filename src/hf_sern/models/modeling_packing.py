"""Several short texts in each row of a transformer's batch, so that a training step is one call with little padding."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from .engine_batching import spans

# The encoders that take a mask for each pair of tokens, and whether their positions start after the padding id.
PACKABLE = {"bert": False, "roberta": True, "xlm-roberta": True}


def first_fit(lengths: np.ndarray, width: int) -> np.ndarray:
    """Where each text starts, in rows of `width` cells that lie end to end."""
    starts, used = np.zeros_like(lengths), np.zeros(len(lengths), np.int64)
    for text in np.argsort(-lengths, kind="stable"):
        row = np.argmax(used + lengths[text] <= width)
        starts[text] = row * width + used[row]
        used[row] += lengths[text]
    return starts


def packed_states(backbone: Any, ids: Tensor, mask: Tensor) -> Tensor:
    """What `backbone(ids, mask)` gives where `mask` is set, with zeros elsewhere."""
    lengths, width = mask.sum(1).cpu().numpy(), ids.shape[1]
    cells = torch.from_numpy(spans(first_fit(lengths, width), lengths)).to(ids.device)
    texts, steps = mask.nonzero(as_tuple=True)

    def pack(values: Tensor, padding: int) -> Tensor:
        return (
            ids.new_full(((int(cells.max()) // width + 1) * width,), padding).scatter(0, cells, values).view(-1, width)
        )

    config, owners = backbone.config, pack(texts, -1)
    dtype = backbone.get_input_embeddings().weight.dtype  # a DataParallel replica has no `dtype`
    states = backbone(
        input_ids=pack(ids[mask], 0),
        position_ids=pack(steps + (config.pad_token_id + 1 if PACKABLE[config.model_type] else 0), 0),
        attention_mask=torch.where(owners[:, None, :, None] == owners[:, None, None], 0.0, -torch.inf).to(dtype),
    )[0]
    tokens = states.flatten(0, 1).index_select(0, cells)
    return (
        tokens.new_zeros(mask.numel(), tokens.shape[1])
        .index_copy(0, texts * width + steps, tokens)
        .unflatten(0, mask.shape)
    )
