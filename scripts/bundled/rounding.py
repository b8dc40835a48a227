"""Trains an encoder for static int8: each linear layer's input is rounded, and pays for whatever exceeds its cap."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

# Query, key and value read one input, so it is priced once. The last input comes from a GELU, and is hardly negative.
PRICED = {"attention.self.query": 4.0, "attention.output.dense": 1.5, "intermediate.dense": 4.5, "output.dense": 2.5}
CAPS = PRICED | {"attention.self.key": 4.0, "attention.self.value": 4.0}
HEADROOM = 1.25


class Rounding:
    def __init__(self, encoder: PreTrainedModel) -> None:
        self.encoder, self.slack = encoder, 1.0  # the caps are this many times as wide
        self._excesses: list[Tensor] = []

    @contextmanager
    def applied(self) -> Iterator[None]:
        with ExitStack() as hooks:
            for layer in self.encoder.encoder.layer:
                for name in CAPS:
                    hooks.enter_context(layer.get_submodule(name).register_forward_pre_hook(partial(self._round, name)))
            yield

    def excess(self) -> Tensor:
        """Each token's, in the last forward pass."""
        total, self._excesses = torch.stack(self._excesses).sum(0), []
        return total

    def _round(self, name: str, _: nn.Module, inputs: tuple[Tensor]) -> Tensor:
        rows, cap = inputs[0].float(), CAPS[name]
        if name in PRICED:
            self._excesses.append(
                functional.softshrink(rows, cap * self.slack).square().sum(-1) / (cap * self.slack) ** 2
            )
        step = cap * HEADROOM / 255 * (1 if name == "output.dense" else 2)
        return torch.fake_quantize_per_tensor_affine(rows, step, 0, -(2**15), 2**15)
