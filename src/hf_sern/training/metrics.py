"""The metrics of one label, as an `evaluate` module that needs no network."""

import uuid
from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
import numpy as np

from ..evaluation.metrics import one_label_scores


class EmotionMetrics(evaluate.Metric):
    """`compute` takes label indices and the labels' names, and leaves out a negative reference.

    Args:
        kwargs: Those of `evaluate.Metric`.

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
        return one_label_scores(predicted, true, labels)
