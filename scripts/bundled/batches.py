"""Draws batches of lines from a mix."""

import os
import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from .lines import EMOTIONS, FEELINGS, Line
from .packing import Rows, packed

Draw = Callable[[random.Random], Line]
LABELS = {"emotion": len(EMOTIONS), "affect": 2, "feelings": len(FEELINGS), "self_rated": 2}


class Source(NamedTuple):
    draw: Draw
    share: float  # of the lines
    emotion: float = 1.0  # the weights of the losses
    affect: float = 1.0
    feelings: float = 1.0
    self_rated: float = 0.5


class Batch(NamedTuple):
    rows: Rows
    targets: dict[str, Tensor]  # NaN where a line has none
    weights: dict[str, Tensor]


def drawn(sources: dict[str, Source], count: int, rng: random.Random) -> list[tuple[Line, Source]]:
    chosen = rng.choices(list(sources.values()), [source.share for source in sources.values()], k=count)
    return [(source.draw(rng), source) for source in chosen]


class _Steps(Dataset):
    """A step's number is its seed, so the batches do not depend on how many workers make them."""

    def __init__(self, sources: dict[str, Source], tokenizer: Tokenizer, size: int) -> None:
        self.sources, self.tokenizer, self.size = sources, tokenizer, size

    def __getitem__(self, step: int) -> Batch:
        lines, sources = zip(*drawn(self.sources, self.size, random.Random(step)), strict=True)
        weights = {name: torch.tensor([float(getattr(source, name)) for source in sources]) for name in LABELS}
        targets = targets_of(list(lines))
        if vectors := [line.vectors for line in lines if line.vectors is not None]:
            targets["vectors"] = _stacked([line.vectors for line in lines], len(vectors[0]), np.float16)
        return Batch(packed(self.tokenizer, [line.text for line in lines]), targets, weights)


def batches(sources: dict[str, Source], tokenizer: Tokenizer, size: int, steps: int) -> Iterator[Batch]:
    workers = max((os.cpu_count() or 1) - 3, 0)
    start = "fork" if workers else None  # they share the lines
    data = _Steps(sources, tokenizer, size)
    return iter(DataLoader(data, None, sampler=range(steps), num_workers=workers, multiprocessing_context=start))


def targets_of(lines: list[Line]) -> dict[str, Tensor]:
    return {
        "emotion": _stacked([line.emotion for line in lines], len(EMOTIONS)),
        "affect": _stacked([(line.valence, line.arousal) for line in lines], 2),
        "feelings": _stacked([line.feelings for line in lines], len(FEELINGS)),
        "self_rated": _stacked([line.self_rated for line in lines], 2),
    }


def _stacked(rows: list, size: int, dtype: type = np.float32) -> Tensor:
    missing: np.ndarray = np.full(size, np.nan, dtype)
    return torch.from_numpy(np.array([missing if row is None else row for row in rows], dtype))
