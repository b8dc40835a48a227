"""Learning from a model's answers: a teacher's, or the starting model's own for the heads that the data leaves out."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from ..corpora.documents import Document
from ..corpora.schema import MAIN, Heads
from ..tasks import TASKS
from .caches import cache_folder
from .examples import Split, encode_documents
from .hardware import mixed_precision
from .origins import start_location
from .recipe import Recipe
from .scoring import Logits, document_logits, joined
from .targets import heads_of

logger = logging.getLogger(__name__)


def taught_documents(documents: Sequence[Document], heads: Heads, recipe: Recipe, device: Any) -> list[Document]:
    """The documents, with targets that blend their own with the teacher's, for each head that it has too."""
    task, source = TASKS[recipe.task], start_location(recipe.task, str(recipe.teacher))
    teacher = task.model_class.from_pretrained(source)
    theirs = heads_of(teacher.config)
    shared = [name for name, head in heads.items() if name in theirs and is_alike(head, theirs[name])]
    if MAIN not in shared:
        own, wanted = (list(each[MAIN].labels) or "a number" for each in (theirs, heads))
        raise ValueError(
            f"The teacher's labels are {own}, and those of the data are {wanted}. They must be of one kind."
        )

    def read() -> Logits:
        logger.info("The teacher reads the train split.")
        examples = encode_documents(documents, task.tokenizer_class.from_pretrained(source), teacher.config.labels)[0]
        return own_logits(teacher.to(device), Split(list(documents), examples), recipe.precision)

    if folder := cache_folder("teacher_logits", recipe):
        inputs = teacher.weights_digest(), teacher.config.to_json_string(), [d.pipeline_input() for d in documents]
        store = folder / f"{hashlib.sha256(ascii(inputs).encode()).hexdigest()[:32]}.heads.safetensors"
        if not store.exists():
            save_file(read(), store.with_suffix(".partial"))
            store.with_suffix(".partial").replace(store)
        store.touch()
    logits = load_file(store) if folder else read()
    answers = {name: theirs[name].predictions(logits[name]) for name in shared}
    return blended(documents, heads, answers, recipe.teacher_weight)


def own_logits(model: Any, split: Split, precision: str) -> Logits:
    """Each process reads all of it, so that what they learn is the same however many there are."""
    with mixed_precision(precision, model.device):
        return joined([logits for _, logits in document_logits(model, split, range(len(split.documents)))])


def blended(
    documents: Sequence[Document], heads: Heads, answers: Mapping[str, np.ndarray], weight: float
) -> list[Document]:
    """`answers` have this `weight` where an entry has a target, and stand alone where it has none."""
    ends = np.cumsum([len(document.ids) for document in documents])
    taught = []
    for document, end in zip(documents, ends, strict=True):
        soft = dict(document.soft_targets or {})
        for name, rows in answers.items():
            given, rows = document.target_matrix(name, heads[name]), rows[end - len(document.ids) : end]
            soft[name] = np.where(np.isnan(given), rows, (1 - weight) * given + weight * rows).astype(np.float32)
        taught.append(document._replace(soft_targets=soft))
    return taught


def is_alike(head: Any, other: Any) -> bool:
    return (head.problem_type, list(head.labels)) == (other.problem_type, list(other.labels))
