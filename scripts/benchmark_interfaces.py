"""Time every other interface, on a small input and a larger one, for docs/speed.md. Run nothing else meanwhile."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from experiments import seconds, table, write_tables
from transformers import pipeline

import hf_sern
from hf_sern.corpora import load_dialogs

BIN, ROOT = Path(sys.executable).parent, Path(__file__).parents[1]
START = """
import time
from transformers import pipeline
start = time.perf_counter()
import hf_sern
pipeline({task!r})("I got the job!")
print(time.perf_counter() - start)
"""
MILLION_TURNS = """
import resource, hf_sern
from transformers import pipeline
dialogs = ([f"Wow, {10 * chat + turn}!" for turn in range(10)] for chat in range(100_000))
for chat, _ in enumerate(pipeline("dialog-emotion")(dialogs), 1):
    if chat in (10_000, 100_000):
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def run(*command: Any) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", type=Path, required=True, help="holds iemocap_tsv, xed and real_world_worry")
    data_dir = parser.parse_args().data_dir
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HF_DATASETS_CACHE"] = folder  # so that a training run builds its corpus, as a first one does
        tables = {
            "interfaces": growth(data_dir, Path(folder)),
            "single figures": single_figures(data_dir, Path(folder)),
        }
    write_tables("speed.md", tables)


def growth(data_dir: Path, scratch: Path) -> str:
    emotions, sentiment = pipeline("dialog-emotion"), pipeline("narrative-sentiment")
    lines = [
        line.split("\t")[0] for line in (data_dir / "xed/en-annotated.tsv").read_text(encoding="utf-8").splitlines()
    ]
    essays = pd.read_csv(data_dir / "real_world_worry/wave1.csv")["text_long"].tolist()
    emotions(lines[:2]), sentiment(essays[-1])

    def turns(count: int) -> pd.DataFrame:
        rows = np.arange(count)
        labels = np.where(rows % 3, "calm", "upset")
        return pd.DataFrame({"dialog": rows // 10, "text": [lines[row % len(lines)] for row in rows], "label": labels})

    def file(count: int, name: str) -> Path:
        turns(count).to_csv(path := scratch / f"{name}-{count}-{os.getpid()}.csv", index=False)
        return path

    cli, train = (
        BIN / "hf-sern",
        ["train", "sern-finetune", "--epochs", 3, "--overwrite", "--output_dir", scratch / "run"],
    )
    jobs: dict[str, tuple[int, Callable[[int], float]]] = {
        "narratives of 120 words": (20, lambda n: seconds(sentiment, essays[:n])),
        "the same with `explain=True`": (20, lambda n: seconds(sentiment, essays[:n], explain=True)),
        "sentences of one narrative": (500, lambda n: seconds(sentiment, "\n\n".join(lines[:n]))),
        "turns of one dialog": (1000, lambda n: seconds(emotions, lines[:n])),
        "the same with `explain=True` ": (1000, lambda n: seconds(emotions, lines[:n], explain=True)),
        "turns in `hf_sern.report`": (500, lambda n: seconds(hf_sern.report, emotions(lines[:n], explain=True))),
        "rows in `annotate`": (10_000, lambda n: seconds(emotions.annotate, turns(n))),
        "rows in `load_dialogs`, uncached": (10_000, lambda n: seconds(load_dialogs, "table", file(n, "load"))),
        "rows in `hf-sern predict`": (10_000, lambda n: seconds(run, cli, "predict", file(n, "predict"))),
        "rows in `hf-sern train`, 3 epochs": (
            1000,
            lambda n: seconds(run, cli, *train, "--data_dir", file(n, "train")),
        ),
    }
    rows = [[name, *(f"{n:,} in {job(n):.2f} s" for n in (size, 10 * size))] for name, (size, job) in jobs.items()]
    return table(["", "Small", "Ten times as much"], rows)


def single_figures(data_dir: Path, scratch: Path) -> str:
    emotions = pipeline("dialog-emotion")
    chat, latency = emotions.conversation(), {}
    for turn in (10, 100_000):
        emotions.advance([(chat, ["No way!"] * (turn - chat.history.messages))])
        resumed = (emotions.conversation(chat.to_bytes()) for _ in range(500))
        latency[turn] = 1000 * np.median([seconds(each.add, "No way, really?") for each in resumed])
    paper = [ROOT / "train.py", "sern-iemocap-paper", "--data_dir", data_dir / "iemocap_tsv", "--skip_test"]
    training = [
        seconds(run, BIN / "accelerate", "launch", *paper, "--seed", seed, "--output_dir", scratch / f"paper-{seed}")
        for seed in range(3)
    ]
    rows = [
        ["`hf-sern --help`", f"{np.median([seconds(run, BIN / 'hf-sern', '--help') for _ in range(5)]):.2f} s"],
        *(
            [
                f"From transformers' import to the first `{task}` result",
                f"{np.median([float(run(sys.executable, '-c', START.format(task=task))) for _ in range(3)]):.2f} s",
            ]
            for task in ("dialog-emotion", "narrative-sentiment")
        ),
        ["`add` after 10 turns, and after 100,000", f"{latency[10]:.2f} ms, {latency[100_000]:.2f} ms"],
        ["A saved conversation of 100,000 turns", f"{len(chat.to_bytes()):,} bytes"],
        [
            "Peak memory after 100,000 turns from a generator, and after a million",
            ", ".join(f"{float(size):.0f} MB" for size in run(sys.executable, "-c", MILLION_TURNS).split()),
        ],
        [
            "`accelerate launch train.py sern-iemocap-paper`, start to exit, seeds 0 to 2",
            ", ".join(f"{each:.0f} s" for each in training),
        ],
    ]
    return table(["", "Measured"], rows)


if __name__ == "__main__":
    main()
