"""Regenerate Tables 3 to 11 of the SERN paper on IEMOCAP, in docs/sern-paper.md. Run it again to resume."""

from pathlib import Path
from typing import Any

import numpy as np
from baselines import svm_predictions
from experiments import argument_parser, mean_and_spread, planned, predictions, run_all, scores, table, write_tables
from scipy import stats
from transformers import AutoConfig, pipeline

from hf_sern.corpora.documents import all_labels, load_documents
from hf_sern.training.recipe import Recipe

SERN = "sern-iemocap-paper"
# name: recipe, overrides, seeds
VARIANTS: dict[str, tuple[str, dict[str, int], int]] = {
    "SERN": (SERN, {}, 20),
    "BiLSTM": ("bilstm-iemocap", {}, 20),
    "BiLSTM_att": ("bilstm-att-iemocap", {}, 20),
    **{f"{classes} classes": (SERN, {"classes": classes}, 5) for classes in (4, 5)},
    **{f"window {window}": (SERN, {"window": window}, 5) for window in (5, 10, 20, 40)},
}
METRICS = {"accuracy": "Accuracy", "macro_precision": "Precision", "uar": "Recall", "paper_f1": "Paper's F1"}
PAPER = {
    "SVM": "0.313 / 0.484 / 0.235 / 0.316",
    "BiLSTM": "0.477 / 0.471 / 0.459 / 0.465",
    "BiLSTM_att": "0.516 / 0.516 / 0.501 / 0.509",
    "SERN": "0.522 / 0.544 / 0.517 / 0.530",
    "4 classes": "0.689 / 0.685 / 0.699 / 0.692",
    "5 classes": "0.583 / 0.589 / 0.569 / 0.579",
    "window 5": "0.557 / 0.563 / 0.552 / 0.558",
    "window 10": "0.570 / 0.570 / 0.591 / 0.581",
    "window 20": "0.584 / 0.583 / 0.580 / 0.582",
    "window 40": "0.581 / 0.595 / 0.565 / 0.579",
    "no window": "0.555 / 0.555 / 0.570 / 0.562",
}
# Each class's precision and recall in the paper's Tables 10, 9 and 4.
PAPER_CLASSES = {
    "4 classes": {"angry": (0.617, 0.682), "happy": (0.847, 0.762), "neutral": (0.720, 0.721), "sad": (0.667, 0.735)},
    "5 classes": {
        "angry": (0.649, 0.718),
        "excited": (0.767, 0.341),
        "happy": (0.317, 0.497),
        "neutral": (0.685, 0.724),
        "sad": (0.635, 0.751),
    },
    "SERN": {
        "angry": (0.444, 0.647),
        "excited": (0.681, 0.522),
        "frustrated": (0.544, 0.507),
        "happy": (0.462, 0.559),
        "neutral": (0.528, 0.513),
        "sad": (0.672, 0.669),
    },
}
QUARREL = [
    "You told them I would pay, didn't you?",
    "I said we might help out a little.",
    "You never ask me. You never once ask me!",
    "Because you always say no.",
    "I work sixty hours a week for that money.",
    "Oh, here we go again.",
    "Don't you dare walk away from me.",
    "I'm tired of having this fight.",
    "Then stop lying to me!",
    "Shut up. Just shut up.",
    "Fine.",
]
LOSS = [
    "Hey, you look tired. What happened?",
    "My brother died on Sunday.",
    "Oh no. I'm so sorry.",
    "I keep thinking that he is going to call.",
    "I know. It's hard.",
    "I just miss him so much.",
    "Is there anything I can do?",
    "I don't know. I don't think so.",
    "You can stay with us for a while.",
    "Yeah.",
    "Thank you.",
]

Runs = list[dict[str, Any]]


def main() -> None:
    arguments = argument_parser(__doc__, "IEMOCAP, as the raw release or the TSV edition").parse_args()
    recipes = {
        name: [planned(arguments.work_dir, recipe, arguments.data_dir, **overrides, seed=seed) for seed in range(seeds)]
        for name, (recipe, overrides, seeds) in VARIANTS.items()
    }
    run_all([recipe for group in recipes.values() for recipe in group], arguments.jobs)
    runs = {name: [score_run(recipe) for recipe in group] for name, group in recipes.items()}
    runs |= {"SVM": [svm_run(arguments.data_dir)], "no window": runs["SERN"]}
    models, windows = ["SVM", "BiLSTM", "BiLSTM_att", "SERN"], [name for name in PAPER if "window" in name]
    tables = {
        "table 3": metrics_table(runs, models),
        "t-tests": t_tests(runs, [("SERN", name) for name in models[:-1]] + [("BiLSTM_att", "BiLSTM")]),
        "scripted and improvised": parts_table(runs, models),
        "table 4": confusion_table(runs, "SERN"),
        "table 5": attention_table(recipes["window 10"][0], QUARREL),
        "table 6": attention_table(recipes["window 10"][0], LOSS),
        "table 7": metrics_table(runs, list(PAPER_CLASSES)),
        "table 8": precision_table(runs),
        "table 9": confusion_table(runs, "5 classes"),
        "table 10": confusion_table(runs, "4 classes"),
        "table 11": metrics_table(runs, windows),
        "window t-tests": t_tests(runs, [(name, "no window") for name in windows[:-1]]),
    }
    write_tables("sern-paper.md", tables)


def score_run(recipe: Recipe) -> dict[str, Any]:
    return score_parts(**predictions(recipe), labels=AutoConfig.from_pretrained(recipe.output_dir).labels)


def svm_run(data_dir: Path) -> dict[str, Any]:
    documents, heads = load_documents("dialog-emotion", "iemocap", data_dir, ["train", "validation", "test"])
    labels = list(heads["label"].labels)
    predicted = svm_predictions(documents["train"], documents["validation"], documents["test"], labels)
    names = np.array([document.name for document in documents["test"] for _ in document.ids])
    return score_parts(names, all_labels(documents["test"], labels), predicted, labels)


def score_parts(document: np.ndarray, true: np.ndarray, predicted: np.ndarray, labels: list[str]) -> dict[str, Any]:
    scripted = np.char.find(document, "script") >= 0
    parts = {"scripted": scripted, "improvised": ~scripted}
    return scores(predicted, true, labels) | {name: scores(predicted[rows], true[rows]) for name, rows in parts.items()}


def metrics_table(runs: dict[str, Runs], names: list[str]) -> str:
    rows = [
        [
            name,
            len(runs[name]),
            *(mean_and_spread([run[metric] for run in runs[name]]) for metric in [*METRICS, "weighted_f1"]),
            PAPER[name],
        ]
        for name in names
    ]
    return table(["", "Runs", *METRICS.values(), "Weighted F1", "Paper: accuracy / precision / recall / F1"], rows)


def t_tests(runs: dict[str, Runs], pairs: list[tuple[str, str]]) -> str:
    def compare(first: str, second: str, metric: str) -> str:
        ours, theirs = ([run[metric] for run in runs[name]] for name in (first, second))
        test = stats.ttest_ind(ours, theirs) if len(theirs) > 1 else stats.ttest_1samp(ours, theirs[0])
        return f"{np.mean(ours) - np.mean(theirs):+.3f} (p = {test.pvalue:.2g})"

    rows = [[f"{first} − {second}", *(compare(first, second, key) for key in METRICS)] for first, second in pairs]
    return table(["", *METRICS.values()], rows)


def parts_table(runs: dict[str, Runs], names: list[str]) -> str:
    columns = [(part, metric) for part in ("scripted", "improvised") for metric in ("accuracy", "weighted_f1")]
    rows = [
        [name, *(mean_and_spread([run[part][key] for run in runs[name]]) for part, key in columns)] for name in names
    ]
    return table(["", "Scripted: accuracy", "weighted F1", "Improvised: accuracy", "weighted F1"], rows)


def confusion_table(runs: dict[str, Runs], name: str) -> str:
    classes, paper = runs[name][0]["per_class"], PAPER_CLASSES[name]
    rows = [
        [label, *counts, f"{classes[label]['recall']:.3f}", f"{paper[label][1]:.3f}"]
        for label, counts in zip(classes, runs[name][0]["confusion_matrix"], strict=True)
    ]
    rows.append(["Precision", *(f"{figures['precision']:.3f}" for figures in classes.values()), "", ""])
    rows.append(["Paper's precision", *(f"{paper[label][0]:.3f}" for label in classes), "", ""])
    return table(["", *classes, "Recall", "Paper's recall"], rows)


def precision_table(runs: dict[str, Runs]) -> str:
    def cell(name: str, label: str) -> str:
        if label not in PAPER_CLASSES[name]:
            return ""
        precision = np.mean([run["per_class"][label]["precision"] for run in runs[name]])
        return f"{precision:.3f} ({PAPER_CLASSES[name][label][0]:.3f})"

    labels = list(PAPER_CLASSES["SERN"])
    return table(["", *labels], [[name, *(cell(name, label) for label in labels)] for name in PAPER_CLASSES])


def attention_table(recipe: Recipe, dialog: list[str]) -> str:
    emotions, rows = pipeline("dialog-emotion", model=recipe.output_dir), []
    for turn in emotions(dialog, explain=True):
        weights = [f"{seen['weight']:.2f}" for seen in turn["attention"]]
        alone = emotions(turn["text"])[0]["label"]
        rows.append([turn["text"], *[""] * (11 - len(weights)), *weights, turn["label"], alone])
    return table(["Turn t", *(f"t−{lag}" for lag in range(10, 0, -1)), "t", "Predicted", "Alone"], rows)


if __name__ == "__main__":
    main()
