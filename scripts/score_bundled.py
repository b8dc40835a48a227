"""Score dialog models through the public pipeline, on the corpora and cases that the bundled one is judged by."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from behaviour import dialog_outcomes, narrative_outcomes
from experiments import scores, table, write_tables
from transformers import pipeline

from hf_sern.corpora.emotion_mix import ekman_comments
from hf_sern.training.cases import all_labels, load_cases

LATE_TURN = 1000
CALIBRATION_BINS = 15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("others", nargs="*", help="models of other depths, to set beside the bundled one")
    parser.add_argument("--data_dir", type=Path, required=True, help="holds meld, goemotions and dailydialog")
    parser.add_argument("--skip_test", action="store_true", help="print validation figures, and leave the docs alone")
    arguments = parser.parse_args()
    pipes = [pipeline("dialog-emotion", model=model) for model in [None, *arguments.others]]
    columns = [figures(pipe, arguments.data_dir, "validation" if arguments.skip_test else "test") for pipe in pipes]
    names = [f"{pipe.model.config.encoder_config.num_hidden_layers} layers" for pipe in pipes]
    header = ["", f"Bundled: {names[0]}", *names[1:]]
    tables = {
        "dialog": side_by_side(header, columns),
        "dialog behaviour": side_by_side(header, [counted(dialog_outcomes(pipe)) for pipe in pipes]),
        "narrative behaviour": side_by_side(
            ["Diary entries", "Right"], [counted(narrative_outcomes(pipeline("narrative-sentiment")))]
        ),
    }
    if arguments.skip_test:
        print(*tables.values(), sep="\n\n")
    else:
        write_tables("bundled.md", tables)


def side_by_side(header: list[str], columns: list[dict[str, str]]) -> str:
    return table(header, [[name, *(column[name] for column in columns)] for name in columns[0]])


def counted(outcomes: dict[str, list[bool]]) -> dict[str, str]:
    return {group: f"{sum(each)} of {len(each)}" for group, each in outcomes.items()}


def figures(pipe: Any, data_dir: Path, split: str) -> dict[str, str]:
    def read(dialogs: list[Any]) -> np.ndarray:
        return np.array([list(turn["scores"].values()) for dialog in pipe(dialogs) for turn in dialog])

    def corpus(name: str) -> tuple[list[Any], np.ndarray]:
        cases, labels = load_cases("dialog-emotion", name, data_dir / name, [split])
        numbers = np.array([pipe.labels.index(label.replace("happiness", "joy")) for label in labels])
        return [case.pipeline_input(labels) for case in cases[split]], numbers[all_labels(cases[split])]

    def f1(kind: str, probabilities: np.ndarray, true: np.ndarray) -> float:
        return scores(probabilities.argmax(1), true)[f"{kind}_f1"]

    (meld, true), (daily, daily_true) = corpus("meld"), corpus("dailydialog")
    turns = [turn for dialog in meld for turn in dialog]
    whole, alone = read(meld), read([[turn] for turn in turns])
    late = read([(turns * 2)[-len(turns) - LATE_TURN :]])[LATE_TURN:]
    names = ["test.tsv" if split == "test" else "dev.tsv", "emotions.txt", "ekman_mapping.json"]
    comments = [line for _, line in ekman_comments(*(data_dir / "goemotions" / name for name in names)) if line.label]
    comments_true = np.array([pipe.labels.index(line.label) for line in comments])
    values = {
        "MELD, weighted F1": f1("weighted", whole, true),
        "the same, each turn alone": f1("weighted", alone, true),
        f"the same, all dialogs as one chat from turn {LATE_TURN:,} on": f1("weighted", late, true),
        "MELD, expected calibration error": calibration_error(whole, true),
        "GoEmotions, macro F1": f1("macro", read([[line.text] for line in comments]), comments_true),
        "DailyDialog, macro F1": f1("macro", read(daily), daily_true),
    }
    return {name: f"{value:.3f}" for name, value in values.items()}


def calibration_error(probabilities: np.ndarray, true: np.ndarray) -> float:
    confidence = probabilities.max(1)
    gaps = np.bincount((confidence * CALIBRATION_BINS).astype(int), confidence - (probabilities.argmax(1) == true))
    return float(np.abs(gaps).sum() / len(true))


if __name__ == "__main__":
    main()
