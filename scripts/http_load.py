"""A server in a process of its own, and an HTTP client light enough to share its cores."""

import asyncio
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvloop

_LENGTH = re.compile(rb"content-length: (\d+)")


@contextmanager
def serving(*arguments: object) -> Iterator[tuple[int, int]]:
    """The port and the id of a Python process that says where it serves. It ends by SIGTERM."""
    with subprocess.Popen([sys.executable, *map(str, arguments)], stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            for line in process.stderr or ():
                log += line
                if found := re.search(r"Serving at http://127.0.0.1:(\d+)", line):
                    break
            else:
                raise RuntimeError(f"The server did not start:\n{log}")
            uvloop.run(metric(int(found[1]), "process_cpu_seconds_total"))  # which waits until it is ready
            yield int(found[1]), process.pid
        finally:
            process.terminate()
            print(process.communicate(timeout=120)[1], end="", file=sys.stderr)


class Connection(asyncio.Protocol):
    """One request at a time, kept alive."""

    @classmethod
    async def open(cls, port: int) -> Connection:
        return (await asyncio.get_running_loop().create_connection(cls, "127.0.0.1", port))[1]

    def connection_made(self, transport: Any) -> None:
        self.transport, self.received = transport, b""
        self.answer: asyncio.Future[tuple[int, bytes]] | None = None

    def ask(self, path: bytes, body: bytes | None = None) -> asyncio.Future[tuple[int, bytes]]:
        """The status and the body of the answer."""
        if self.transport.is_closing():
            raise ConnectionError("The server has closed the connection.")
        method, body = (b"GET", b"") if body is None else (b"POST", body)
        self.transport.write(
            b"%s %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (method, path, len(body), body)
        )
        self.answer = asyncio.get_running_loop().create_future()
        return self.answer

    def data_received(self, data: bytes) -> None:
        self.received += data
        start = self.received.find(b"\r\n\r\n") + 4
        length = _LENGTH.search(self.received, 0, start)
        if self.answer and length and len(self.received) == start + int(length[1]):
            if not self.answer.cancelled():
                self.answer.set_result((int(self.received[9:12]), self.received[start:]))
            self.received = b""

    def connection_lost(self, error: Exception | None) -> None:
        if self.answer and not self.answer.done():
            self.answer.set_exception(ConnectionError("The server has closed the connection."))


async def metric(port: int, name: str) -> float:
    connection = await Connection.open(port)
    lines = (await connection.ask(b"/metrics"))[1].decode().splitlines()
    connection.transport.close()
    return next(float(line.split()[-1]) for line in lines if line.startswith(f"{name} "))
