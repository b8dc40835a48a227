"""The ONNX Runtime back end."""

import ctypes
import logging
import os
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Self
from weakref import WeakSet

import numpy as np
import onnxruntime

from ..models.engine_base import Arrays
from ..models.engine_batching import Budget, token_budget
from .exports import Export

logger = logging.getLogger(__name__)

# Up to this width, threads gain most by taking a group of texts each. They share a product only for a lone text.
NARROW = 512
LIVE_THREADS = 2
TOKENS_FOR_A_THREAD = 256
SHARED_WEIGHTS = "session.model_external_initializers_file_folder_path"

# Held while anything is exported or opened. A fork waits for it, or the child would inherit that work half done.
building = threading.RLock()
_backends: WeakSet[OnnxBackend] = WeakSet()


class Session:
    """`sizes` fixes axes by name, which lets ONNX Runtime work out all that depends on them alone beforehand."""

    def __init__(self, graph: bytes | Path, threads: int = 1, shared_weights: Path | None = None, **sizes: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # it keeps a plan for every shape that it meets
        options.log_severity_level = 3
        for axis, size in sizes.items():
            options.add_free_dimension_override_by_name(axis, size)
        if shared_weights:
            options.add_session_config_entry(SHARED_WEIGHTS, str(shared_weights))
        self.session = onnxruntime.InferenceSession(
            graph.read_bytes() if shared_weights and isinstance(graph, Path) else graph,
            options,
            ["CPUExecutionProvider"],
            enable_fallback=False,
            disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is slower than its two parts
        )
        self.inputs = [value.name for value in self.session.get_inputs()]
        self.outputs = [value.name for value in self.session.get_outputs()]

    def __call__(self, *inputs: np.ndarray) -> Arrays:
        return self.session.run(self.outputs, dict(zip(self.inputs, inputs, strict=True)))


class OnnxBackend:
    def __init__(self, export: Export, threads: int | None = None) -> None:
        self.export, self._wanted_threads, settings = export, threads, export.settings
        self.description = f"ONNX Runtime in {export.precision}"
        self._is_wide = settings["vector_size"] > NARROW
        # Padding changes the last bit of a sum, which rounding to int8 would magnify into a different answer.
        unpadded = Budget(1024 if self._is_wide else TOKENS_FOR_A_THREAD)
        self.token_budget = unpadded if settings["is_pretrained"] else token_budget(False, True)
        self._initial_hidden = np.array(settings.get("initial_hidden", []), np.float32)
        self._sessions: dict[str, Session] = {}
        self._pool: ThreadPoolExecutor | None = None
        self._open()

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxBackend, (self.export, self._wanted_threads)

    def _open(self) -> dict[str, Session]:
        with building:
            if not self._sessions:
                graphs, threads = self.export.graphs, self._wanted_threads or usable_threads()
                opened = partial(Session, shared_weights=self.export.shared_weights)
                self._pool = ThreadPoolExecutor(threads) if threads > 1 and not self._is_wide else None
                sessions = {
                    part: opened(graph, threads if self._is_wide and part == "text_encoder" else 1)
                    for part, graph in graphs.items()
                }
                if self._pool and self.export.settings["is_pretrained"]:
                    sessions["one text"] = opened(graphs["text_encoder"], LIVE_THREADS, pieces=1)
                self._sessions = sessions
                _backends.add(self)
            return self._sessions

    def run(self, part: str, *inputs: np.ndarray) -> Arrays:
        sessions = self._sessions or self._open()
        if part == "text_encoder" and len(inputs[0]) == 1:
            return sessions.get("one text", sessions[part])(*inputs)
        return sessions[part](*inputs)

    def run_groups(self, part: str, groups: Sequence[tuple[np.ndarray, np.ndarray, int]]) -> Iterable[Arrays]:
        session = (self._sessions or self._open())[part]
        each = self._pool.map if self._pool and len(groups) > 1 else map
        return each(lambda group: session(*group[:2]), groups)

    def initial_hidden(self) -> np.ndarray:
        return self._initial_hidden

    def fingerprint(self) -> bytes:
        return bytes.fromhex(self.export.settings["fingerprint"])

    def current(self) -> Self:
        return self


def report_fallback(backend: OnnxBackend) -> None:
    level = logging.WARNING if backend.export.settings["fallback"] else logging.DEBUG
    logger.log(level, "This model runs on %s.", backend.description)


def usable_threads() -> int:
    """As PyTorch would choose."""
    cores = os.process_cpu_count() or 1
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return int(wanted) if wanted.isdigit() and int(wanted) else cores


def _start_anew_in_a_fork() -> None:
    """A child inherits sessions without their threads. Using one would wait for ever, and so would freeing it."""
    for backend in _backends:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(backend._sessions))
        backend._sessions, backend._pool, backend._wanted_threads = {}, None, 1
    building._at_fork_reinit()  # type: ignore[attr-defined]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=building.acquire, after_in_parent=building.release, after_in_child=_start_anew_in_a_fork)
