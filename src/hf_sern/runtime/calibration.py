"""Measures the ranges that static int8 needs, and keeps them in a model's config."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..models.engine_batching import Budget, cut_into_pieces
from ..models.modeling_digest import rounded_digest
from ..models.modeling_layers import read_in_groups
from .tracing import plain_mode, traceable

Ranges = dict[str, list[float]]  # the lowest and highest input of each linear layer, by the name of its weight


def calibrate(model: Any, texts: Sequence[Sequence[int]], quantile: float = 1.0) -> None:
    """Give a model with a pretrained encoder static int8 scales. They hold until the encoder's weights change.

    Args:
        model: An fp32 model on the CPU.
        texts: The token ids of some hundreds of training texts.
        quantile: The share of their tokens that each layer's range holds whole. The rest is clipped.
    """
    lows: dict[str, list[Tensor]] = defaultdict(list)
    highs = copy.copy(lows)

    def record(name: str, rows: Tensor) -> None:
        lows[name].append(rows.amin(1))
        highs[name].append(rows.amax(1))

    lengths = cut_into_pieces(np.array([len(text) for text in texts]), model.config.piece_tokens).lengths
    with plain_mode():
        reader, tokens = (
            traceable(model).text_encoder.reader,
            torch.tensor([*chain.from_iterable(texts)], dtype=torch.long),
        )
        with layer_inputs(reader, record):
            read_in_groups(reader, tokens, lengths, None, Budget(1024))
    ranges = {name: [_rounded(lows[name], 1 - quantile), _rounded(highs[name], quantile)] for name in lows}
    model.config.activation_ranges = {"encoder": _encoder_digest(model), "ranges": ranges}


def activation_ranges(model: Any) -> Ranges | None:
    """Those in the config, if they were measured with the encoder as it is now."""
    stored = model.config.activation_ranges
    return stored["ranges"] if stored and stored["encoder"] == _encoder_digest(model) else None


@contextmanager
def layer_inputs(reader: nn.Module, record: Callable[[str, Tensor], None]) -> Iterator[None]:
    """Meanwhile, `record` gets a row for each token that enters a layer which can run in int8."""
    with ExitStack() as hooks:
        for name, module in reader.named_modules():
            if isinstance(module, nn.Linear) and name.startswith("backbone.") and module.in_features % 2 == 0:

                def hook(_: nn.Module, inputs: tuple[Tensor], name: str = name) -> None:
                    record(f"{name}.weight", inputs[0].flatten(0, -2))

                hooks.enter_context(module.register_forward_pre_hook(hook))
        yield


def _rounded(extremes: list[Tensor], quantile: float) -> float:
    return round(float(np.quantile(torch.cat(extremes).numpy(), quantile)), 4)


def _encoder_digest(model: Any) -> str:
    return rounded_digest(model.text_encoder.reader.backbone).hex()[:16]
