"""Answers short requests that have arrived together as one batch."""

import asyncio
from collections import deque
from collections.abc import Callable

from .endpoints import Endpoint, Job
from .errors import Refusal, full_queue

MAX_WAITING = 1024
BATCH_REQUESTS, BATCH_CHARACTERS = 64, 8_000


class Batcher:
    """Runs a batch between two rounds of the event loop, with whatever the last round has read from the sockets.

    No request waits for company, and none crosses to another thread: what arrives during a batch makes the next one.
    """

    def __init__(self, count: Callable[[int], None]) -> None:
        self.count = count  # is told the size of each batch
        self.waiting: deque[tuple[Endpoint, Job, asyncio.Future[bytes | Refusal]]] = deque()

    def submit(self, endpoint: Endpoint, job: Job) -> asyncio.Future[bytes | Refusal]:
        if len(self.waiting) >= MAX_WAITING:
            raise full_queue()
        loop = asyncio.get_running_loop()
        if not self.waiting:
            loop.call_soon(self._run)
        self.waiting.append((endpoint, job, answer := loop.create_future()))
        return answer

    def _run(self) -> None:
        batches: dict[Endpoint, dict[asyncio.Future[bytes | Refusal], Job]] = {}
        requests = characters = 0
        while self.waiting and requests < BATCH_REQUESTS and characters < BATCH_CHARACTERS:
            endpoint, job, future = self.waiting.popleft()
            batches.setdefault(endpoint, {})[future] = job
            requests, characters = requests + 1, characters + job.characters
        for endpoint, jobs in batches.items():
            self.count(len(jobs))
            for future, answer in zip(jobs, endpoint.answer(list(jobs.values())), strict=True):
                if not future.cancelled():
                    future.set_result(answer)
        if self.waiting:
            asyncio.get_running_loop().call_soon(self._run)
