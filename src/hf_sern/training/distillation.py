"""Learning from a teacher's scores, which also label the training text that people did not."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import cached_assets_path
from safetensors.numpy import load_file, save_file
from scipy.special import softmax

from ..tasks import TASKS
from .cases import Case, encode_cases
from .hardware import mixed_precision
from .origins import start_location
from .recipe import Recipe
from .scoring import case_logits

logger = logging.getLogger(__name__)


def taught_cases(cases: Sequence[Case], labels: Sequence[str], recipe: Recipe, device: Any) -> list[Case]:
    """The cases, with targets that blend their labels with the teacher's scores."""
    scores = softmax(_teacher_logits(cases, labels, recipe, device), 1)
    taught = []
    for case, rows in zip(cases, np.split(scores, np.cumsum([len(case.ids) for case in cases])), strict=False):
        given = case.target_matrix(len(labels))
        share = np.where(given.any(1, keepdims=True), recipe.teacher_weight, 1)
        taught.append(case._replace(targets=((1 - share) * given + share * rows).tolist()))
    return taught


def _teacher_logits(cases: Sequence[Case], labels: Sequence[str], recipe: Recipe, device: Any) -> np.ndarray:
    """They are kept on disk, for other seeds and students."""
    task, source = TASKS[recipe.task], start_location(recipe.task, str(recipe.teacher))
    teacher = task.model_class.from_pretrained(source)
    if teacher.config.labels != list(labels):
        raise ValueError(f"The teacher's labels are {teacher.config.labels}, and those of the data are {list(labels)}.")
    inputs = [case.pipeline_input(labels) for case in cases]
    name = hashlib.sha256(
        ascii((teacher.weights_digest(), teacher.config.to_json_string(), inputs)).encode()
    ).hexdigest()[:32]
    store = Path(cached_assets_path("hf_sern", subfolder="teacher_logits")) / f"{name}.safetensors"
    if not store.exists():
        logger.info("The teacher reads the train split.")
        examples = encode_cases(cases, task.tokenizer_class.from_pretrained(source))[0]
        with mixed_precision(recipe.precision, device):
            logits = case_logits(teacher.to(device), cases, examples, range(len(cases)))
        save_file({"logits": np.concatenate([rows for _, rows in logits])}, store.with_suffix(".partial"))
        store.with_suffix(".partial").replace(store)
    return load_file(store)["logits"]
