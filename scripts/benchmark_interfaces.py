"""Time the start of the command and the other interfaces, for docs/speed.md. Run nothing else meanwhile."""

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
from experiments import conditions, seconds, table, write_tables
from transformers import pipeline

import hf_sern

COMMAND, CHAT = Path(sys.executable).with_name("hf-sern"), Path(__file__).parents[1] / "examples/chat.txt"
# A child's peak memory starts from its parent's, so a small parent does the measuring.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, peak / 1e6)
"""
IMPORT = "from transformers import pipeline"
STREAM = """
from hf_sern.runtime.loading import load_engine
for _ in load_engine()([f"{{10 * chat + turn}}!" for turn in range(10)] for chat in range({turns} // 10)):
    pass
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", type=Path, required=True, help="holds xed and real_world_worry")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--size", type=float, default=1, help="scales every input")
    arguments = parser.parse_args()
    write_tables("speed.md", {"start": starts(arguments.rounds)})
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HF_DATASETS_CACHE"] = folder  # so that a training run builds its corpus, as a first one does
        write_tables("speed.md", {"interfaces": growth(arguments.data_dir, Path(folder), arguments.size)})


def cost(*command: Any) -> list[float]:
    """Seconds from start to exit, and peak memory in MB."""
    output = subprocess.check_output([sys.executable, "-c", MEASURE, *map(str, command)], text=True)
    return list(map(float, output.split()))


def starts(rounds: int) -> str:
    first_result = f"import hf_sern; {IMPORT}; pipeline('dialog-emotion')('I got the job!')"
    commands: dict[str, list[Any]] = {
        f"`{IMPORT}`": [sys.executable, "-c", IMPORT],
        "the same, and the first result of `dialog-emotion`": [sys.executable, "-c", first_result],
        "`hf-sern predict examples/chat.txt`": [COMMAND, "predict", CHAT],
    }
    medians = np.median([[cost(*command) for command in commands.values()] for _ in range(rounds)], 0)
    rows = [
        [name, f"{took:.2f} s", f"{took / medians[0, 0]:.2f}", f"{peak:,.0f} MB"]
        for name, (took, peak) in zip(commands, medians, strict=True)
    ]
    return f"{table(['', 'Start to exit', 'Share of the first', 'Peak memory'], rows)}\n\n{conditions(rounds)}"


def growth(data_dir: Path, scratch: Path, scale: float) -> str:
    emotions, sentiment, mind = map(pipeline, ("dialog-emotion", "narrative-sentiment", "state-of-mind"))
    xed = (data_dir / "xed/en-annotated.tsv").read_text(encoding="utf-8")
    lines = [line.split("\t")[0] for line in xed.splitlines()]
    essays = pd.read_csv(data_dir / "real_world_worry/wave1.csv")["text_long"].tolist()
    emotions(lines[-2:]), sentiment(essays[-1]), mind({"narratives": essays[-1:]})

    def timed(function: Callable[..., Any], inputs: Any, **options: Any) -> str:
        return f"{seconds(function, inputs, **options):.2f} s"

    def one_more(turns: int) -> str:
        emotions.advance([(chat := emotions.conversation(), ["No way!"] * turns)])
        took = np.median([seconds(chat.add, "No way, really?") for _ in range(500)])
        return f"{1000 * took:.2f} ms, {len(chat.to_bytes()):,} bytes"

    def training(rows: int) -> str:
        turns = {"dialog": np.arange(rows) // 10, "text": lines[:rows], "label": (["calm", "upset"] * rows)[:rows]}
        pd.DataFrame(turns).to_csv(path := scratch / f"{rows}.csv", index=False)
        options = ["--epochs", 2, "--data_dir", path, "--output_dir", scratch / f"run-{rows}"]
        return "{:.0f} s, {:,.0f} MB".format(*cost(COMMAND, "train", "sern-finetune", *options))

    jobs: dict[str, tuple[int, Callable[[int], str]]] = {
        "Narratives of about 120 words": (100, lambda n: timed(sentiment, essays[:n])),
        "the same with `explain=True`": (100, lambda n: timed(sentiment, essays[:n], explain=True)),
        "the same as one person's `state-of-mind`": (100, lambda n: timed(mind, {"narratives": essays[:n]})),
        "Sentences of one narrative": (1000, lambda n: timed(sentiment, "\n\n".join(lines[:n]))),
        "Turns of one dialog": (1000, lambda n: timed(emotions, lines[:n])),
        "those turns with `explain=True`": (1000, lambda n: timed(emotions, lines[:n], explain=True)),
        "their `hf_sern.report`": (1000, lambda n: timed(hf_sern.report, emotions(lines[:n], explain=True))),
        "Turns of a live conversation: one more, and the saved size": (1000, one_more),
        "Turns from a generator, without PyTorch: peak memory": (
            10_000,
            lambda n: f"{cost(sys.executable, '-c', STREAM.format(turns=n))[1]:,.0f} MB",
        ),
        "Rows in `hf-sern train sern-finetune --epochs 2`, start to exit": (1000, training),
    }
    rows = []
    for name, (size, job) in jobs.items():
        small = round(size * scale)
        rows.append([name, *(f"{n:,}: {job(n)}" for n in (small, 10 * small))])
    return f"{table(['', 'Small', 'Ten times as much'], rows)}\n\n{conditions(1)}"


if __name__ == "__main__":
    main()
