"""Time `annotate`, `hf-sern predict` and the file readers, for docs/predict.md. Run nothing else meanwhile."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from experiments import conditions, machine, seconds, table, write_tables
from transformers import pipeline

import hf_sern

READ_ROWS = 20_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", type=Path, required=True, help="holds meld")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    turns = support_table(arguments.data_dir, arguments.rows)
    with tempfile.TemporaryDirectory() as folder:
        tables = {
            "doors": against_bulk(turns, Path(folder), arguments.rounds),
            "readers": readers(turns[:READ_ROWS], Path(folder)),
        }
    write_tables("predict.md", tables)


def support_table(data_dir: Path, rows: int) -> pd.DataFrame:
    """MELD's dialogs over and over, with a time for each turn."""
    meld = pd.read_csv(data_dir / "meld/train_sent_emo.csv")
    copy, row = np.divmod(np.arange(rows), len(meld))
    meld = meld.iloc[row].reset_index(drop=True)
    times = pd.date_range("2024-03-15", periods=rows, freq="min").astype(str)
    tickets = meld["Dialogue_ID"] + copy * (meld["Dialogue_ID"].max() + 1)
    return pd.DataFrame({"ticket_id": tickets, "time": times, "speaker": meld["Speaker"], "text": meld["Utterance"]})


def against_bulk(turns: pd.DataFrame, folder: Path, rounds: int) -> str:
    emotions = pipeline("dialog-emotion", device="cpu")
    dialogs = [rows.to_dict("records") for _, rows in turns.groupby("ticket_id")[["speaker", "text"]]]
    turns.to_csv(folder / "turns.csv", index=False)
    turns[:1].to_csv(folder / "one.csv", index=False)

    def predict(name: str) -> None:
        command = [str(Path(sys.executable).with_name("hf-sern")), "predict", name, "--output", "labelled.jsonl"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    emotions(dialogs[:10])
    predict("one.csv")
    jobs = {
        "the pipeline, given lists of turns": lambda: emotions(dialogs),
        "`annotate`, given a DataFrame": lambda: emotions.annotate(turns),
        "`hf-sern predict`, from CSV to JSON Lines, start to exit": lambda: predict("turns.csv"),
    }
    medians = np.median([[seconds(job) for job in jobs.values()] for _ in range(rounds)], 0)
    rows = [
        [name, f"{len(turns) / took:,.0f}", f"{medians[0] / took:.2f}"]
        for name, took in zip(jobs, medians, strict=True)
    ]
    header = [f"{len(turns):,} rows", "Rows a second", "Share of the pipeline's"]
    return f"{table(header, rows)}\n\n{conditions(rounds)}"


def readers(turns: pd.DataFrame, folder: Path) -> str:
    stamps = pd.to_datetime(turns["time"]).dt.strftime("%d/%m/%Y, %H:%M")
    chat = "\n".join(stamps + " - " + turns["speaker"] + ": " + turns["text"])
    writers = {
        "CSV": ("a.csv", lambda path: turns.to_csv(path, index=False)),
        "JSON Lines": ("a.jsonl", lambda path: turns.to_json(path, orient="records", lines=True)),
        "Parquet": ("a.parquet", turns.to_parquet),
        "Excel": ("a.xlsx", lambda path: turns.to_excel(path, index=False)),
        "WhatsApp": ("a.txt", lambda path: path.write_text(chat, encoding="utf-8")),
    }
    rates = []
    for name, write in writers.values():
        write(folder / name)
        rates.append(f"{len(turns) / min(seconds(hf_sern.read, folder / name) for _ in range(2)):,.0f}")
    header = [f"`hf_sern.read`, {len(turns):,} rows", *writers]
    return f"{table(header, [['Rows a second', *rates]])}\n\nThe faster of two runs, on {machine()}."


if __name__ == "__main__":
    main()
