"""The model card of a finished run, made from the run's folder alone."""

import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from huggingface_hub import EvalResult
from matplotlib.figure import Figure

from ..hub.card import CARD, PICTURE, RECIPE, as_text, card_text, table
from ..tasks import TASKS
from .origins import corpus_source, hub_start, saved_origins

# Our key, the Hub's type of metric, and its name.
METRICS = [
    ("accuracy", "accuracy", "Accuracy"),
    ("weighted_f1", "f1", "Weighted F1"),
    ("macro_f1", "f1", "Macro F1"),
    ("uar", "recall", "UAR"),
]
LANGUAGES = {"table": None, "usoms": "de", "brighter_de": "de"}  # the other corpora are English
SPLIT_NOTES = {
    "sentiment_mix": "The test split holds only Real World Worry's narratives, labelled by their writers. Validation "
    "also has model-written diary entries, and narratives that were strung together from short texts.",
    "emotion_mix": "Validation and test are MELD's, whose annotators also saw and heard the actors.",
}
MAX_NUMBERED_LABELS = 20  # with more, the picture has no room for counts
FEW_EXAMPLES = 200

Scores = Mapping[str, Any]


def write_card(folder: str | Path, failures: Sequence[str] = ()) -> None:
    """Write README.md and the confusion matrix's picture, from the checkpoint, recipe.yaml and *_results.json."""
    folder = Path(folder)
    settings = yaml.safe_load((folder / RECIPE).read_bytes())
    task, source = settings["task"], corpus_source(settings)
    model = TASKS[task].model_class.from_pretrained(folder)
    model.config.origins = saved_origins(str(folder))
    results = {
        split: {key.removeprefix(f"{split}_"): value for key, value in json.loads(path.read_bytes()).items()}
        for split in ("validation", "test")
        if (path := folder / f"{split}_results.json").exists()
    }
    split, scores = list(results.items())[-1]
    draw_confusion(np.array(scores["confusion_matrix"]), list(scores["per_class"]), folder / PICTURE)
    card = card_text(
        model,
        title=f"{'SERN' if task == 'dialog-emotion' else 'HAN'} for {task}, trained on {source.title}",
        run=f"{_results_section(results, settings)}\n\n{_recipe_section(settings)}",
        limits=[*_measured_limits(split, scores), *failures],
        language=settings.get("language") or LANGUAGES.get(settings["corpus"], "en"),
        base_model=hub_start(settings),
        eval_results=[
            EvalResult(
                task_type="text-classification",
                task_name=task,
                dataset_type=settings["corpus"],
                dataset_name=source.title,
                dataset_split=name,
                metric_type=kind,
                metric_name=title,
                metric_value=round(results[name][key], 4),
            )
            for name in results
            for key, kind, title in METRICS
        ],
    )
    (folder / CARD).write_text(card, encoding="utf-8")


def draw_confusion(counts: np.ndarray, labels: Sequence[str], path: Path) -> None:
    """Each row is shaded by its own total, so that rare labels show too."""
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    side = 2.5 + 0.45 * min(len(labels), MAX_NUMBERED_LABELS)
    axes = Figure(figsize=(side, side)).subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(xlabel="predicted", ylabel="true")
    if len(labels) <= MAX_NUMBERED_LABELS:
        names = [label[:30] for label in labels]
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor", parse_math=False)
        axes.set_yticks(range(len(names)), names, parse_math=False)
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.6 else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=colour)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the table beside it has every label
        axes.figure.savefig(path, dpi=100, bbox_inches="tight")  # type: ignore[union-attr]


def _results_section(results: Mapping[str, Scores], settings: Mapping[str, Any]) -> str:
    split, scores = list(results.items())[-1]
    unit = "turns" if settings["task"] == "dialog-emotion" else "narratives"
    overall = [
        [name, f"{_supports(each).sum():,}", *(f"{each[key]:.3f}" for key, _, _ in METRICS)]
        for name, each in results.items()
    ]
    per_class = [
        [as_text(label), *(f"{row[key]:.3f}" for key in ("precision", "recall", "f1")), f"{row['support']:,}"]
        for label, row in scores["per_class"].items()
    ]
    majority = _supports(scores).max() / _supports(scores).sum()
    notes = [
        f"One run, with seed {settings['seed']}. UAR is the mean recall of the labels.",
        f"Always giving the most common label has an accuracy of {majority:.3f} on the {split} split.",
    ]
    if "test" not in results:
        notes.append("The test split was not read, and validation figures flatter a model that was chosen by them.")
    elif note := SPLIT_NOTES.get(settings["corpus"]):
        notes.append(note)
    parts = [
        "## Results",
        table(["split", unit, *(title for _, _, title in METRICS)], overall),
        " ".join(notes),
        table([f"label ({split})", "precision", "recall", "F1", unit], per_class),
        f"![Confusion matrix on the {split} split]({PICTURE})",
    ]
    return "\n\n".join(parts)


def _recipe_section(settings: Mapping[str, Any]) -> str:
    shown = yaml.safe_dump({name: value for name, value in settings.items() if value is not None}, sort_keys=False)
    return f"## Recipe\n\nThe data is listed under the terms of use. `{RECIPE}` has every field.\n\n```yaml\n{shown}```"


def _measured_limits(split: str, scores: Scores) -> list[str]:
    limits = []
    if weak := [label for label, row in scores["per_class"].items() if row["support"] and row["recall"] < 0.25]:
        limits.append(f"On the {split} split it finds under a quarter of: {', '.join(map(as_text, weak))}.")
    if (count := _supports(scores).sum()) < FEW_EXAMPLES:
        limits.append(f"The figures rest on only {count} examples, so they are rough.")
    return limits


def _supports(scores: Scores) -> np.ndarray:
    return np.array([row["support"] for row in scores["per_class"].values()])
