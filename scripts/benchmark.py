"""Time the dialog pipeline and its peers in turn, and write the tables of docs/speed.md. Run nothing else meanwhile."""

import argparse
import time
from collections.abc import Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import transformers
from benchmark_peers import MINILM, SETTLING_SECONDS, Dialogs, FusedInt8, Rereader, StockPipeline
from bundled.maia import read_maia
from experiments import conditions, machine, scores, seconds, table, write_tables
from transformers import pipeline

from hf_sern.corpora.documents import all_labels, load_documents

OURS, B, D = "The bundled model", "B: distilroberta, fused int8", "D: MiniLM-L6, fused int8"
LIVE_TURNS = 300
OTHER_BYTES = 15_000  # of each other text; a quarter of it is also read live


class Ours:
    def __init__(self, **options: Any) -> None:
        self.pipe = self.bulk = pipeline("dialog-emotion", device="cpu", **options)

    def live(self) -> Any:
        return self.pipe.conversation().add


class Speed(NamedTuple):
    """Each field has a value for each round."""

    live: np.ndarray  # turns a second
    p50: np.ndarray  # ms
    p99: np.ndarray
    bulk: np.ndarray

    def against(self, peer: Speed) -> tuple[float, float]:
        return float(np.median(self.live / peer.live)), float(np.median(self.bulk / peer.bulk))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", type=Path, required=True, help="holds meld and those that `other_texts` names")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=["meld", "other", "fidelity"], help="write one table; fidelity times nothing")
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    documents = load_documents("dialog-emotion", "meld", arguments.data_dir / "meld", ["test"])[0]
    meld, others = [document.pipeline_input() for document in documents["test"]], other_texts(arguments.data_dir)
    ours, exact = Ours(), Ours(backend="torch")
    if arguments.only in (None, "fidelity"):
        true = all_labels(documents["test"], ours.pipe.labels)
        write_tables("speed.md", {"fidelity": fidelity(ours, exact, meld, true, [*chain(*others.values())])})
    if arguments.only != "fidelity":
        peers = {B: FusedInt8(), D: FusedInt8(MINILM)}
        if arguments.only != "other":
            write_tables("speed.md", {"meld": on_meld(ours, exact, peers, meld, arguments.rounds)})
        if arguments.only != "meld":
            write_tables("speed.md", {"other text": on_other_texts(ours, peers, others, arguments.rounds)})


def on_meld(ours: Ours, exact: Ours, peers: Mapping[str, FusedInt8], dialogs: Dialogs, rounds: int) -> str:
    for peer in peers.values():
        peer.tune(dialogs)
    contenders = {  # the slow ones read a share of the dialogs
        OURS: (ours, dialogs),
        'the same with `backend="torch"`': (exact, dialogs[::10]),
        "A: distilroberta, stock pipeline": (StockPipeline(), dialogs[::28]),
        B: (peers[B], dialogs),
        "C: roberta-base, rereading": (Rereader(), dialogs[::94]),
        D: (peers[D], dialogs),
    }
    speeds, rows = race(contenders, LIVE_TURNS, rounds), []
    for name, speed in speeds.items():
        (live, p50, p99, bulk), (live_ratio, bulk_ratio) = np.median(speed, 1), speed.against(speeds[B])
        live_cells = [f"{live:,.0f}", f"{live_ratio:.2f}×", f"{p50:.2f}", f"{p99:.2f}"]
        rows.append([name, *live_cells, f"{bulk:,.0f}", f"{bulk_ratio:.2f}×"])
    header = ["", "Live, turns/s", "against B", "p50, ms", "p99, ms", "Bulk, turns/s", "against B"]
    live, bulk = speeds[OURS].live / speeds[B].live, speeds[OURS].bulk / speeds[B].bulk
    return (
        f"{table(header, rows)}\n\n{conditions(rounds)} Single rounds gave {live.min():.1f} to {live.max():.1f}× B "
        f"live, and {bulk.min():.1f} to {bulk.max():.1f}× in bulk."
    )


def on_other_texts(ours: Ours, peers: Mapping[str, FusedInt8], texts: Mapping[str, Dialogs], rounds: int) -> str:
    rows, ratios = [], []
    for name, dialogs in texts.items():
        for peer in peers.values():
            peer.tune(dialogs)
        turns = sum(map(len, dialogs))
        speeds = race({who: (system, dialogs) for who, system in {OURS: ours, **peers}.items()}, turns // 4, rounds)
        (live, *_, bulk), (b, d) = np.median(speeds[OURS], 1), (speeds[OURS].against(speeds[who]) for who in (B, D))
        ratios.append([*b, *d])
        rows.append([name, f"{turns:,}", f"{live:,.0f} / {bulk:,.0f}", _times(*b), _times(*d)])
    worst = np.min(ratios, 0)
    rows.append(["**The worst of these**", "", "", _times(*worst[:2]), _times(*worst[2:])])
    return f"{table(['', 'Turns', 'Live / bulk, turns/s', 'against B', 'against D'], rows)}\n\n{conditions(rounds)}"


def race(contenders: Mapping[str, tuple[Any, Dialogs]], live_turns: int, rounds: int) -> dict[str, Speed]:
    """In each round, each system reads its dialogs once."""
    found = np.array([[measure(*each, live_turns) for each in contenders.values()] for _ in range(rounds)])
    return {name: Speed(*found[:, column].T) for column, name in enumerate(contenders)}


def measure(system: Any, dialogs: Dialogs, live_turns: int) -> list[float]:
    def latencies() -> Any:
        for dialog in dialogs:
            add = system.live()
            yield from (seconds(add, turn) for turn in dialog)

    time.sleep(SETTLING_SECONDS)
    system.live()({"speaker": "Ana", "text": "Time to warm up."})
    live = np.array(list(islice(latencies(), live_turns)))
    time.sleep(SETTLING_SECONDS)
    bulk = sum(map(len, dialogs)) / seconds(system.bulk, dialogs)
    return [1 / live.mean(), *np.percentile(live * 1000, [50, 99]), bulk]


def other_texts(data_dir: Path) -> dict[str, Dialogs]:
    def in_dialogs(texts: list[str], size: int) -> list[list[str]]:
        return [texts[start : start + size] for start in range(0, len(texts), size)]

    def column(name: str) -> list[str]:
        return [line.split("\t")[0] for line in (data_dir / name).read_text(encoding="utf-8").splitlines()]

    chats = load_documents("dialog-emotion", "dailydialog", data_dir / "dailydialog", ["validation"])[0]["validation"]
    essays = pd.read_csv(data_dir / "real_world_worry/wave1.csv")["text_long"].tolist()
    support = read_maia(data_dir / "maia", "validation", english=False)
    chinese = pd.read_csv(data_dir / "brighter/train/chn.csv")["text"].tolist()
    texts = {
        "Short chats (DailyDialog)": [document.texts for document in chats],
        "Long turns (Real World Worry)": in_dialogs(essays, 8),
        "One long dialog (XED)": [column("xed/en-annotated.tsv")],
        "Dialogs of one turn (GoEmotions)": in_dialogs(column("goemotions/train.tsv"), 1),
        "German support chats (MAIA)": [[sentence.text for sentence in chat] for chat in support],
        "Chinese posts (BRIGHTER)": in_dialogs(chinese, 8),
    }
    return {name: _first_bytes(dialogs) for name, dialogs in texts.items()}


def _first_bytes(dialogs: list[list[str]]) -> Dialogs:
    kept: Dialogs = []
    size = 0
    for texts in dialogs:
        kept.append([])
        for index, text in enumerate(texts):
            kept[-1].append({"speaker": "AB"[index % 2], "text": text})
            if (size := size + len(text.encode())) >= OTHER_BYTES:
                return kept
    return kept


def fidelity(ours: Ours, exact: Ours, meld: Dialogs, true: np.ndarray, others: Dialogs) -> str:
    def probabilities(results: Any) -> np.ndarray:
        return np.array([list(turn["scores"].values()) for turn in chain(*results)])

    def moves(first: np.ndarray, second: np.ndarray) -> str:
        largest = np.abs(first - second).max(1)
        return f"{largest.mean():.4f} / {largest.max():.3f}"

    fast, fp32, other_fast, other_fp32 = (
        probabilities(system.bulk(dialogs)) for dialogs in (meld, others) for system in (ours, exact)
    )
    live = probabilities(list(map(ours.live(), dialog)) for dialog in meld)
    f1 = [f"{scores(each.argmax(1), true)['weighted_f1']:.4f}" for each in (fp32, fast)]
    rows = [
        ["Weighted F1 on MELD's test split: fp32 / fast path", " / ".join(f1)],
        ["Change of a turn's probabilities there, fast path against fp32: mean / largest", moves(fast, fp32)],
        [f"The same on the {len(other_fast):,} turns of the other texts below", moves(other_fast, other_fp32)],
        ["Largest change on MELD, live against bulk on the fast path", f"{np.abs(fast - live).max():.0e}"],
    ]
    return f"{table(['The bundled model', ''], rows)}\n\nMeasured on {machine()}."


def _times(live: float, bulk: float) -> str:
    return f"{live:.2f}× / {bulk:.2f}×"


if __name__ == "__main__":
    main()
