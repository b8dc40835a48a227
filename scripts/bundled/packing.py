"""Reads many short texts at once, packed into rows in which a token sees only its own text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import PreTrainedModel

from hf_sern.training.hardware import mixed_precision

WIDTH, PAD, READ_AT_ONCE = 128, 1, 2048


class Rows(NamedTuple):
    ids: Tensor
    positions: Tensor
    owners: Tensor  # which text a token belongs to; padding has the number `texts`
    texts: int

    def to(self, device: torch.device) -> "Rows":
        return Rows(self.ids.to(device), self.positions.to(device), self.owners.to(device), self.texts)


def packed(tokenizer: Tokenizer, texts: Sequence[str]) -> Rows:
    """A text that is longer than a row loses its end."""
    encoded = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
    ids, positions, owners = (np.full((len(texts), WIDTH), filler) for filler in (PAD, 0, len(texts)))
    room, count = np.full(len(texts), WIDTH), np.arange(WIDTH)
    for owner in np.argsort([-len(each) for each in encoded]):
        tokens = encoded[owner][:-1][: WIDTH - 1] + encoded[owner][-1:]
        row = (room >= len(tokens)).argmax()
        cells = row, slice(WIDTH - room[row], WIDTH - room[row] + len(tokens))
        ids[cells], positions[cells], owners[cells] = tokens, count[: len(tokens)], owner
        room[row] -= len(tokens)
    ids, positions, owners = (each[room < WIDTH] for each in (ids, positions, owners))
    return Rows(torch.from_numpy(ids), torch.from_numpy(positions), torch.from_numpy(owners), len(texts))


def in_parts(tokenizer: Tokenizer, texts: Sequence[str], device: torch.device) -> Iterator[Rows]:
    for start in range(0, len(texts), READ_AT_ONCE):
        yield packed(tokenizer, texts[start : start + READ_AT_ONCE]).to(device)


def token_states(model: PreTrainedModel, rows: Rows) -> Tensor:
    first_position = 0 if model.config.model_type == "bert" else PAD + 1  # RoBERTa counts from its padding's id
    mask = rows.owners[:, None, :, None] == rows.owners[:, None, None]
    inputs = {"position_ids": rows.positions + first_position, "token_type_ids": torch.zeros_like(rows.ids)}
    with mixed_precision("auto", model.device):
        return model(input_ids=rows.ids, attention_mask=mask, **inputs)[0].float()


def text_vectors(model: PreTrainedModel, rows: Rows) -> Tensor:
    """The mean state of each text."""
    states, owners = token_states(model, rows).flatten(0, 1), rows.owners.flatten()
    sums = states.new_zeros(rows.texts + 1, states.shape[1]).index_add(0, owners, states)
    counts = states.new_zeros(rows.texts + 1).index_add(0, owners, states.new_ones(len(owners)))
    return sums[: rows.texts] / counts[: rows.texts, None]
