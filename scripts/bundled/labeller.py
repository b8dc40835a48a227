"""An encoder with a linear head for each kind of label, as teacher and student both are, and its training."""

import logging
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from .batches import LABELS, Batch
from .packing import Rows, in_parts, text_vectors
from .vocabulary import shortcodes

logger = logging.getLogger(__name__)

LOSS_WEIGHTS = {"emotion": 1.0, "affect": 3.0, "feelings": 0.6, "self_rated": 3.0}
WARM_UP_SHARE, DECAY_SHARE, REPORTS = 0.06, 0.75, 12

MoreLosses = Callable[[Tensor, Batch, float], dict[str, Tensor]]  # from the texts' vectors, and the share of steps done


def label_losses(outputs: dict[str, Tensor], targets: dict[str, Tensor]) -> dict[str, Tensor]:
    """Each line's loss on each kind of label, and 0 where it has none."""
    found = {}
    for name in (name for name in LABELS if name in outputs):
        output, target = outputs[name], targets[name].nan_to_num()
        if name == "emotion":
            cells = -target * output.log_softmax(-1)
        elif name == "feelings":
            cells = functional.binary_cross_entropy_with_logits(output, target, reduction="none")
        else:
            cells = (output - target) ** 2
        found[name] = (cells * ~targets[name].isnan()).sum(-1)
    return found


def as_targets(outputs: dict[str, Tensor]) -> dict[str, Tensor]:
    return outputs | {"emotion": outputs["emotion"].softmax(-1), "feelings": outputs["feelings"].sigmoid()}


class Labeller(nn.Module):
    def __init__(self, encoder: PreTrainedModel, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.encoder, self.tokenizer = encoder, tokenizer
        heads = {name: nn.Linear(encoder.config.hidden_size, size) for name, size in LABELS.items()}
        self.heads = nn.ModuleDict(heads)
        for name, head in heads.items():
            nn.init.zeros_(head.weight)
            nn.init.constant_(head.bias, -3.5 * (name == "feelings"))
        vocabulary = tokenizer.get_vocab()
        self.table_rows = nn.Buffer(torch.arange(len(vocabulary)))  # a shortcode has the row of its emoji
        for code, symbol in shortcodes().items():
            self.table_rows[vocabulary[code]] = vocabulary[symbol]
        self.to(encoder.device)

    def forward(self, rows: Rows) -> dict[str, Tensor]:
        vectors = text_vectors(self.encoder, rows._replace(ids=self.table_rows[rows.ids]))
        return {name: head(vectors) for name, head in self.heads.items()} | {"vector": vectors}

    @torch.no_grad()
    def read(self, texts: list[str]) -> dict[str, np.ndarray]:
        """Each text's probabilities, valence and arousal, and vector."""
        parts = [as_targets(self.eval()(rows)) for rows in in_parts(self.tokenizer, texts, self.encoder.device)]
        return {name: torch.cat([part[name].half() for part in parts]).cpu().numpy() for name in parts[0]}

    def fit(
        self, stream: Iterator[Batch], steps: int, groups: list[dict[str, Any]], more: MoreLosses | None = None
    ) -> None:
        """`groups` are the optimiser's, each with its highest rate."""
        device, trained = self.encoder.device, [weight for group in groups for weight in group["params"]]
        optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / (steps * WARM_UP_SHARE), 1, (1 - step / steps) / DECAY_SHARE)
        )
        self.train()
        for step, (rows, *tables) in enumerate(stream):
            targets, weights = ({name: each.to(device) for name, each in table.items()} for table in tables)
            outputs = self(rows := rows.to(device))
            losses = {
                name: (loss * weights[name]).mean() * LOSS_WEIGHTS[name]
                for name, loss in label_losses(outputs, targets).items()
            }
            losses |= more(outputs["vector"], Batch(rows, targets, weights), step / steps) if more else {}
            torch.stack(list(losses.values())).sum().backward()
            nn.utils.clip_grad_norm_(trained, 2.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            if (step + 1) % max(steps // REPORTS, 1) == 0:
                logger.info("step %d: %s", step + 1, {name: round(loss.item(), 3) for name, loss in losses.items()})
        self.eval()
