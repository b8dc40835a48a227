"""The examples of each epoch and their order. Both depend on the seed alone, never on processes or on a resume."""

import math
from collections.abc import Iterator

import numpy as np
import torch

from ..models.collation import IGNORED

Example = dict[str, np.ndarray]
FILLER = -1  # the index of an example without labels


class EpochExamples(torch.utils.data.Dataset[Example]):
    """The index `epoch * len(self) + i` is example `i` as that epoch sees it.

    With `crop_turns`, a longer dialog gives random stretches of that many turns, about as many as would cover it.
    """

    def __init__(self, examples: list[Example], crop_turns: int | None, seed: int) -> None:
        self.crop_turns, self.seed = crop_turns, seed
        self.examples = [
            example
            for example in examples
            for _ in range(max(round(len(example["text_lengths"]) / crop_turns), 1) if crop_turns else 1)
        ]
        shortest = min(examples, key=lambda example: example["text_lengths"].sum())
        self.filler = {**shortest, "labels": np.full_like(shortest["labels"], IGNORED)}

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> Example:
        if index == FILLER:
            return self.filler
        example = self.examples[index % len(self)]
        lengths = example["text_lengths"]
        if not self.crop_turns or len(lengths) <= self.crop_turns:
            return example
        # Drawn from beyond both ends and then moved inside, or the first and last turns would seldom be seen.
        spare, margin = len(lengths) - self.crop_turns, self.crop_turns // 2
        start = int(np.clip(np.random.default_rng([self.seed, index]).integers(-margin, spare + margin + 1), 0, spare))
        turns = slice(start, start + self.crop_turns)
        tokens = slice(lengths[:start].sum(), lengths[: turns.stop].sum())
        return {name: values[tokens if name == "input_ids" else turns] for name, values in example.items()}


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
        order = np.random.default_rng([self.seed, self.epoch]).permutation(self.examples) + self.epoch * self.examples
        for start in range(0, self.examples, self.batch_size):
            batch = order[start : start + self.batch_size].tolist()
            yield from batch + [FILLER] * (self.slots - len(batch))
