"""The order of the examples in each epoch. It depends on the seed alone, never on processes or on a resume."""

import math
from collections.abc import Iterator

import numpy as np
import torch

from ..models.tokenization_collate import IGNORED

Example = dict[str, np.ndarray]
FILLER = -1  # the index of the example without labels that `with_filler` adds


def with_filler(examples: list[Example]) -> list[Example]:
    shortest = min(examples, key=lambda example: example["text_lengths"].sum())
    return [*examples, {**shortest, "labels": np.full_like(shortest["labels"], IGNORED)}]


class GlobalBatches(torch.utils.data.Sampler[int]):
    """Shuffles, then fills every batch up to `slots` with an example without labels.

    Accelerate would fill an uneven batch by repeating real examples, differently for each number of processes.
    """

    def __init__(self, examples: int, batch_size: int, slots: int, seed: int) -> None:
        self.examples, self.batch_size, self.slots, self.seed, self.epoch = examples, batch_size, slots, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return math.ceil(self.examples / self.batch_size) * self.slots

    def __iter__(self) -> Iterator[int]:
        order = np.random.default_rng([self.seed, self.epoch]).permutation(self.examples)
        for start in range(0, self.examples, self.batch_size):
            batch = order[start : start + self.batch_size].tolist()
            yield from batch + [FILLER] * (self.slots - len(batch))
