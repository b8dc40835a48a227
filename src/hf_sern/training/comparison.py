"""A run's score beside those that it could have had without training."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..corpora.documents import Document, all_targets
from ..corpora.schema import MAIN
from ..evaluation.metrics import SHOWN, Scores, score_heads
from ..models.engine_heads import NUMBER, ONE_LABEL, Head


def starting_answers(head: Head, logits: np.ndarray, known: Sequence[int]) -> list[Any] | None:
    """What the model says before training, choosing among the outputs that the starting model has."""
    if not known:
        return None
    return head.named_values(np.where(np.isin(np.arange(head.size), known), logits, -np.inf))


def compared(head: Head, train: Sequence[Document], scored: Sequence[Document], start: list[Any] | None) -> Scores:
    """The main head's first metric on `scored`, for the `start` answers and for always giving the commonest one."""
    targets: list[Any] = [target for target in all_targets(train) if target is not None]
    if head.problem_type == NUMBER:
        commonest: Any = np.median(targets)
    elif head.problem_type == ONE_LABEL:
        commonest = Counter(targets).most_common(1)[0][0] if targets else head.labels[0]
    else:
        commonest = [label for label, _ in Counter(label for each in targets for label in each).most_common(1)]
    metric = next(iter(SHOWN[head.problem_type]))
    rivals = {"starting_point": start, "commonest": [commonest] * len(all_targets(scored))}
    return {"metric": metric} | {
        name: answers and score_heads({MAIN: head}, {MAIN: answers}, scored).get(metric)
        for name, answers in rivals.items()
    }


def comparison_line(head: Head, scores: Scores) -> str:
    rivals = scores["compared"]
    how = f"{scores['folds']}-fold cross-validation" if "folds" in scores else "validation"
    start = "knows none of these labels" if rivals["starting_point"] is None else f"has {rivals['starting_point']:.3f}"
    return (
        f"{SHOWN[head.problem_type][rivals['metric']]} in {how}: {scores[rivals['metric']]:.3f}. The starting point "
        f"{start}, and always giving the {'median' if head.problem_type == NUMBER else 'commonest label'} has "
        f"{rivals['commonest']:.3f}."
    )
