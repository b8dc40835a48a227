"""A pipeline's back end: the export of its model, made on first use and again whenever the weights have changed."""

import hashlib
import json
import logging
from typing import Any

import torch
from transformers import PreTrainedConfig

from ..models.engine_base import Backend
from ..models.pipeline_backend import TorchBackend
from .bundled import bundled_export
from .cache import cached_export, remember_export
from .exports import Export, NotExportable
from .sessions import OnnxBackend, building, report_fallback

logger = logging.getLogger(__name__)


class FollowingBackend:
    """`choice` is the pipeline's `backend`. Only `auto` may fall back on PyTorch."""

    def __init__(self, model: Any, choice: str) -> None:
        self.model, self.choice = model, choice
        self._built: tuple[bytes, Backend] | None = None
        self._elsewhere = TorchBackend(model)

    def __reduce__(self) -> tuple[Any, ...]:
        return FollowingBackend, (self.model, self.choice)

    def current(self) -> Backend:
        built = self._built
        if built is None or built[0] != self.model.weights_digest():
            if self.choice == "auto" and self.model.device.type != "cpu":
                self._built = None
                return self._elsewhere
            with building:
                digest, built = self.model.weights_digest(), self._built
                if built is None or built[0] != digest:
                    built = self._built = digest, self._build()
        return built[1]

    def _build(self) -> Backend:
        try:
            backend = OnnxBackend(self._export(), torch.get_num_threads())
        except NotExportable as error:
            if self.choice != "auto":
                raise
            logger.warning("This model runs on PyTorch, since %s.", error.reason)
            return TorchBackend(self.model, error.reason)
        report_fallback(backend)
        return backend

    def _export(self) -> Export:
        quantised = self.choice != "onnx-fp32"
        if not self.model.name_or_path or self._built is not None:  # it is being trained, so this one will not last
            return _exported(self.model, quantised)
        key = export_key(self.model, quantised)
        return bundled_export(key) or cached_export(key) or remember_export(key, _exported(self.model, quantised))


def export_key(model: Any, quantised: bool) -> str:
    """The same for two models only if they give the same export."""
    config = model.config
    settings = _shaping_settings(config)
    if config.encoder_config is not None:
        settings["encoder_config"] = _shaping_settings(config.encoder_config)
    settings |= {"head": config.main_head, "heads": config.named_heads}
    described = json.dumps([quantised, settings, list(config.named_heads)], sort_keys=True, default=repr)
    return hashlib.sha256(model.weights_digest() + described.encode()).hexdigest()[:32]


def _shaping_settings(config: Any) -> dict[str, Any]:
    """Those that its own class declares: the inherited ones differ between releases, and shape nothing."""
    own = config.__dataclass_fields__.keys() - PreTrainedConfig.__dataclass_fields__.keys()
    return {name: getattr(config, name, None) for name in ("model_type", *own)}


def _exported(model: Any, quantised: bool) -> Export:
    from .export import export_model  # ONNX takes a while to import

    return export_model(model, quantised)
