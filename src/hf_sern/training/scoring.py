"""Scores a model on encoded documents, shared out over all processes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from accelerate import PartialState
from accelerate.utils import gather_object

from ..corpora.documents import Document
from ..corpora.schema import MAIN, Heads
from ..evaluation.metrics import LOWER_IS_BETTER, Scores, by_head, score_heads
from ..models.engine_batching import batches
from ..models.engine_heads import NUMBER, ONE_LABEL, SEVERAL_LABELS, Head
from ..models.modeling_heads import NamedHeads
from ..models.tokenization_collate import collate
from .examples import Split

TEXTS_IN_BATCH = 2048
TEMPERATURES = np.geomspace(0.2, 10, 400)
THRESHOLDS = np.arange(0.02, 0.9, 0.01).round(2)

FEATURES = "text"  # among the logits: what the heads read. No head can have this name

Logits = dict[str, np.ndarray]  # by head, with a row for each turn or narrative


def document_logits(
    model: Any, split: Split, chosen: Iterable[int], features: bool = False
) -> list[tuple[int, Logits]]:
    """Each chosen index, with the logits of that document."""
    model.eval()
    found: list[tuple[int, Logits]] = []
    heads = next(module for module in model.modules() if isinstance(module, NamedHeads))
    read: list[torch.Tensor] = []
    for indices in batches(chosen, lambda index: len(split.examples[index]["text_lengths"]), TEXTS_IN_BATCH, 1024):
        batch = collate([split.examples[index] for index in indices])
        read.clear()
        with torch.no_grad(), heads.register_forward_pre_hook(lambda _, inputs: read.append(inputs[0])):
            output = model(**{name: tensor.to(model.device) for name, tensor in batch.items()})
        wanted = {MAIN: output.logits, **(output.head_logits or {})} | (
            {FEATURES: torch.cat(read, 1)} if features else {}
        )
        padded = {
            name: logits.float().cpu().numpy().reshape(len(indices), -1, logits.shape[-1])
            for name, logits in wanted.items()
        }
        for row, index in enumerate(indices):
            found.append((index, {name: each[row, : len(split.documents[index].ids)] for name, each in padded.items()}))
    return found


def joined(parts: Sequence[Logits]) -> Logits:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def predict_logits(model: Any, split: Split, features: bool = False) -> Logits:
    """Whole documents are gathered, so that each counts once."""
    with PartialState().split_between_processes(list(range(len(split.documents)))) as share:
        by_document = dict(gather_object(document_logits(model, split, share, features)))
    logits = joined([by_document[index] for index in range(len(split.documents))])
    if not all(np.isfinite(each).all() for each in logits.values()):
        raise ValueError("Training has diverged: the model's scores are no numbers. Lower the learning rates.")
    return logits


def score_logits(logits: Logits, documents: Sequence[Document], heads: Heads) -> Scores:
    """`loss` is the sum of the heads' losses."""
    answers = {name: head.named_values(logits[name]) for name, head in heads.items()}
    losses = [head_loss(head, logits[name], target_rows(documents, name, head)) for name, head in heads.items()]
    return {"loss": sum(losses), **score_heads(heads, answers, documents)}


def selection_score(scores: Scores, select_by: str) -> float:
    """Higher is better. `select_by` is `HEAD.METRIC`, or a metric, which is averaged over the heads that have it."""
    head, _, metric = select_by.rpartition(".")
    heads = by_head(scores)
    values = [
        each[metric] for name, each in heads.items() if head in ("", name) and isinstance(each.get(metric), float)
    ]
    if select_by != "loss" and not values:
        known = dict.fromkeys(key for each in heads.values() for key, value in each.items() if isinstance(value, float))
        raise ValueError(
            f"select_by is {select_by!r}; for this data it must be last or one of {', '.join({'loss': 0} | known)}."
        )
    return (scores["loss"] if select_by == "loss" else float(np.mean(values))) * (
        -1 if metric in LOWER_IS_BETTER else 1
    )


def target_rows(documents: Sequence[Document], name: str, head: Head) -> np.ndarray:
    return np.concatenate([document.target_matrix(name, head) for document in documents])


def head_loss(head: Head, logits: np.ndarray, targets: np.ndarray) -> float:
    """As the model's own: cross-entropy, or the squared error of a standardised number. 0 without any target."""
    given = ~np.isnan(targets).any(1)
    logits, targets = logits[given].astype(float), targets[given]
    if head.problem_type == ONE_LABEL:
        return float((targets * (np.logaddexp.reduce(logits, 1)[:, None] - logits)).sum() / (targets.sum() or 1))
    if head.problem_type == NUMBER:
        return float((((logits - targets) / head.deviation) ** 2).sum() / (targets.size or 1))
    return float((np.logaddexp(0, logits) - targets * logits).sum() / (targets.size or 1))


def best_temperature(head: Head, logits: np.ndarray, targets: np.ndarray) -> float:
    """What to divide the logits by, so that the scores are as sure as they are right."""
    return float(min(TEMPERATURES, key=lambda each: (head_loss(head, logits / each, targets), abs(each - 1))))


def with_thresholds(heads: Heads, logits: Mapping[str, np.ndarray], documents: Sequence[Document]) -> Heads:
    """Each head of several labels gets the thresholds that suit these documents, if they have targets for it."""
    chosen = dict(heads)
    for name, head in heads.items():
        if head.problem_type == SEVERAL_LABELS:
            targets = target_rows(documents, name, head)
            if (given := ~np.isnan(targets).any(1)).any():
                thresholds = _thresholds(head.predictions(logits[name][given]), targets[given] >= 0.5)
                chosen[name] = replace(head, thresholds=thresholds)
    return chosen


def _thresholds(probabilities: np.ndarray, true: np.ndarray) -> list[float]:
    """Those with the best F1. A label's few examples say little, so it also heeds near thresholds and other labels."""
    passed = (probabilities >= threshold for threshold in THRESHOLDS)
    f1 = np.array([2 * (each & true).sum(0) / np.maximum(each.sum(0) + true.sum(0), 1) for each in passed])
    nearness = np.exp(-(((THRESHOLDS[:, None] - THRESHOLDS) / 0.06) ** 2))
    f1 = nearness @ f1 / nearness.sum(1, keepdims=True)
    trust = true.sum(0) / (true.sum(0) + 20)
    merit = trust * f1 + (1 - trust) * f1.mean(1, keepdims=True) - 1e-3 * np.abs(THRESHOLDS[:, None] - 0.5)
    return THRESHOLDS[merit.argmax(0)].tolist()
