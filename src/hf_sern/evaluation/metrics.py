"""How well answers match their targets, for one label, several labels and numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..corpora.documents import Document, all_targets
from ..corpora.schema import MAIN, Heads
from ..models.engine_heads import NUMBER, ONE_LABEL, SEVERAL_LABELS, Head

Scores = dict[str, Any]

# What logs and cards show of each kind of head, with the titles. The first one is the figure to go by.
SHOWN = {
    ONE_LABEL: {"macro_f1": "Macro F1", "accuracy": "Accuracy", "weighted_f1": "Weighted F1", "uar": "UAR"},
    SEVERAL_LABELS: {"macro_f1": "Macro F1", "micro_f1": "Micro F1", "accuracy": "Exact match"},
    NUMBER: {"mae": "MAE", "rmse": "RMSE", "pearson": "Pearson r"},
}
OTHER = "(other)"  # the truth of an empty cell in a table that adds labels: any label that the table lacks
LOWER_IS_BETTER = ("loss", "mae", "rmse")


def score_heads(heads: Heads, answers: Mapping[str, Sequence[Any]], documents: Sequence[Document]) -> Scores:
    """The main head's scores, and under `heads` those of each named one. A head without a target has none.

    Args:
        heads: The heads to score.
        answers: For each, a label, a collection of labels or a number for every entry of `documents`.
        documents: They hold the targets.
    """
    people = [document.person for document in documents for _ in document.ids]
    scores = {}
    for name, head in heads.items():
        entries = zip(answers[name], all_targets(documents, name), people, strict=True)
        if known := [entry for entry in entries if entry[1] is not None]:
            scores[name] = head_scores(head, *zip(*known, strict=True)) | {"support": len(known)}
    main = scores.pop(MAIN, {})
    return main | ({"heads": scores} if scores else {})


def with_other(documents: Sequence[Document]) -> list[Document]:
    """For a table that adds labels, in which an empty cell is no missing target."""
    return [
        each._replace(
            targets=each.targets | {MAIN: [OTHER if label is None else label for label in each.targets[MAIN]]}
        )
        for each in documents
    ]


def by_head(scores: Scores) -> dict[str, Scores]:
    """What `score_heads` gave, with the main head as one among the others."""
    main = {key: value for key, value in scores.items() if key != "heads"}
    return ({MAIN: main} if main.keys() & {"accuracy", "mae"} else {}) | scores.get("heads", {})


def head_scores(head: Head, answers: Sequence[Any], truth: Sequence[Any], people: Sequence[str | None] = ()) -> Scores:
    """A true label that the head lacks counts as missed.

    >>> head_scores(Head("regression"), [1.0, 2.0, 4.0], [1.0, 3.0, 5.0])["mae"]
    0.666...
    """
    if head.problem_type == NUMBER:
        return number_scores(np.array(answers, float), np.array(truth, float), people)
    if OTHER in truth:
        head = Head(labels=sorted(set(truth)))
        answers = [answer if answer in head.labels else OTHER for answer in answers]
    true_sets = truth if head.problem_type == SEVERAL_LABELS else [[label] for label in truth]
    labels = [*head.labels, *sorted({label for each in true_sets for label in each} - set(head.labels))]
    if head.problem_type == SEVERAL_LABELS:
        given, true = (np.array([[label in each for label in labels] for each in side]) for side in (answers, truth))
        return several_label_scores(given, true, labels)
    index = {label: number for number, label in enumerate(labels)}
    return one_label_scores([index[label] for label in answers], [index[label] for label in truth], labels)


def one_label_scores(predicted: Any, true: Any, labels: Sequence[str]) -> Scores:
    """From label indices. Recall averages the labels that occur; precision and F1 also the predicted ones."""
    confusion = np.zeros((len(labels), len(labels)), int)
    np.add.at(confusion, (true, predicted), 1)
    scores = _count_scores(confusion.diagonal(), confusion.sum(1), confusion.sum(0), labels)
    precision, uar = scores["macro_precision"], scores["uar"]
    return {
        "accuracy": scores["micro_f1"],
        "paper_f1": 2 * precision * uar / (precision + uar or 1),  # SERN's "F1"
        **scores,
        "confusion_matrix": confusion.tolist(),
    }


def several_label_scores(given: np.ndarray, true: np.ndarray, labels: Sequence[str]) -> Scores:
    """From booleans (entries, labels). Accuracy is the share of entries whose labels are all right."""
    scores = _count_scores((given & true).sum(0), true.sum(0), given.sum(0), labels)
    return {"accuracy": float((given == true).all(1).mean()), **scores}


def number_scores(given: np.ndarray, true: np.ndarray, people: Sequence[str | None] = ()) -> Scores:
    errors = given - true
    scores = {"mae": np.abs(errors).mean(), "rmse": np.sqrt((errors**2).mean()), "pearson": _pearson(given, true)}
    if 1 < len(set(people)) < len(people):
        scores |= person_correlations(given, true, people)
    return {name: float(value) for name, value in scores.items()}


def person_correlations(given: np.ndarray, true: np.ndarray, people: Sequence[Any]) -> dict[str, float]:
    """The score of SemEval-2026 Task 2: do the numbers follow each person's ups and downs, and tell people apart?"""
    rows_of: dict[Any, list[int]] = {}
    for row, person in enumerate(people):
        rows_of.setdefault(person, []).append(row)
    each = [_pearson(given[rows], true[rows]) for rows in rows_of.values() if np.ptp(true[rows])]
    within = float(np.mean(each or [0]))
    between = _pearson(*(np.array([side[rows].mean() for rows in rows_of.values()]) for side in (given, true)))
    composite = np.tanh(np.arctanh(np.clip([within, between], -1 + 1e-9, 1 - 1e-9)).mean())
    return {"pearson_within_person": within, "pearson_between_people": between, "pearson_composite": float(composite)}


def _pearson(given: np.ndarray, true: np.ndarray) -> float:
    """0 where one side does not vary."""
    return float(np.corrcoef(given, true)[0, 1]) if np.ptp(given) and np.ptp(true) else 0.0


def _count_scores(hits: np.ndarray, support: np.ndarray, claimed: np.ndarray, labels: Sequence[str]) -> Scores:
    def mean(values: np.ndarray, weights: np.ndarray) -> float:
        return float(values @ weights / max(weights.sum(), 1))

    both = support + claimed
    precision, recall, f1 = hits / np.maximum(claimed, 1), hits / np.maximum(support, 1), 2 * hits / np.maximum(both, 1)
    scores = {
        "macro_precision": mean(precision, both > 0),
        "uar": mean(recall, support > 0),
        "weighted_f1": mean(f1, support),
        "macro_f1": mean(f1, both > 0),
        "micro_f1": float(2 * hits.sum() / max(both.sum(), 1)),
    }
    if "neutral" in labels:  # DailyDialog's customary score
        scores["micro_f1_without_neutral"] = mean(f1, both * (np.array(labels) != "neutral"))
    per_class = zip(labels, precision.tolist(), recall.tolist(), f1.tolist(), support.tolist(), strict=True)
    names = "precision", "recall", "f1", "support"
    return scores | {"per_class": {label: dict(zip(names, figures, strict=True)) for label, *figures in per_class}}
