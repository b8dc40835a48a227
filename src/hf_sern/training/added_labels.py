"""Adding labels to those of the starting model, from a table that marks only the new ones."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from transformers import AutoConfig

from ..corpora.documents import Document, all_targets
from ..corpora.schema import MAIN, Heads
from ..models.engine_heads import ONE_LABEL, Head
from .origins import start_location
from .recipe import Recipe

logger = logging.getLogger(__name__)


def with_added_labels(recipe: Recipe, heads: Heads, documents: Sequence[Document]) -> tuple[Recipe, Heads]:
    """Settles `add_labels`: a table with a single label and empty rows can mean nothing else."""
    head, targets = heads[MAIN], all_targets(documents)
    is_single = head.problem_type == ONE_LABEL and head.size == 1
    old = _starting_head(recipe) if head.problem_type == ONE_LABEL and recipe.solve_heads else None
    is_new = old is not None and not set(map(str.lower, old.labels)) & set(head.labels)
    if not (recipe.add_labels or is_single):
        if is_new and 2 * targets.count(None) > len(targets):
            logger.warning(
                "Most rows have no label, and serve only as context: the model will give every text one of %s. If an "
                "empty cell means none of them, pass --add_labels.",
                ", ".join(head.labels),
            )
        return recipe, heads
    if old is None or not is_new or None not in targets:
        raise ValueError(
            f"The table's labels are {list(head.labels)}, and a model needs examples of at least two. Label rows that "
            "are something else too, for instance as 'other'. Or, to add new labels to those of sern-finetune's or "
            "han-finetune's starting model, use names that it lacks, and leave the label of all other rows empty."
        )
    logger.info("Adding %s to the starting model's labels. An empty cell says: not that.", ", ".join(head.labels))
    return replace(recipe, add_labels=True), {**heads, MAIN: replace(head, labels=[*old.labels, *head.labels])}


def _starting_head(recipe: Recipe) -> Head | None:
    config = recipe.init_from and AutoConfig.from_pretrained(start_location(recipe.task, recipe.init_from))
    head = getattr(config, "main_head", None)
    return head if head and head.problem_type == ONE_LABEL else None
