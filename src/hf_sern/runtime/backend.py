"""A stand-in for a model, whose arithmetic runs in ONNX Runtime and whose weights are never stale."""

import copy
import logging
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch

logger = logging.getLogger(__name__)

_building = threading.Lock()  # PyTorch's exporter keeps global state


class OnnxBackend:
    """Call it for the model to run. The stand-in is built on first use, and again whenever the weights have changed."""

    def __init__(self, model: Any, choice: str) -> None:
        self.model, self.choice = model, choice
        self._built: tuple[Any, list[memoryview], Any] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxBackend, (self.model, self.choice)

    def __call__(self) -> Any:
        if self._is_stale():
            with _building:
                if self._is_stale():
                    # A step of training changes nearly every weight, and a write through `.data` shows only there.
                    weights = [weight.detach() for weight in self.model.parameters()] if self._is_fit() else []
                    samples = [weight.flatten()[-8:].numpy().data for weight in weights]
                    self._built = self._version(samples), samples, self._build()
        assert self._built is not None
        return self._built[2]

    def _is_stale(self) -> bool:
        built = self._built
        return built is None or built[0] != self._version(built[1])

    def _version(self, samples: list[memoryview]) -> tuple[Any, ...]:
        # A forked process inherits a session, but not its threads.
        return os.getpid(), self.model.weights_version(), b"".join(samples)

    def _is_fit(self) -> bool:
        return self.model.device.type == "cpu" and self.model.dtype == torch.float32

    def _build(self) -> Any:
        model = self.model
        if not self._is_fit() or not _has_one_reader(model):
            if self.choice == "auto":
                return model
            raise ValueError(f"backend={self.choice!r} needs an fp32 model on a CPU whose positions share weights.")
        try:
            return _stand_in(model, quantised=self.choice != "onnx-fp32")
        except Exception as error:  # an arbitrary Hub encoder can fail to export in arbitrary ways
            if self.choice != "auto":
                raise
            logger.warning("This model runs on PyTorch, since it could not be exported to ONNX: %s", error)
            return model


def _has_one_reader(model: Any) -> bool:
    summariser = model.text_encoder.reader.summariser
    return len(summariser.encoders) <= 1 and len(summariser.attentions) <= 1


def _stand_in(model: Any, quantised: bool) -> Any:
    """A shallow copy of the model: all the code around the exported parts is the model's own."""
    from .sessions import checked_reader, context_session  # ONNX takes a while to import

    stand_in, encoder = copy.copy(model), copy.copy(model.text_encoder)
    vars(stand_in)["text_encoder"] = encoder
    vars(encoder)["reader"] = reader = checked_reader(model, quantised)[0]
    if reader.threads < torch.get_num_threads():
        encoder.run_all, encoder.group_tokens = ThreadPoolExecutor(torch.get_num_threads()).map, 256
    if encoder.is_pretrained:
        # Padding changes the last bit of a sum, which rounding to int8 would magnify into a different answer.
        encoder.spare_tokens = 0
    if hasattr(model, "context"):
        vars(stand_in)["context"] = context_session(model)
    return stand_in
