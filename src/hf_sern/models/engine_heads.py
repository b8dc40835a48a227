"""A head: one thing that a model says about a text, and how its logits become part of a result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from operator import ge, itemgetter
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

    >>> Head("multi_label_classification", ["angry", "confused"]).named_value([-2.0, 0.0])
    {'confused': 0.5}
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
        return np.array([self._predicted(row) for row in logits.tolist()]).reshape(logits.shape)

    def unsure(self, logits: list[float]) -> list[float]:
        """The same order, and no confidence: nearly equal scores, none of several labels, the middle of a scale."""
        if self.problem_type == NUMBER:
            middle = self.mean if self.bounds is None else sum(self.bounds) / 2
            return [middle + (logits[0] - middle) * UNSURE]
        return [logit * UNSURE - 20 * (self.problem_type == SEVERAL_LABELS) for logit in logits]

    def main_result(self, logits: list[float], top_k: int | None = None) -> Result:
        """What this gives a text as the main head."""
        predicted = self._predicted(logits)
        if self.problem_type == NUMBER:
            return {"value": predicted[0]}
        best, scores = logits.index(max(logits)), dict(zip(self.labels, predicted, strict=True))
        if top_k is not None:
            scores = dict(sorted(scores.items(), key=itemgetter(1), reverse=True)[:top_k])
        result = {"label": self.labels[best], "score": predicted[best], "scores": scores}
        return result if self.problem_type == ONE_LABEL else result | {"labels": list(self.named_value(logits))}

    def named_value(self, logits: list[float]) -> Any:
        """What this gives a text as a named head."""
        if self.problem_type == ONE_LABEL:
            return self.labels[logits.index(max(logits))]
        if self.problem_type == NUMBER:
            return self._predicted(logits)[0]
        chosen = compress(zip(self.labels, logits, strict=True), map(ge, logits, self._least_logits))
        return {label: _sigmoid(logit) for label, logit in sorted(chosen, key=itemgetter(1), reverse=True)}

    def named_values(self, logits: np.ndarray) -> list[Any]:
        return list(map(self.named_value, logits.tolist()))

    @cached_property
    def _least_logits(self) -> list[float]:
        with np.errstate(divide="ignore"):
            return (np.log(self.cutoffs) - np.log1p(-self.cutoffs)).tolist()

    def _predicted(self, logits: list[float]) -> list[float]:
        """In plain Python: for the one row of a live turn, NumPy's calls take several times as long."""
        if self.problem_type == NUMBER:
            return logits if self.bounds is None else [float(min(max(logits[0], self.bounds[0]), self.bounds[1]))]
        if self.problem_type == SEVERAL_LABELS:
            return list(map(_sigmoid, logits))
        highest = max(logits)
        odds = [math.exp(logit - highest) for logit in logits]
        total = sum(odds)
        return [each / total for each in odds]


def head_columns(heads: Mapping[str, Head], first: int = 0) -> dict[str, slice]:
    """Where each head's logits lie, when all stand side by side from column `first` on."""
    columns = {}
    for name, head in heads.items():
        columns[name] = slice(first, first + head.size)
        first += head.size
    return columns


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(min(-logit, 700)))
