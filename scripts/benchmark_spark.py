"""Label shuffled rows on a Spark of two workers, compare with pandas, and write the table of docs/spark.md."""

import argparse
import os
import tempfile
from itertools import cycle
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from benchmark_server import Dialogs, meld_dialogs
from experiments import machine, seconds, table, write_tables
from local_spark import local_spark

from hf_sern.files.annotation import annotate
from hf_sern.models.engine_base import Engine
from hf_sern.runtime.loading import load_engine

WORKERS = 2
WARM_UP_ROWS = 4000
TOLERANCE = 1e-3
SHORT_TURN = 30  # characters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", type=Path, required=True, help="holds the folder meld")
    parser.add_argument("--model", help="default: the bundled one")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--one_copy", action="store_true", help="pandas labels each repeated dialog only once")
    arguments = parser.parse_args()
    dialogs = [[turn for turn in each if len(turn["text"]) <= SHORT_TURN] for each in meld_dialogs(arguments.data_dir)]
    frame = shuffled_rows(dialogs, arguments.rows)

    os.environ.update(OMP_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    engine = load_engine(arguments.model)
    engine.backend = engine.backend.current()
    bulk_rate = sum(map(len, dialogs)) / np.median([seconds(engine, dialogs) for _ in range(5)])

    with tempfile.TemporaryDirectory() as folder, local_spark(Path(folder)) as spark:
        rows, first_rows, labelled = (str(Path(folder, name)) for name in ("rows", "first", "labelled"))
        frame.to_parquet(rows)
        frame[:WARM_UP_ROWS].to_parquet(first_rows)

        def label(source: str) -> float:
            start = perf_counter()
            annotate(engine, spark.read.parquet(source)).write.parquet(labelled, mode="overwrite")
            return perf_counter() - start

        first_job, elapsed = label(first_rows), label(rows)
        answers = pq.read_table(labelled).sort_by("row")
    print(f"Spark took {elapsed:.1f} s, and bulk reads {bulk_rate:,.0f} turns/s. Now pandas.", flush=True)

    del os.environ["OMP_NUM_THREADS"]  # nothing more is timed
    wanted = by_pandas(load_engine(arguments.model), frame, len(dialogs) if arguments.one_copy else None)
    difference = largest_difference(answers, wanted)
    rate = len(frame) / elapsed / WORKERS
    header = ["Rows", "Seconds", "Rows/s a core", "Bulk, turns/s on one core", "Share", "Largest difference"]
    cells = [f"{len(frame):,}", f"{elapsed:.0f}", f"{rate:,.0f}", f"{bulk_rate:,.0f}", f"{rate / bulk_rate:.2f}"]
    note = (
        f"On {machine()}. A first job of {WARM_UP_ROWS:,} rows, which starts the workers, took {first_job:.0f} s more."
    )
    if arguments.one_copy:
        note += " Every row was compared with pandas' result for that turn in the first copy of its dialog."
    write_tables("spark.md", {"speed": table(header, [[*cells, f"{difference:.0e}"]]) + f"\n\n{note}"})


def shuffled_rows(dialogs: Dialogs, count: int) -> pd.DataFrame:
    turns = (
        {"dialog_id": f"chat-{number}", "turn": position, **turn}
        for number, dialog in enumerate(cycle(dialogs))
        for position, turn in enumerate(dialog)
    )
    frame = pd.DataFrame(next(turns) for _ in range(count)).sample(frac=1, random_state=0, ignore_index=True)
    return frame.assign(row=range(count))


def by_pandas(engine: Engine, frame: pd.DataFrame, period: int | None) -> pd.DataFrame:
    """With a `period`, after which the dialogs repeat, later copies take the results of the first."""
    if period is None:
        return annotate(engine, frame)
    number = frame["dialog_id"].str.removeprefix("chat-").astype(int)
    first = annotate(engine, frame[number < period]).set_index(["dialog_id", "turn"])
    places = pd.MultiIndex.from_arrays(["chat-" + (number % period).astype(str), frame["turn"]])
    return frame.join(first.loc[places, list(engine.result_keys)].reset_index(drop=True))


def largest_difference(answers: pa.Table, wanted: pd.DataFrame) -> float:
    """Of any number. Whatever else differs is an error."""
    ours, theirs = (each.flatten().to_pandas() for each in (answers, pa.Table.from_pandas(wanted, answers.schema)))
    numbers = ours.select_dtypes(float).columns
    pd.testing.assert_frame_equal(ours.drop(columns=numbers), theirs.drop(columns=numbers), check_exact=True)
    np.testing.assert_allclose(ours[numbers], theirs[numbers], rtol=0, atol=TOLERANCE)
    return (ours[numbers] - theirs[numbers]).abs().max(axis=None)


if __name__ == "__main__":
    main()
