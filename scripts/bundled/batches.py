"""Draws lines from the mix, and packs them into the student's rows."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from .lines import EMOTIONS, FEELINGS, Line
from .mix import Source
from .student import BATCH_TOKENS, ROWS

WIDTHS = [width for count, width in ROWS for _ in range(count)]
VECTOR_SIZE = 384


class Example(NamedTuple):
    ids: list[int]
    line: Line
    source: Source


class Batch(NamedTuple):
    ids: Tensor
    positions: Tensor
    owners: Tensor
    targets: dict[str, Tensor]  # NaN where a line has none
    weights: dict[str, Tensor]


def batches(sources: dict[str, Source], tokenizer: Tokenizer, rng: random.Random) -> Iterator[Batch]:
    """The source that is furthest behind its share gives the next line."""
    behind = dict.fromkeys(sources, 0.0)
    waiting: list[Example] = []
    while True:
        tokens = sum(len(example.ids) for example in waiting)
        while tokens < BATCH_TOKENS * 1.1:
            name = min(behind, key=behind.__getitem__)
            line = sources[name].draw(rng)
            ids = tokenizer.encode(line.text).ids
            behind[name] += min(len(ids), WIDTHS[0]) / sources[name].share
            if len(ids) > WIDTHS[0]:
                if name == "long turns":  # the sentence that matters might be cut off
                    continue
                ids = ids[: WIDTHS[0] - 1] + ids[-1:]
            waiting.append(Example(ids, line, sources[name]))
            tokens += len(ids)
        batch, waiting = _packed(waiting)
        yield batch


def _packed(examples: list[Example]) -> tuple[Batch, list[Example]]:
    """As many as fit, and the rest."""
    room, ends = np.array(WIDTHS), np.cumsum(WIDTHS)
    ids, positions, owners = np.ones(BATCH_TOKENS, int), np.zeros(BATCH_TOKENS, int), np.full(BATCH_TOKENS, -1)
    placed: list[Example] = []
    left = []
    for example in sorted(examples, key=lambda example: -len(example.ids)):
        length = len(example.ids)
        row = np.argmax(room >= length)
        if room[row] < length:
            left.append(example)
            continue
        cells = slice(ends[row] - room[row], ends[row] - room[row] + length)
        ids[cells], positions[cells], owners[cells] = example.ids, range(length), len(placed)
        room[row] -= length
        placed.append(example)
    owners[owners < 0] = len(placed)
    weights = {
        name: torch.tensor([float(getattr(example.source, name)) for example in placed])
        for name in ("emotion", "affect", "feelings")
    }
    targets = targets_of([example.line for example in placed])
    return Batch(torch.from_numpy(ids), torch.from_numpy(positions), torch.from_numpy(owners), targets, weights), left


def targets_of(lines: list[Line]) -> dict[str, Tensor]:
    def stacked(rows: list, size: int) -> Tensor:
        missing = np.full(size, np.nan)
        return torch.from_numpy(np.array([missing if row is None else row for row in rows], np.float32))

    feelings = [None if line.feelings is None else [name in line.feelings for name in FEELINGS] for line in lines]
    return {
        "emotion": stacked([line.emotion for line in lines], len(EMOTIONS)),
        "affect": stacked([(line.valence, line.arousal) for line in lines], 2),
        "feelings": stacked(feelings, len(FEELINGS)),
        "meaning": stacked([line.meaning for line in lines], VECTOR_SIZE),
        "released": stacked([line.released for line in lines], VECTOR_SIZE),
    }
