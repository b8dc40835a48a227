"""An engine as bytes, for another machine that has hf_sern but perhaps neither the checkpoint nor PyTorch."""

import copy
import hashlib
import logging
import pickle  # only from a program to its own workers, which run its code anyway
from typing import Any, NamedTuple

from .. import __version__
from .bundled import bundled_export
from .exports import NotExportable
from .sessions import OnnxBackend

logger = logging.getLogger(__name__)

KEPT = 3  # engines in one worker: one for each task

_opened: dict[str, Any] = {}


class Shipment(NamedTuple):
    """The graphs of a bundled model stay behind, since the other side has them."""

    version: str
    digest: str
    engine: bytes
    bundled_key: str | None

    @classmethod
    def of(cls, engine: Any) -> Shipment:
        """With the weights as they are now."""
        engine, key = copy.copy(engine), None
        engine.backend = _without_torch(engine.backend.current())
        if isinstance(engine.backend, OnnxBackend):
            export = engine.backend.export
            if export.shared_weights:
                engine.backend, key = None, export.settings["key"]
            else:
                engine.backend = _Unopened(export)
        content = pickle.dumps(engine)
        return cls(__version__, hashlib.sha256(content + str(key).encode()).hexdigest(), content, key)

    def open(self) -> Any:
        """The engine, loaded once in each process."""
        if self.version != __version__:
            raise ValueError(f"This worker has hf_sern {__version__}, and the driver {self.version}. Install the same.")
        if self.digest not in _opened:
            engine = pickle.loads(self.engine)
            if self.bundled_key:
                if (export := bundled_export(self.bundled_key)) is None:
                    raise ValueError("This worker's bundled model is not the driver's. Install the same hf_sern.")
                engine.backend = OnnxBackend(export)
            if len(_opened) == KEPT:
                del _opened[next(iter(_opened))]
            _opened[self.digest] = engine
        return _opened[self.digest]


class _Unopened(NamedTuple):
    """Unpickles as a back end with as many threads as its new process may use."""

    export: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxBackend, (self.export,)


def _without_torch(backend: Any) -> Any:
    if isinstance(backend, OnnxBackend):
        return backend
    from .following import FollowingBackend

    model = backend.model if backend.model.device.type == "cpu" else copy.deepcopy(backend.model).cpu()
    try:
        return FollowingBackend(model, "onnx-fp32").current()  # which gives what PyTorch gives
    except NotExportable as error:
        logger.warning("The workers need PyTorch for this model, since %s.", error.reason)
        return type(backend)(model, error.reason)
