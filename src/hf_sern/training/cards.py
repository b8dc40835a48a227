"""The model card of a finished run, made from the run's folder alone."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult

from ..corpora.schema import MAIN, Heads
from ..evaluation.metrics import SHOWN, Scores, by_head
from ..hub.card import CARD, RECIPE, as_text, card_text, table
from ..tasks import TASKS
from .origins import corpus_source, hub_start, saved_origins
from .targets import heads_of

HUB_METRICS = {"weighted_f1": "f1", "macro_f1": "f1", "micro_f1": "f1", "uar": "recall", "pearson": "pearsonr"}
LANGUAGES = {"table": None, "usoms": "de", "brighter_de": "de"}  # the other corpora are English
MAX_CONFUSED_LABELS = 12  # with more, a page has no room for the confusion matrix
FEW_EXAMPLES = 200

Results = Mapping[str, Scores]  # by split


def write_card(folder: str | Path, failures: Sequence[str] = (), model: Any = None) -> None:
    """Write README.md from the checkpoint, recipe.yaml and *_results.json.

    Args:
        folder: A run's folder.
        failures: More sentences for the card's limits.
        model: The folder's model, if it is loaded already.

    >>> _ = train(load_recipe("sern-meld-paper", corpus="table", data_dir="examples/labelled_chats.csv",
    ...                       output_dir="tiny", epochs=1, progress=False))
    >>> write_card("tiny", ["It misses sarcasm."])
    >>> "It misses sarcasm." in open("tiny/README.md", encoding="utf-8").read()
    True
    """
    folder = Path(folder)
    settings = yaml.safe_load((folder / RECIPE).read_bytes())
    task, source = TASKS[settings["task"]], corpus_source(settings)
    model = model or task.model_class.from_pretrained(folder)
    model.config.origins, heads = saved_origins(str(folder)), heads_of(model.config)
    results = {
        split: {key.removeprefix(f"{split}_"): value for key, value in json.loads(path.read_bytes()).items()}
        for split in ("validation", "test")
        if (path := folder / f"{split}_results.json").exists()
    }
    unit = "turns" if task.reads_dialogs else "narratives"
    card = card_text(
        model,
        title=f"{task.architecture} for {task.name}, trained on {source.title}",
        run=f"{_results_section(results, heads, unit, settings['seed'])}\n\n{_recipe_section(settings)}",
        limits=[*_measured_limits(*list(results.items())[-1]), *failures],
        language=settings.get("language") or LANGUAGES.get(settings["corpus"], "en"),
        base_model=hub_start(settings),
        eval_results=[
            EvalResult(
                task_type="text-classification",
                task_name=task.name,
                dataset_type=settings["corpus"],
                dataset_name=source.title,
                dataset_split=split,
                metric_type=HUB_METRICS.get(key, key),
                metric_name=title if name == MAIN else f"{title} ({name})",
                metric_value=round(scores[key], 4),
            )
            for split in results
            for name, scores in by_head(results[split]).items()
            for key, title in SHOWN[heads[name].problem_type].items()
        ],
    )
    (folder / CARD).write_text(card, encoding="utf-8")


def _results_section(results: Results, heads: Heads, unit: str, seed: int) -> str:
    notes = [f"One run, with seed {seed}."]
    if folds := results.get("validation", {}).get("folds"):
        notes.append(f"Validation is a cross-validation in {folds} folds, over all the data but the test split.")
    if "test" not in results:
        notes.append("The test split was not read, and validation figures flatter a model that was chosen by them.")
    parts = ["## Results", " ".join(notes)]
    for name, head in heads.items():
        if scored := {split: each[name] for split in results if name in (each := by_head(results[split]))}:
            titles = SHOWN[head.problem_type] | {"pearson_composite": "r within and between people"}
            parts += [f"### {as_text(name)}"] * (name != MAIN) + _head_section(scored, titles, unit)
    return "\n\n".join(parts)


def _head_section(results: Results, titles: Mapping[str, str], unit: str) -> list[str]:
    keys = [key for key in titles if all(key in scores for scores in results.values())]
    overall = [[name, f"{_support(each):,}", *(f"{each[key]:.3f}" for key in keys)] for name, each in results.items()]
    parts = [table(["split", unit, *map(titles.__getitem__, keys)], overall)]
    split, scores = list(results.items())[-1]
    if "per_class" in scores:
        per_class = [
            [as_text(label), *(f"{row[key]:.3f}" for key in ("precision", "recall", "f1")), f"{row['support']:,}"]
            for label, row in scores["per_class"].items()
        ]
        parts.append(table([f"label ({split})", "precision", "recall", "F1", unit], per_class))
    if confusion := scores.get("confusion_matrix"):
        parts.append(
            "UAR is the mean recall of the labels. Always giving the most common label has an accuracy of "
            f"{max(map(sum, confusion)) / _support(scores):.3f} on the {split} split."
        )
        if len(labels := list(map(as_text, scores["per_class"]))) <= MAX_CONFUSED_LABELS:
            rows = [[f"true {label}", *counts] for label, counts in zip(labels, confusion, strict=True)]
            parts.append(table(["given the label", *labels], rows))
    return parts


def _recipe_section(settings: Mapping[str, Any]) -> str:
    shown = yaml.safe_dump({name: value for name, value in settings.items() if value is not None}, sort_keys=False)
    return f"## Recipe\n\nThe data is listed under the terms of use. `{RECIPE}` has every field.\n\n```yaml\n{shown}```"


def _measured_limits(split: str, scores: Scores) -> list[str]:
    limits, per_class = [], scores.get("per_class", {})
    if weak := [label for label, row in per_class.items() if row["support"] and row["recall"] < 0.25]:
        limits.append(f"On the {split} split it finds under a quarter of: {', '.join(map(as_text, weak))}.")
    if (count := max(map(_support, by_head(scores).values()))) < FEW_EXAMPLES:
        limits.append(f"The figures rest on only {count} examples, so they are rough.")
    return limits


def _support(scores: Scores) -> int:
    return scores.get("support") or sum(map(sum, scores["confusion_matrix"]))
