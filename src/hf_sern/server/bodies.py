"""Receives requests' bodies, within limits for each and for all together."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.requests import Request

from .errors import Refusal, full_queue

MAX_BODY_BYTES = 32_000_000
MAX_HELD_BYTES = 8 * MAX_BODY_BYTES  # of long requests, from their first byte to their answer
MAX_LONG_REQUESTS = 256
PATIENCE = 60  # seconds for each part of a body


class LongRequests:
    """Counts what long requests hold, apart from the short ones, which they must not crowd out."""

    def __init__(self) -> None:
        self.held: dict[int, bytearray] = {}

    @contextmanager
    def place(self, body: bytearray) -> Iterator[None]:
        if len(self.held) >= MAX_LONG_REQUESTS:
            raise full_queue()
        self.held[id(body)] = body
        try:
            yield
        finally:
            del self.held[id(body)]

    async def receive_rest(self, request: Request, body: bytearray, has_more: bool) -> None:
        declared = int(request.headers.get("content-length", 0))
        while True:
            if max(declared, len(body)) > MAX_BODY_BYTES:
                raise Refusal(413, f"A request may have at most {MAX_BODY_BYTES:,} bytes.")
            if sum(map(len, self.held.values())) > MAX_HELD_BYTES:
                raise full_queue()
            if not has_more:
                return
            has_more = await receive(request, body, len(body))


async def receive(request: Request, body: bytearray, enough: int) -> bool:
    """Adds to `body` until it is whole or longer than `enough`. Returns whether more is to come."""
    while len(body) <= enough:
        try:
            async with asyncio.timeout(PATIENCE):
                message = await request.receive()
        except TimeoutError:
            raise Refusal(408, f"The body stopped for {PATIENCE} seconds.") from None
        if message["type"] == "http.disconnect":
            raise Refusal(400, "The connection closed before the body was whole.")
        body += message["body"]
        if not message.get("more_body"):
            return False
    return True
