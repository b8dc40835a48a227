"""Scores a model on encoded cases, shared out over all processes."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from ..models.engine_batching import batches
from ..models.tokenization_collate import collate
from .cases import Case, all_labels
from .metrics import EmotionMetrics

TEXTS_IN_BATCH = 2048


class Split(NamedTuple):
    cases: list[Case]
    examples: list[dict[str, np.ndarray]]


def case_logits(
    model: Any, cases: Sequence[Case], examples: Sequence[dict[str, np.ndarray]], chosen: Iterable[int]
) -> list[tuple[int, np.ndarray]]:
    """Each chosen index, with a row for each turn or narrative of that case."""
    model.eval()
    logits = []
    for indices in batches(chosen, lambda index: len(examples[index]["text_lengths"]), TEXTS_IN_BATCH, 1024):
        batch = collate([examples[index] for index in indices])
        with torch.no_grad():
            output = model(**{name: tensor.to(model.device) for name, tensor in batch.items()}).logits
        rows = output.float().cpu().numpy().reshape(len(indices), -1, model.config.num_labels)
        logits += [(index, row[: len(cases[index].ids)]) for index, row in zip(indices, rows, strict=True)]
    return logits


def predict_logits(model: Any, split: Split) -> np.ndarray:
    """A row for each turn or narrative, in order. Whole cases are gathered, so that each counts once."""
    with PartialState().split_between_processes(list(range(len(split.cases)))) as share:
        by_case = dict(gather_object(case_logits(model, *split, share)))
    logits = np.concatenate([by_case[index] for index in range(len(split.cases))])
    if not np.isfinite(logits).all():
        raise ValueError("Training has diverged: the model's scores are no numbers. Lower the learning rates.")
    return logits


def score_logits(logits: np.ndarray, cases: Sequence[Case], labels: Sequence[str]) -> dict[str, Any]:
    scores = EmotionMetrics().compute(predictions=logits.argmax(1), references=all_labels(cases), labels=labels)
    return {"loss": _loss(logits, _targets(cases, len(labels))), **scores}


def best_temperature(logits: np.ndarray, cases: Sequence[Case]) -> float:
    """What to divide the logits by, so that the scores are as sure as they are right."""
    targets = _targets(cases, logits.shape[1])
    return float(minimize_scalar(lambda t: _loss(logits / t, targets), bounds=(0.2, 10), method="bounded").x)


def _targets(cases: Sequence[Case], classes: int) -> np.ndarray:
    return np.concatenate([case.target_matrix(classes) for case in cases])


def _loss(logits: np.ndarray, targets: np.ndarray) -> float:
    return float(-(targets * log_softmax(logits, 1)).sum() / targets.sum())
