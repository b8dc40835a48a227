"""Answers long requests in a process of lower priority. A thread would hold Python's lock against the live turns."""

import asyncio
import multiprocessing
import os
import pickle  # only between this process and its own child
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from .endpoints import endpoints_of
from .errors import Refusal, fault, logger

_engines: list[Any] = []  # in the child


class Worker:
    """Takes requests one by one. The child gets copies of the engines, so a checkpoint may change on disk meanwhile."""

    def __init__(self, engines: Sequence[Any]) -> None:
        self._engines = list(engines)
        self._pool: ProcessPoolExecutor | None = None

    def start(self) -> Future[None]:
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _become_worker)
        return self._pool.submit(_load, pickle.dumps(self._engines))

    def stop(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    async def run(self, function: Callable[..., bytes | Refusal], *arguments: Any) -> bytes | Refusal:
        """`function(engines, *arguments)`, in the child."""
        try:
            answer = self._submit(function, *arguments)
        except BrokenProcessPool:
            logger.warning("The process for long requests had ended. Starting another.")
            await asyncio.wrap_future(self.start())
            answer = self._submit(function, *arguments)
        try:
            return await asyncio.wrap_future(answer)
        except BrokenProcessPool:
            logger.error("The process for long requests ended in the middle of one.")
            return Refusal(503, "The process for long requests ended, perhaps for lack of memory. Send this one again.")

    def _submit(self, *call: Any) -> Future[bytes | Refusal]:
        if self._pool is None:
            raise RuntimeError("The worker starts with the app's lifespan, which has not run.")
        return self._pool.submit(_call, *call)


def answer_alone(engines: Sequence[Any], path: str, body: bytes) -> bytes | Refusal:
    endpoint = endpoints_of(engines)[path]
    return endpoint.answer([endpoint.read(body)])[0]


def _become_worker() -> None:
    # Ctrl-C and systemd signal every process of the server. This one ends when its parent says so, or has gone.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _load(engines: bytes) -> None:
    _engines[:] = pickle.loads(engines)


def _call(function: Callable[..., bytes | Refusal], *arguments: Any) -> bytes | Refusal:
    try:
        return function(_engines, *arguments)
    except Refusal as refusal:
        return refusal
    except Exception as error:
        return fault(error)
