"""A head: one thing that a model says about a text, and how its logits become part of a result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

ONE_LABEL, SEVERAL_LABELS, NUMBER = "single_label_classification", "multi_label_classification", "regression"
MAIN_KEYS = {
    ONE_LABEL: ("label", "score", "scores"),
    SEVERAL_LABELS: ("label", "score", "scores", "labels"),
    NUMBER: ("value",),
}
RESERVED_KEYS = {*MAIN_KEYS[SEVERAL_LABELS], "value", "speaker", "text", "warning", "attention", "sentences", "state"}
UNSURE = 0.01  # the share of its logits that is left to a text that the model cannot read

Result = dict[str, Any]


@dataclass(frozen=True)
class Head:
    """One output of a model: one label, several labels or a number.

    Args:
        problem_type: `single_label_classification`, `multi_label_classification` or `regression`.
        labels: The names of the labels. A number has none.
        thresholds: For several labels, the probability from which each one is reported. The default is 0.5.
        mean, deviation: Those of a number in the training data. The network learns it standardised.
        bounds: The lowest and the highest number to report.

    >>> Head("multi_label_classification", ["angry", "confused"]).named_values(np.array([[-2.0, 0.0]]))
    [{'confused': 0.5}]
    """

    problem_type: str = ONE_LABEL
    labels: Sequence[str] = ()
    thresholds: Sequence[float] | None = None
    mean: float = 0.0
    deviation: float = 1.0
    bounds: Sequence[float] | None = None

    def __post_init__(self) -> None:
        if self.problem_type not in MAIN_KEYS:
            raise ValueError(f"problem_type is {self.problem_type!r}; it must be one of {', '.join(MAIN_KEYS)}.")
        if self.problem_type != NUMBER and not self.labels:
            raise ValueError(f"A head for {self.problem_type} needs labels.")
        if self.problem_type == SEVERAL_LABELS and self.thresholds and len(self.thresholds) != len(self.labels):
            raise ValueError(f"A head has {len(self.labels)} labels and {len(self.thresholds)} thresholds.")
        if not 0 < self.deviation < math.inf:
            raise ValueError(f"A head's deviation is {self.deviation}; it must be a number above 0.")

    @property
    def size(self) -> int:
        return 1 if self.problem_type == NUMBER else len(self.labels)

    @cached_property
    def cutoffs(self) -> np.ndarray:
        return np.array(self.thresholds or [0.5] * self.size)

    def predictions(self, logits: np.ndarray) -> np.ndarray:
        """Probabilities (texts, labels), or numbers (texts, 1)."""
        if self.problem_type == NUMBER:
            return logits if self.bounds is None else np.minimum(np.maximum(logits, self.bounds[0]), self.bounds[1])
        if self.problem_type == SEVERAL_LABELS:
            return np.exp(-np.logaddexp(0, -logits))
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)

    def unsure(self, logits: np.ndarray) -> np.ndarray:
        """The same order, and no confidence: nearly equal scores, none of several labels, the middle of a scale."""
        if self.problem_type == NUMBER:
            middle = self.mean if self.bounds is None else sum(self.bounds) / 2
            return middle + (logits - middle) * UNSURE
        return logits * UNSURE - 20 * (self.problem_type == SEVERAL_LABELS)

    def main_results(self, logits: np.ndarray, top_k: int | None = None) -> list[Result]:
        """What this gives each text as the main head."""
        predictions, labels = self.predictions(logits), self.labels
        if self.problem_type == NUMBER:
            return [{"value": value} for (value,) in predictions.tolist()]
        results: list[Result] = [
            {"label": labels[best], "score": scores[best], "scores": dict(zip(labels, scores, strict=True))}
            for best, scores in zip(logits.argmax(1).tolist(), predictions.tolist(), strict=True)
        ]
        if self.problem_type == SEVERAL_LABELS:
            for result, chosen in zip(results, self._over_threshold(predictions), strict=True):
                result["labels"] = list(chosen)
        if top_k is not None:
            for result in results:
                result["scores"] = dict(_likeliest_first(result["scores"])[:top_k])
        return results

    def named_values(self, logits: np.ndarray) -> list[Any]:
        """What this gives each text as a named head."""
        if self.problem_type == ONE_LABEL:
            return [self.labels[best] for best in logits.argmax(1).tolist()]
        predictions = self.predictions(logits)
        return predictions[:, 0].tolist() if self.problem_type == NUMBER else self._over_threshold(predictions)

    def _over_threshold(self, probabilities: np.ndarray) -> list[dict[str, float]]:
        chosen: list[dict[str, float]] = [{} for _ in range(len(probabilities))]
        rows, columns = (probabilities >= self.cutoffs).nonzero()
        for row, column, score in zip(
            rows.tolist(), columns.tolist(), probabilities[rows, columns].tolist(), strict=True
        ):
            chosen[row][self.labels[column]] = score
        return [dict(_likeliest_first(scores)) if len(scores) > 1 else scores for scores in chosen]


def head_columns(heads: Mapping[str, Head], first: int = 0) -> dict[str, slice]:
    """Where each head's logits lie, when all stand side by side from column `first` on."""
    columns = {}
    for name, head in heads.items():
        columns[name] = slice(first, first + head.size)
        first += head.size
    return columns


def _likeliest_first(scores: dict[str, float]) -> list[tuple[str, float]]:
    return sorted(scores.items(), key=lambda item: -item[1])
