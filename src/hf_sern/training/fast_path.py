"""Gives a trained model static int8 scales, unless they would distort its answers."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..corpora.documents import Document
from ..models.engine_heads import NUMBER
from ..models.pipeline_backend import TorchBackend
from ..runtime.calibration import activation_ranges, calibrate
from ..runtime.export import STATIC, export_model
from ..runtime.exports import NotExportable
from ..runtime.sessions import OnnxBackend
from .examples import encode_documents, sampled
from .frozen import token_ids

logger = logging.getLogger(__name__)

CALIBRATING_ENTRIES, CHECKED_ENTRIES = 1000, 500
MAX_CHANGE = 0.04  # of a probability. A number may move by this share of four standard deviations


def settle_int8(model: Any, tokenizer: Any, train: Sequence[Document], validation: Sequence[Document]) -> None:
    """The scales come from the train split, and are checked on validation. `model` is in fp32, on the CPU."""
    if not model.text_encoder.is_pretrained:
        return
    if not (is_inherited := activation_ranges(model) is not None):
        examples = encode_documents(sampled(train, CALIBRATING_ENTRIES), tokenizer, model.config.labels)[0]
        calibrate(model, [text.tolist() for example in examples for text in token_ids(example)])
    try:
        export = export_model(model.eval())
    except NotExportable as error:
        model.config.activation_ranges = None
        logger.info("The model will run on PyTorch, since %s.", error.reason)
        return
    if export.precision == STATIC:
        documents = sampled(validation, CHECKED_ENTRIES)
        fast, exact = (
            _answers(model, tokenizer, each, documents) for each in (OnnxBackend(export), TorchBackend(model))
        )
        change = np.abs(fast - exact).max(initial=0)
        finding = f"they move a score on validation by {change:.3f}, where {MAX_CHANGE} is allowed"
        if change <= MAX_CHANGE:
            logger.info("It has %s static int8 scales: %s.", "the starting model's" if is_inherited else "new", finding)
            return
    else:
        finding = export.settings["fallback"]
    model.config.activation_ranges = None
    logger.info("It keeps the slower int8 with a scale for each token, and no static scales: %s.", finding)


def _answers(model: Any, tokenizer: Any, backend: Any, documents: Sequence[Document]) -> np.ndarray:
    """The main head's, through an engine."""
    pipeline, head = model.pipeline_class, model.config.main_head
    settings = model.config.engine_settings(pipeline.task_name)
    engine = pipeline.engine_class(settings, tokenizer.backend_tokenizer, tokenizer.init_kwargs, backend)
    answers = engine([document.pipeline_input() for document in documents])
    results = [result for answer in answers for result in (answer if isinstance(answer, list) else [answer])]
    if head.problem_type == NUMBER:
        return np.array([result["value"] for result in results]) / (4 * head.deviation)
    return np.array([list(result["scores"].values()) for result in results])
