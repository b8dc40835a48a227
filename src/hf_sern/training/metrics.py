"""The metrics, as an `evaluate` module that needs no network."""

import uuid
from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
import numpy as np


class EmotionMetrics(evaluate.Metric):
    """
    >>> EmotionMetrics().compute(predictions=[0, 1, 1], references=[0, 1, 0], labels=["joy", "anger"])["uar"]
    0.75
    """

    def __init__(self, **kwargs: Any) -> None:
        # By default all instances on a machine share one cache file, and wait for its lock.
        super().__init__(**{"keep_in_memory": True, "experiment_id": uuid.uuid4().hex} | kwargs)

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Accuracy, macro precision, macro recall (UAR), four F1 scores and per-class figures.",
            citation="",
            inputs_description="Label indices. A negative reference is left out. `labels` names the classes.",
            features=datasets.Features({"predictions": datasets.Value("int64"), "references": datasets.Value("int64")}),
        )

    def _compute(self, predictions: list[int], references: list[int], labels: Sequence[str] = ()) -> dict[str, Any]:
        predicted, true = np.array(predictions, int), np.array(references, int)
        predicted, true = predicted[true >= 0], true[true >= 0]
        if not len(true):
            raise ValueError("There is no labelled example to score.")
        labels = list(labels) or [str(index) for index in range(max(predicted.max(), true.max()) + 1)]
        confusion = np.zeros((len(labels), len(labels)), int)
        np.add.at(confusion, (true, predicted), 1)
        return confusion_scores(confusion, labels)


def confusion_scores(confusion: np.ndarray, labels: Sequence[str]) -> dict[str, Any]:
    """Rows are true labels. Recall averages the classes that occur; precision and F1 also the predicted ones."""
    hits, support, claimed = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    precision, recall = hits / np.maximum(claimed, 1), hits / np.maximum(support, 1)
    f1 = 2 * hits / np.maximum(support + claimed, 1)
    in_play = support + claimed > 0
    macro_precision, uar = precision[in_play].mean(), recall[support > 0].mean()
    scores = {
        "accuracy": hits.sum() / support.sum(),
        "macro_precision": macro_precision,
        "uar": uar,
        "paper_f1": 2 * macro_precision * uar / (macro_precision + uar or 1),  # SERN's "F1"
        "weighted_f1": f1 @ support / support.sum(),
        "macro_f1": f1[in_play].mean(),
        "micro_f1": 2 * hits.sum() / (support + claimed).sum(),
    }
    if "neutral" in labels:  # DailyDialog's customary score
        emotional = np.array(labels) != "neutral"
        scores["micro_f1_without_neutral"] = 2 * hits[emotional].sum() / max((support + claimed)[emotional].sum(), 1)
    per_class = zip(labels, precision.tolist(), recall.tolist(), f1.tolist(), support.tolist(), strict=True)
    return {name: float(value) for name, value in scores.items()} | {
        "per_class": {
            label: dict(zip(("precision", "recall", "f1", "support"), figures, strict=True))
            for label, *figures in per_class
        },
        "confusion_matrix": confusion.tolist(),
    }
