"""Plans for running a padded computation over sequences of very different lengths, at little cost in padding."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

T = TypeVar("T")

ABSENT = -1  # the length, the speaker or the baseline of a slot that has none


class Budget(NamedTuple):
    """How much one call reads. Spare cells are as much padding as costs the same as another call."""

    cells: int
    spare_cells: int = 0
    spare_rows: int = 0  # a recurrent network has an overhead for every step, so its spare cells grow with the width


SENTENCE_BUDGET = Budget(16384, spare_rows=32)


def token_budget(is_pretrained: bool, is_cpu: bool) -> Budget:
    scale = 1 if is_cpu else 16  # a CPU is fastest while a group fits its cache, and a GPU has room for more padding
    return Budget(1024 * scale, 32 * scale) if is_pretrained else Budget(16384 * scale, spare_rows=32 * scale)


def length_groups(lengths: np.ndarray, budget: Budget) -> Iterator[np.ndarray]:
    """Indices of sequences to pad together, longest first. A group has at least one."""
    order = np.argsort(-lengths, kind="stable")
    ordered = lengths[order]
    start = 0
    while start < len(order):
        width = max(int(ordered[start]), 1)
        candidates = ordered[start : start + max(budget.cells // width, 1)]
        spare = budget.spare_cells + budget.spare_rows * width
        size = int(np.searchsorted(np.cumsum(candidates[0] - candidates), spare, side="right"))
        yield order[start : start + size]
        start += size


class Group(NamedTuple):
    rows: np.ndarray  # which sequences
    cells: np.ndarray  # (rows, steps): which item each step reads; padding reads the one after the last
    position: int


def padded_groups(lengths: np.ndarray, positions: np.ndarray | None, budget: Budget) -> list[Group]:
    """For sequences whose items lie end to end. Different `positions` may have different weights, so never mix."""
    starts, total, groups = offsets(lengths), lengths.sum(), []
    for position in [0] if positions is None else np.unique(positions).tolist():
        members = np.arange(len(lengths)) if positions is None else np.flatnonzero(positions == position)
        for group in length_groups(lengths[members], budget):
            rows = members[group]
            steps = np.arange(max(lengths[rows[0]], 1))
            groups.append(
                Group(rows, np.where(steps < lengths[rows, None], starts[rows, None] + steps, total), position)
            )
    return groups


class Pieces(NamedTuple):
    """Long texts, cut up. A text's vector is the mean of those of its pieces, weighted by their lengths."""

    owners: np.ndarray
    lengths: np.ndarray
    shares: np.ndarray


def cut_into_pieces(lengths: np.ndarray, piece_tokens: int) -> Pieces:
    counts = np.maximum(-(-lengths // piece_tokens), 1)
    owners = np.repeat(np.arange(len(lengths)), counts)
    already_read = (np.arange(len(owners)) - offsets(counts)[owners]) * piece_tokens
    piece_lengths = np.minimum(lengths[owners] - already_read, piece_tokens)
    shares = np.maximum(piece_lengths, 1) / np.maximum(lengths[owners], 1)
    return Pieces(owners, piece_lengths, shares.astype(np.float32))


def batches(items: Iterable[T], cost: Callable[[T], int], budget: int, max_items: int | None) -> Iterator[list[T]]:
    """Consecutive items, until their cost reaches the budget."""
    batch, spent = [], 0
    for item in items:
        batch.append(item)
        spent += cost(item)
        if spent >= budget or len(batch) == max_items:
            yield batch
            batch, spent = [], 0
    if batch:
        yield batch


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The indices of several ranges, one after the other: `spans([0, 7], [2, 3])` is `[0, 1, 7, 8, 9]`."""
    return np.arange(lengths.sum()) + np.repeat(starts - offsets(lengths), lengths)


def offsets(lengths: np.ndarray) -> np.ndarray:
    return np.cumsum(lengths) - lengths
