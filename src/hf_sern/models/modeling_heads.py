"""The layers and the loss of a model's heads."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from .configuration_base import TextModelConfig
from .engine_heads import NUMBER, ONE_LABEL, Head, head_columns
from .tokenization_collate import IGNORED

MAIN = "labels"  # the main head's name among the counts; no named head can have it

Count = Tensor | int | float


class NamedHeads(nn.ModuleDict):
    """A linear layer for each named head, on the features that the main head reads."""

    def __init__(self, config: TextModelConfig, features: int) -> None:
        super().__init__(
            {layer_name(name): nn.Linear(features, head.size) for name, head in config.named_heads.items()}
        )
        self.described = list(config.named_heads.values())

    def forward(self, features: Tensor) -> Tensor:
        """The logits of all, side by side."""
        layers = zip(self.described, self.values(), strict=True)
        return torch.cat([on_scale(head, layer(features)) for head, layer in layers] or [features[..., :0]], -1)


def layer_name(head: str) -> str:
    """A user's column can have any name, and a module cannot."""
    is_free = head.isascii() and head.isidentifier() and not hasattr(nn.ModuleDict(), head) and head != "described"
    return head if is_free else f"x{head.encode().hex()}"


def on_scale(head: Head, logits: Tensor) -> Tensor:
    """The network learns a number standardised, and gives it on the scale of the data."""
    is_scaled = head.problem_type == NUMBER and (head.mean, head.deviation) != (0, 1)
    return logits.float() * head.deviation + head.mean if is_scaled else logits


def by_head(config: TextModelConfig, side_by_side: Tensor) -> dict[str, Tensor] | None:
    return {name: side_by_side[..., columns] for name, columns in head_columns(config.named_heads).items()} or None


def is_given(targets: Tensor) -> Tensor:
    return targets.ne(IGNORED) & ~targets.isnan()


def heads_loss(
    config: TextModelConfig,
    logits: Tensor,
    head_logits: Mapping[str, Tensor] | None,
    labels: Tensor | None,
    targets: Mapping[str, Tensor] | None,
    num_items_in_batch: Count | Mapping[str, Count] | None,
) -> Tensor | None:
    """The sum of each head's mean loss over the targets that are given.

    Trainer's `num_items_in_batch` counts the cells of `labels` on all processes, so that every turn weighs the same
    however the dialogs are shared out. A mapping gives that count for each head.
    """
    if labels is None and not targets:
        return None
    heads = {MAIN: config.main_head, **config.named_heads}
    if unknown := sorted((targets or {}).keys() - config.named_heads.keys()):
        raise ValueError(f"There are targets for {unknown}, and the model's named heads are {list(heads)[1:]}.")
    given, outputs = {MAIN: labels, **(targets or {})}, {MAIN: logits, **(head_logits or {})}
    counts = num_items_in_batch if isinstance(num_items_in_batch, Mapping) else {MAIN: num_items_in_batch}
    losses = [
        # A head without targets stays in the graph, or DistributedDataParallel would wait for its gradient.
        outputs[name].float().sum() * 0
        if (wanted := given.get(name)) is None
        else _loss(head, outputs[name].float(), wanted, counts.get(name))
        for name, head in heads.items()
    ]
    return torch.stack(losses).sum()


def _loss(head: Head, logits: Tensor, targets: Tensor, count: Count | None) -> Tensor:
    """One label is an index or a weight for every label; several are a 0 or 1 for each, or anything between."""
    given, logits = is_given(targets), logits.reshape(-1, head.size)
    count = torch.as_tensor(given.sum() if count is None else count).reshape(())
    if head.problem_type == ONE_LABEL and targets.numel() == len(logits):
        indices = targets.masked_fill(~given, IGNORED).long().flatten()
        return nn.functional.cross_entropy(logits, indices, reduction="sum") / count.clamp(min=1)
    if targets.numel() != logits.numel():
        raise ValueError(
            f"This head takes {head.size} target(s) for each text, and got the shape {list(targets.shape)}."
        )
    given = given.reshape_as(logits)
    targets = targets.reshape_as(logits).masked_fill(~given, 0).float()
    if head.problem_type == ONE_LABEL:
        return nn.functional.cross_entropy(logits, targets, reduction="sum") / (count / head.size).clamp(min=1)
    if head.problem_type == NUMBER:
        losses = ((logits - targets) / head.deviation) ** 2
    else:
        losses = nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return (losses * given).sum() / count.clamp(min=1)
