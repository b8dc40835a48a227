"""Run a padded computation over sequences of very different lengths, at little cost in padding."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from torch import Tensor


def length_groups(lengths: np.ndarray, max_cells: int, spare_cells: Callable[[int], int]) -> Iterator[np.ndarray]:
    """Yield indices of sequences to pad together, longest first.

    A group holds at most `max_cells` cells (but at least one sequence), of which at most `spare_cells(width)` are
    padding: as much as costs the same as starting another group.
    """
    order = np.argsort(-lengths, kind="stable")
    ordered = lengths[order]
    start = 0
    while start < len(order):
        width = max(int(ordered[start]), 1)
        candidates = ordered[start : start + max(max_cells // width, 1)]
        size = int(np.searchsorted(np.cumsum(candidates[0] - candidates), spare_cells(width), side="right"))
        yield order[start : start + size]
        start += size


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The indices of several ranges, one after the other: `spans([0, 7], [2, 3])` is `[0, 1, 7, 8, 9]`."""
    return np.arange(lengths.sum()) + np.repeat(starts - offsets(lengths), lengths)


def offsets(lengths: np.ndarray) -> np.ndarray:
    return np.cumsum(lengths) - lengths


def length_mask(lengths: Tensor, width: int) -> Tensor:
    return torch.arange(width, device=lengths.device) < lengths[:, None]


def read_in_groups(
    read: Callable[[Tensor, Tensor, int], tuple[Tensor, Tensor]],
    items: Tensor,
    lengths: np.ndarray,
    positions: np.ndarray | None,
    max_cells: int,
    spare_cells: Callable[[int], int],
    run_all: Callable[..., Iterable[tuple[Tensor, Tensor]]] = map,
) -> tuple[Tensor, Tensor]:
    """Summarise sequences that lie end to end in `items`: one vector for each, and one weight for each item.

    `read(padded, lengths, position)` does that for one padded group. Sequences with different `positions` never share
    a group, since they may be read with different weights. `run_all` works as `map` does, perhaps in parallel.
    """
    if len(lengths) == 1 and len(items):  # a live turn
        position = 0 if positions is None else int(positions[0])
        vector, weight = read(items[None], torch.from_numpy(lengths).to(items.device), position)
        return vector, weight[0].detach()
    starts, total = offsets(lengths), len(items)
    items = torch.cat([items, items.new_zeros(1, *items.shape[1:])])  # padding reads this last item
    calls, rows, cells = [], [], []
    for position in [0] if positions is None else np.unique(positions).tolist():
        members = np.arange(len(lengths)) if positions is None else np.flatnonzero(positions == position)
        for group in length_groups(lengths[members], max_cells, spare_cells):
            chosen = members[group]
            steps = np.arange(max(lengths[chosen[0]], 1))
            index = np.where(steps < lengths[chosen, None], starts[chosen, None] + steps, total)
            padded = items.index_select(0, torch.from_numpy(index.ravel()).to(items.device)).unflatten(0, index.shape)
            calls.append((padded, torch.from_numpy(lengths[chosen]).to(items.device), position))
            rows.append(chosen)
            cells.append(index.ravel())
    vectors, group_weights = zip(*run_all(read, *zip(*calls, strict=True)), strict=True)
    weights = [weight.detach().flatten() for weight in group_weights]
    row_order = torch.from_numpy(np.argsort(np.concatenate(rows))).to(items.device)
    cell_order = torch.from_numpy(np.argsort(np.concatenate(cells), kind="stable")[:total]).to(items.device)
    return torch.cat(vectors).index_select(0, row_order), torch.cat(weights).index_select(0, cell_order)


def scatter_rows(rows: Tensor, mask: Tensor) -> Tensor:
    """The inverse of `padded[mask]`, with zeros for padding."""
    padded = rows.new_zeros(*mask.shape, *rows.shape[1:])
    padded[mask] = rows
    return padded
