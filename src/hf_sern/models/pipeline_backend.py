"""The PyTorch back end."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, Self

import numpy as np
import torch

from .engine_base import Arrays
from .engine_batching import Budget, token_budget
from .modeling_digest import rounded_digest


@contextmanager
def without_tf32() -> Iterator[None]:
    """By default cuDNN rounds a GRU's or LSTM's products to TF32, and so differently in each size of batch."""
    layers: Any = torch.backends.cudnn.rnn
    before, layers.fp32_precision = layers.fp32_precision, "ieee"
    try:
        yield
    finally:
        layers.fp32_precision = before


class TorchBackend:
    """Runs the model as it is at each call, wherever it is."""

    def __init__(self, model: Any, reason: str = "") -> None:
        self.model, self.reason = model, reason
        self._fingerprint: tuple[bytes | None, bytes] = None, b""

    @property
    def description(self) -> str:
        return f"PyTorch on {self.model.device}" + (f", since {self.reason}" if self.reason else "")

    @property
    def token_budget(self) -> Budget:
        return token_budget(self.model.text_encoder.is_pretrained, self.model.device.type == "cpu")

    def run(self, part: str, *inputs: np.ndarray, **position: int) -> Arrays:
        model = self.model
        if model.training:
            model.eval()
        device, dtype = model.device, model.dtype
        with torch.inference_mode(), without_tf32() if device.type == "cuda" else nullcontext():
            tensors = [
                torch.tensor(each, device=device, dtype=dtype if each.dtype.kind == "f" else None) for each in inputs
            ]
            outputs = model.parts()[part](*tensors, **position)
            return [(each.float() if each.is_floating_point() else each).cpu().numpy() for each in outputs]

    def run_groups(self, part: str, groups: Sequence[tuple[np.ndarray, np.ndarray, int]]) -> list[Arrays]:
        return [self.run(part, items, lengths, position=position) for items, lengths, position in groups]

    def initial_hidden(self) -> np.ndarray:
        return self.model.context.initial_hidden.detach().to("cpu", torch.float32, copy=True).numpy()

    def fingerprint(self) -> bytes:
        if (digest := self.model.weights_digest()) != self._fingerprint[0]:
            identity = rounded_digest(self.model) + b"%r" % self.model.config.window
            self._fingerprint = digest, hashlib.sha256(identity).digest()
        return self._fingerprint[1]

    def current(self) -> Self:
        return self
