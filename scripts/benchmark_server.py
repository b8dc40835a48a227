"""Time `hf-sern serve`, and peer B behind the same app, and write the tables of docs/serve.md. Run nothing else."""

import argparse
import asyncio
import random
import sys
from itertools import cycle
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import orjson
import uvloop
from http_load import Connection, metric, serving

import hf_sern
from hf_sern.server.app import App
from hf_sern.server.endpoints import Job, Turns
from hf_sern.server.running import listen, server_of, url_of

CLIENTS = 32
ROUNDS = 3
OURS, BATCHED, ALONE = "hf-sern serve", "B, in the same batches", "B, each turn alone"

Dialogs = list[list[dict[str, str]]]
Route = tuple[int, bytes]  # a port and a path


class Load(NamedTuple):
    rate: float
    p50: float
    p99: float
    cpu: float  # the server's, like the two above in milliseconds for a turn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", type=Path, required=True, help="holds the folder meld")
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--seconds", type=float, default=2.5, help="of one round; a fixed load lasts twice as long")
    arguments = parser.parse_args()
    dialogs, seconds = meld_dialogs(arguments.data_dir), arguments.seconds
    flags = ["--port", 0, "--task", "dialog", "--model", arguments.model]
    peer_command = [__file__, "peer", arguments.data_dir]
    with serving("-m", "hf_sern_cli", "serve", *flags) as (ours, _), serving(*peer_command) as (peer, _):
        routes = {OURS: (ours, b"/v1/turns"), BATCHED: (peer, b"/v1/turns"), ALONE: (peer, b"/v1/alone")}

        def run(name: str, duration: float, rate: float | None = None, beside: bytes | None = None) -> Load:
            return uvloop.run(measure(routes[name], dialogs, duration, rate, beside))

        for name in routes:
            run(name, seconds / 5)
        rounds = [{name: run(name, seconds) for name in routes} for _ in range(ROUNDS)]
        peaks = {name: Load(*np.median([each[name] for each in rounds], 0)) for name in routes}
        best_peer = max(peaks[BATCHED].rate, peaks[ALONE].rate)
        halves = {"half of B's peak": best_peer / 2, "half of our peak": peaks[OURS].rate / 2}
        latencies = [
            [f"{load}: {rate:,.0f} turns/s", *(_latency(run(name, 2 * seconds, rate), rate) for name in routes)]
            for load, rate in halves.items()
        ]
        rate, huge = best_peer / 2, dialogs * 10
        beside = run(OURS, 2 * seconds, rate, orjson.dumps({"dialogs": huge}))
        latencies.append(
            [f"{rate:,.0f} turns/s beside requests of {sum(map(len, huge)):,} turns", _latency(beside, rate), "", ""]
        )

    from experiments import machine, table, write_tables

    rows = [
        [name, f"{rate:,.0f}", f"{rate / best_peer:.2f}×", f"{p50:.1f}", f"{p99:.1f}", f"{cpu:.2f}"]
        for name, (rate, p50, p99, cpu) in peaks.items()
    ]
    header = [f"{CLIENTS} clients", "Turns/s", "against the faster B", "p50, ms", "p99, ms", "CPU a turn, ms"]
    peak = f"{table(header, rows)}\n\nMedians of {ROUNDS} rounds of {seconds:g} seconds, on {machine()}."
    latency = f"{table(['p50 / p99, ms', *routes], latencies)}\n\nOne run of {2 * seconds:g} seconds each."
    write_tables("serve.md", {"peak": peak, "latency": latency})


def meld_dialogs(data_dir: Path) -> Dialogs:
    dialogs = hf_sern.read(next((data_dir / "meld").glob("test*.csv")), time_column="")
    return [[{"speaker": turn["speaker"], "text": turn["text"]} for turn in dialog] for dialog in dialogs]


async def measure(route: Route, dialogs: Dialogs, seconds: float, rate: float | None, beside: bytes | None) -> Load:
    """Without a `rate`, each client sends its next turn as soon as it has an answer."""
    (port, path), latencies = route, list[float]()
    waiting = cycle([[orjson.dumps(turn)[:-1] for turn in dialog] for dialog in dialogs])

    async def chat(connection: Connection, chance: random.Random) -> None:
        due = start
        for dialog in waiting:
            ending = b"}"
            for turn in dialog:
                due = due + chance.expovariate(rate / CLIENTS) if rate else perf_counter()
                if max(due, perf_counter()) > start + seconds:
                    return
                since = due  # a turn that had to wait for the one before counts that time too
                if due > perf_counter():
                    await asyncio.sleep(due - perf_counter())
                    since = perf_counter()
                status, answer = await connection.ask(path, turn + ending)
                latencies.append(perf_counter() - since)
                if status != 200:
                    raise RuntimeError(f"{status}: {answer.decode()}")
                ending = answer[at:] if (at := answer.find(b',"state":')) > 0 else b"}"

    async def keep_busy(connection: Connection, body: bytes) -> None:
        while perf_counter() < start + seconds:
            if (status := (await connection.ask(b"/v1/dialogs", body))[0]) != 200:
                raise RuntimeError(f"The long request got {status}.")

    other, *connections = [await Connection.open(port) for _ in range(CLIENTS + 1)]
    cpu, start = await metric(port, "process_cpu_seconds_total"), perf_counter()
    busy = [asyncio.create_task(keep_busy(other, beside))] if beside else []
    await asyncio.gather(*(chat(connection, random.Random(seed)) for seed, connection in enumerate(connections)))
    elapsed, cpu = perf_counter() - start, await metric(port, "process_cpu_seconds_total") - cpu
    await asyncio.gather(*busy)
    for connection in (other, *connections):
        connection.transport.close()
    p50, p99 = np.percentile(latencies, [50, 99]) * 1000
    return Load(len(latencies) / elapsed, p50, p99, cpu / len(latencies) * 1000)


def _latency(load: Load, offered: float) -> str:
    return f"{load.p50:,.1f} / {load.p99:,.1f}" + (", falling behind" if load.rate < 0.9 * offered else "")


class PeerTurns(Turns):
    """Peer B reads no context, so it has no state to send or to check."""

    def answer_schema(self) -> dict[str, Any]:
        return {}

    def _job(self, body: Any, size: int) -> Job:
        return Job({"text": body.text}, len(body.text))

    def _results(self, contents: list[Any]) -> list[dict[str, Any]]:
        return self.engine(contents)


def serve_peer(data_dir: Path) -> None:
    import gc

    from benchmark_peers import FusedInt8

    peer = FusedInt8()
    peer.tune(meld_dialogs(data_dir))
    live = peer.live()
    endpoints = {
        "/v1/turns": PeerTurns(lambda turns: peer.bulk([turns])),
        "/v1/alone": PeerTurns(lambda turns: [live(turn)[0] for turn in turns]),
    }
    gc.freeze()
    with listen("127.0.0.1", 0) as listener:
        print(f"Serving at {url_of(listener)}", file=sys.stderr, flush=True)
        server_of(App([], endpoints=endpoints)).run([listener])


if __name__ == "__main__":
    serve_peer(Path(sys.argv[2])) if sys.argv[1:2] == ["peer"] else main()
