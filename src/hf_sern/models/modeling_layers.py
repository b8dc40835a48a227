"""The encoder-and-pooling layer that turns words into a sentence, and sentences into a narrative."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from .engine_batching import Budget, padded_groups


def length_mask(lengths: Tensor, width: int) -> Tensor:
    return torch.arange(width, device=lengths.device) < lengths[:, None]


def scatter_rows(rows: Tensor, mask: Tensor) -> Tensor:
    """The inverse of `padded[mask]`, with zeros for padding."""
    padded = rows.new_zeros(*mask.shape, *rows.shape[1:])
    padded[mask] = rows
    return padded


def read_in_groups(
    read: Callable[[Tensor, Tensor, int], tuple[Tensor, Tensor]],
    items: Tensor,
    lengths: np.ndarray,
    positions: np.ndarray | None,
    budget: Budget,
) -> tuple[Tensor, Tensor]:
    """Sequences that lie end to end in `items` to a vector for each, and a weight for each item, with gradients.

    `read(padded, lengths, position)` does that for one group.
    """

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(items.device)

    groups, total = padded_groups(lengths, positions, budget), len(items)
    items = torch.cat([items, items.new_zeros(1, *items.shape[1:])])
    outputs = [
        read(items.index_select(0, tensor(cells.ravel())).unflatten(0, cells.shape), tensor(lengths[rows]), position)
        for rows, cells, position in groups
    ]
    row_order = np.argsort(np.concatenate([group.rows for group in groups]))
    cell_order = np.argsort(np.concatenate([group.cells.ravel() for group in groups]), kind="stable")[:total]
    vectors, weights = torch.cat([each for each, _ in outputs]), torch.cat([each.flatten() for _, each in outputs])
    return vectors.index_select(0, tensor(row_order)), weights.detach().index_select(0, tensor(cell_order))


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Softmax over the cells of `mask`; all zeros for a row without any."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1) * mask


def take_steps(sequences: Tensor, steps: Tensor) -> Tensor:
    """`sequences[b, steps[b, t]]`, for sequences of vectors."""
    return sequences.gather(1, steps[..., None].expand(-1, -1, sequences.shape[-1]))


class Standardiser(nn.Module):
    """Centres and scales each dimension by fixed statistics.

    A pretrained encoder's vectors are mostly one shared direction, and what tells texts apart is a small remainder.
    Without this, dropout on the shared part drowns the remainder, and the layers above learn far too slowly.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.empty(size))
        self.register_buffer("deviation", torch.empty(size))

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.mean)
        nn.init.ones_(self.deviation)

    def is_fitted(self) -> bool:
        return bool(self.mean.any())

    def fit(self, vectors: Tensor) -> None:
        """A dimension that barely varies is scaled up no further than the others allow, or it would be all noise."""
        deviation = vectors.std(0, correction=0)
        self.mean.copy_(vectors.mean(0))
        self.deviation.copy_(deviation.clamp(min=max(deviation.median().item() / 2, 1e-2)))

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean) / self.deviation


class StepEncoder(nn.Module):
    """One hidden state for each step of a padded sequence (HAN's equations 1 and 2)."""

    def __init__(self, kind: str, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.dense = nn.Linear(input_size, hidden_size) if kind == "fc" else None
        # Two one-way networks, the second fed each sequence reversed: neither reads padding before a real step, and
        # both get the fused kernel that packed sequences lack on a CPU.
        network = nn.LSTM if kind == "bilstm" else nn.GRU
        count = {"fc": 0, "gru": 1, "bigru": 2, "bilstm": 2}[kind]
        self.directions = nn.ModuleList(network(input_size, hidden_size, batch_first=True) for _ in range(count))
        self.output_size = hidden_size * max(count, 1)

    def forward(self, inputs: Tensor, lengths: Tensor, final_only: bool = False) -> Tensor:
        """(sequences, steps, output), or with `final_only` each direction's last state, (sequences, output)."""
        if self.dense is not None:
            return torch.tanh(self.dense(inputs))
        mirrored = (lengths[:, None] - 1 - torch.arange(inputs.shape[1], device=inputs.device)).clamp(min=0)
        states = [self.directions[0](inputs)[0]]
        if len(self.directions) == 2:
            backward = self.directions[1](take_steps(inputs, mirrored))[0]
            states.append(backward if final_only else take_steps(backward, mirrored))
        if final_only:
            return torch.cat([take_steps(state, mirrored[:, :1])[:, 0] for state in states], -1)
        return torch.cat(states, -1)


class AttentionScore(nn.Module):
    """How much a step matters (HAN's equations 3 and 4, before the softmax)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.projection = nn.Linear(size, size)
        self.context = nn.Linear(size, 1, bias=False)

    def forward(self, states: Tensor) -> Tensor:
        return self.context(torch.tanh(self.projection(states)))[..., 0]


class Summariser(nn.Module):
    """A padded sequence in; one vector, and the weight of each step in it, out.

    `kind=None` pools the inputs as they are. With several `encoders` or `attentions`, each position in an interview
    has its own copy. Without attention, the steps are reported as weighing the same.
    """

    def __init__(
        self, kind: str | None, pooling: str, input_size: int, hidden_size: int, encoders: int = 1, attentions: int = 1
    ) -> None:
        super().__init__()
        copies = [StepEncoder(kind, input_size, hidden_size) for _ in range(encoders)] if kind else []
        self.encoders = nn.ModuleList(copies)
        self.output_size = copies[0].output_size if copies else input_size
        self.attentions = nn.ModuleList(
            AttentionScore(self.output_size) for _ in range(attentions if pooling == "attention" else 0)
        )
        self.takes_final_state = pooling == "last" and kind not in (None, "fc")

    def forward(self, inputs: Tensor, lengths: Tensor, position: int = 0) -> tuple[Tensor, Tensor]:
        mask = length_mask(lengths, inputs.shape[1])  # (sequences, steps)
        states = inputs
        if self.encoders:
            states = self.encoders[position % len(self.encoders)](inputs, lengths, self.takes_final_state)
        if self.attentions:
            weights = masked_softmax(self.attentions[position % len(self.attentions)](states), mask)
        else:
            weights = (mask / lengths.clamp(min=1)[:, None]).to(states.dtype)
        if self.takes_final_state:
            return states * mask[:, :1], weights
        return (weights[:, None] @ states)[:, 0], weights  # equation 5
