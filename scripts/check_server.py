"""Check every answer to many requests, with bad ones and a restart among them, and write a table of docs/serve.md."""

import argparse
import asyncio
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import orjson
import psutil
import uvloop
from benchmark_server import CLIENTS, Dialogs, meld_dialogs
from experiments import table, write_tables
from http_load import Connection, serving
from transformers import pipeline

TOLERANCE = 1e-3
MAX_GROWTH = 10  # MB in the life of one server, from its first tenth on
DEADLINE = 1800  # seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", type=Path, required=True, help="holds the folder meld")
    parser.add_argument("--model", help="default: the bundled one")
    parser.add_argument("--requests", type=int, default=100_000)
    arguments = parser.parse_args()
    dialogs = meld_dialogs(arguments.data_dir)
    with ExitStack() as server:
        trial = Trial(dialogs, pipeline("dialog-emotion", model=arguments.model)(dialogs), arguments, server)
        trial.start_server()
        uvloop.run(asyncio.wait_for(trial.run(), DEADLINE))
    for memory in trial.memory:
        print("MB in all processes after each tenth of a server's requests:", *(f"{each:.1f}" for each in memory))
    header = ["Answered", "Refused with 422", "Largest difference", "MB before the restart", "MB after it"]
    cells = [f"{trial.statuses[200]:,}", f"{trial.statuses[422]:,}", f"{trial.difference:.0e}"]
    cells += [f"{memory[0]:.0f} → {memory[-1]:.0f}" for memory in trial.memory]
    write_tables("serve.md", {"check": table(header, [cells])})
    if trial.difference > TOLERANCE or any(max(memory) - memory[0] > MAX_GROWTH for memory in trial.memory):
        raise SystemExit(f"Failed: a result differs by more than {TOLERANCE}, or memory grew by {MAX_GROWTH} MB.")


class Trial:
    def __init__(self, dialogs: Dialogs, wanted: list[Any], arguments: argparse.Namespace, server: ExitStack) -> None:
        self.cases, self.arguments, self.server = list(zip(dialogs, wanted, strict=True)), arguments, server
        self.statuses: Counter[int] = Counter()
        self.memory: list[list[float]] = []
        self.difference, self.port, self.midway = 0.0, 0, asyncio.Event()

    def start_server(self) -> None:
        self.is_up = False
        self.server.close()
        flags = ["--port", self.port, "--task", "dialog", "--model", self.arguments.model or "bundled"]
        self.memory.append([])
        self.port, self.pid = self.server.enter_context(serving("-m", "hf_sern_cli", "serve", *flags))
        self.is_up = True

    async def run(self) -> None:
        async def restart() -> None:
            await self.midway.wait()
            await asyncio.to_thread(self.start_server)

        await asyncio.gather(restart(), *(self.client(random.Random(seed)) for seed in range(CLIENTS)))

    async def client(self, chance: random.Random) -> None:
        connection = await Connection.open(self.port)

        async def ask(path: bytes, body: Any, wanted_status: int = 200) -> Any:
            nonlocal connection
            while True:  # until the deadline
                try:
                    if connection.transport.is_closing():
                        connection = await Connection.open(self.port)
                    status, answer = await connection.ask(path, body if isinstance(body, bytes) else orjson.dumps(body))
                    break
                except ConnectionError:
                    await asyncio.sleep(0.2)
            if status != wanted_status:
                raise SystemExit(f"Got {status} in place of {wanted_status}: {answer[:200]!r}")
            self.count(status)
            return orjson.loads(answer)

        while self.statuses.total() < self.arguments.requests:
            state, (dialog, wanted) = None, chance.choice(self.cases)
            if chance.random() < 0.1:
                copies = chance.choice([1, 1, 1, 10])
                answer = await ask(b"/v1/dialogs", {"dialogs": [dialog] * copies})
                self.compare(answer["results"], [wanted] * copies)
            for turn, result in zip(dialog, wanted, strict=True):
                if chance.random() < 0.1:
                    await ask(b"/v1/turns", chance.choice(list(spoilt(turn, state or "AAAA", chance))), 422)
                answer = await ask(b"/v1/turns", turn | {"state": state})
                state = answer.pop("state")
                self.compare(answer, result)

    def count(self, status: int) -> None:
        self.statuses[status] += 1
        done, requests = self.statuses.total(), self.arguments.requests
        if done % (requests // 20) == 0 and self.is_up:
            self.memory[-1].append(allocated_megabytes(psutil.Process(self.pid)))
        if done == requests // 2:
            self.midway.set()

    def compare(self, answer: Any, wanted: Any) -> None:
        if isinstance(wanted, dict) and answer.keys() == wanted.keys():
            for key in wanted:
                self.compare(answer[key], wanted[key])
        elif isinstance(wanted, list):
            for pair in zip(answer, wanted, strict=True):
                self.compare(*pair)
        elif isinstance(wanted, float):
            self.difference = max(self.difference, abs(answer - wanted))
        elif answer != wanted:
            raise SystemExit(f"Got {answer!r} in place of {wanted!r}.")


def spoilt(turn: dict[str, str], state: str, chance: random.Random) -> Iterator[Any]:
    at = chance.randrange(len(state) - 3)
    for damaged in (state[:at], state[:at] + "AB"[state[at] == "A"] + state[at + 1 :], state[:at] + "!" + state[at:]):
        yield turn | {"state": damaged}
    yield from ({"text": None}, turn | {str(at): 1}, orjson.dumps(turn)[:-1], chance.randbytes(at))


def allocated_megabytes(server: psutil.Process) -> float:
    """Without mapped files: the embedding table is one, and comes in page by page as new words are met."""
    usages = [each.memory_info() for each in [server, *server.children()]]
    return sum(usage.rss - getattr(usage, "shared", 0) for usage in usages) / 1e6


if __name__ == "__main__":
    main()
