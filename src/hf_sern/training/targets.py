"""The heads that a run's data calls for, and what each is taught."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..corpora.documents import Document, all_targets
from ..corpora.schema import MAIN, Heads
from ..models.engine_heads import NUMBER, ONE_LABEL, Head
from .recipe import Recipe

logger = logging.getLogger(__name__)


def fitted_heads(heads: Heads, train: Sequence[Document], validation: Sequence[Document], recipe: Recipe) -> Heads:
    """Numbers get their scale from the train split. A table's labels are those that occur outside its test split."""
    fitted = {}
    for name, head in heads.items():
        if not (targets := [target for target in all_targets(train, name) if target is not None]):
            raise ValueError(f"The train split has no target for {_called(name)}.")
        if head.problem_type == NUMBER:
            head = replace(head, mean=float(np.mean(targets)), deviation=float(np.std(targets)) or 1.0)  # type: ignore[arg-type]
        elif recipe.corpus == "table":
            known = [*all_targets([*train, *validation], name), *(each.baseline for each in [*train, *validation])]
            occurring = {label for each in known for label in (each if isinstance(each, list) else [each])}
            if not (labels := [label for label in head.labels if label in occurring]):
                raise ValueError(f"The train split has no label for {_called(name)}.")
            head = replace(head, labels=labels)
        if head.problem_type == ONE_LABEL and head.size < 2 and name != MAIN:
            raise ValueError(f"The train split needs examples of at least two labels for {_called(name)}.")
        fitted[name] = head
    if recipe.class_weights and fitted[MAIN].problem_type != ONE_LABEL:
        raise ValueError(f"class_weights is for one label, and the data has {fitted[MAIN].problem_type}.")
    return fitted


def heads_of(config: Any) -> Heads:
    return {MAIN: config.main_head, **config.named_heads}


def head_layers(model: Any) -> dict[str, Any]:
    """The linear layer of each head; of the main one, that of the first position."""
    return {MAIN: model.get_submodule(next(iter(model.head_weights())).rpartition(".")[0]), **model.head_layers()}


def config_fields(heads: Heads) -> dict[str, Any]:
    """The inverse of `heads_of`."""

    def stored(head: Head) -> dict[str, Any]:
        given = {name: value for name, value in asdict(head).items() if value != getattr(Head, name)}
        lists = {name: list(value) for name, value in given.items() if isinstance(value, tuple)}
        return given | lists | {"problem_type": head.problem_type}

    main = heads[MAIN]
    labels = list(main.labels) or ["value"]
    return {
        "id2label": dict(enumerate(labels)),
        "label2id": {label: index for index, label in enumerate(labels)},
        "problem_type": main.problem_type,
        "head": {name: value for name, value in stored(main).items() if name not in ("problem_type", "labels")} or None,
        "heads": {name: stored(head) for name, head in heads.items() if name != MAIN} or None,
    }


def set_heads(model: Any, heads: Heads) -> None:
    """For a change that leaves the layers as they are, as one of thresholds does."""
    model.config.update(config_fields(heads))


def with_baseline_settings(recipe: Recipe, documents: Sequence[Document], heads: Heads) -> Recipe:
    """If some people have no baseline, the model must do without one. A solved head sees it directly."""
    if not documents[0].is_sequence or heads[MAIN].problem_type != ONE_LABEL:
        return recipe
    lacking = [each.name for each in documents if each.baseline is None]
    if recipe.solve_heads and len(lacking) < len(documents):
        needed = {} if lacking else {"baseline_dropout": 0.0}
        recipe = replace(recipe, model={"baseline_residual": True} | needed | recipe.model)
    if not lacking or recipe.model.get("baseline_dropout"):
        return recipe
    if "baseline_dropout" in recipe.model:
        raise ValueError(f"With baseline_dropout 0 each person needs a baseline, and {lacking[0]!r} has none.")
    logger.info("%d of %d people have no baseline, so the model will need none.", len(lacking), len(documents))
    return replace(recipe, model=recipe.model | {"baseline_dropout": 1.0 if len(lacking) == len(documents) else 0.2})


def training_targets(documents: Sequence[Document], heads: Heads, balanced: bool) -> dict[str, list[np.ndarray]]:
    """A matrix for each head and document. With `balanced`, each of the main head's labels weighs the same."""
    targets = {name: [each.target_matrix(name, head) for each in documents] for name, head in heads.items()}
    if heads[MAIN].problem_type == ONE_LABEL:
        totals = np.nansum(np.concatenate(targets[MAIN]), 0)
        if np.count_nonzero(totals) < 2:
            raise ValueError("The train split needs examples of at least two labels.")
        if balanced:
            weights = totals.sum() / np.count_nonzero(totals) / np.where(totals, totals, 1)
            targets[MAIN] = [matrix * weights for matrix in targets[MAIN]]
    return targets


def label_rarity(targets: np.ndarray) -> np.ndarray:
    """The log of how many times rarer each label is than the commonest; 0 for one that was never taught."""
    totals = np.nansum(targets, 0)
    return np.log(totals.max() / np.where(totals >= 1, totals, totals.max()))


def _called(name: str) -> str:
    return "the main head" if name == MAIN else f"the head {name!r}"
