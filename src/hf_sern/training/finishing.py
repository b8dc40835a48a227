"""From trained weights to the files that users get."""

import json
import logging
import shutil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import yaml

from ..corpora.documents import Document
from ..corpora.schema import MAIN
from ..evaluation.metrics import SHOWN, Scores, by_head
from ..evaluation.seen import documents_digest
from ..hub.card import RECIPE
from ..models.engine_heads import NUMBER, ONE_LABEL
from .cards import write_card
from .examples import Split
from .origins import shareable
from .recipe import Recipe
from .scoring import Logits, best_temperature, predict_logits, score_logits, target_rows, with_thresholds
from .targets import heads_of, label_rarity, set_heads

logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    """How the finished model did on one split. `logits` has the main head's, a row for each turn or narrative."""

    documents: list[Document]
    logits: np.ndarray
    scores: Scores


@torch.no_grad()
def finalise_weights(
    model: Any, recipe: Recipe, logits: Logits, documents: list[Document], targets: np.ndarray | None
) -> Logits:
    """Make the weights and thresholds what users will load, before they are scored.

    Args:
        logits: For `documents`, from weights that did not learn from them.
        targets: What the main head was taught. Without them its scores stay as they are.

    Returns:
        The logits, changed as the weights were.
    """
    head, main = model.config.main_head, logits[MAIN]
    if targets is not None and head.problem_type != NUMBER:
        temperature = best_temperature(head, main, target_rows(documents, MAIN, head)) if recipe.calibrate else 1.0
        boost = recipe.rare_label_boost * label_rarity(targets) * (head.problem_type == ONE_LABEL)
        main = main / temperature + boost
        for name, weight in model.head_weights().items():
            weight /= temperature
            if name.endswith("bias"):
                weight += torch.from_numpy(boost).to(weight)
    if recipe.store_half:
        model.half().float()
    set_heads(model, with_thresholds(heads_of(model.config), logits | {MAIN: main}, documents))
    return logits | {MAIN: main}


def outcome(model: Any, split: Split) -> Outcome:
    logits = predict_logits(model, split)
    return Outcome(split.documents, logits[MAIN], score_logits(logits, split.documents, heads_of(model.config)))


def save_run(path: Path, recipe: Recipe, model: Any, tokenizer: Any, outcomes: dict[str, Outcome]) -> None:
    shutil.rmtree(path, ignore_errors=True)  # what a killed run left
    model.to("cpu", torch.float16 if recipe.store_half else torch.float32).save_pretrained(path)
    tokenizer.save_pretrained(path)
    (path / RECIPE).write_text(yaml.safe_dump(shareable(recipe.settings()), sort_keys=False), encoding="utf-8")
    heads = heads_of(model.config)
    for split, (documents, _, scores) in outcomes.items():
        results = {f"{split}_{key}": value for key, value in (scores | {"digest": documents_digest(documents)}).items()}
        (path / f"{split}_results.json").write_text(json.dumps(results, indent=1), encoding="utf-8")
        for name, each in by_head(scores).items():
            figures = ", ".join(f"{key} {each[key]:.3f}" for key in SHOWN[heads[name].problem_type])
            logger.info("%s: %s", split if name == MAIN else f"{split}, {name}", figures)
    write_card(path, model=model)
