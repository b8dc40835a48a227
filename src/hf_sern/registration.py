"""The three tasks, and how transformers learns of them."""

import logging
from pathlib import Path
from typing import Any, NamedTuple

import transformers
from transformers import AutoConfig, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY

from .models.modeling_han import HanForSequenceClassification, HanForStateOfMind
from .models.modeling_sern import SernForTokenClassification
from .models.pipeline_base import TextPipeline
from .models.tokenization_han import HanTokenizer
from .models.tokenization_sern import SernTokenizer
from .runtime.backend import OnnxBackend

PRETRAINED = Path(__file__).parent / "pretrained"


class Task(NamedTuple):
    model_class: Any
    tokenizer_class: Any
    bundled: Path | None


TASKS = {
    "dialog-emotion": Task(SernForTokenClassification, SernTokenizer, PRETRAINED / "dialog-emotion"),
    "narrative-sentiment": Task(HanForSequenceClassification, HanTokenizer, PRETRAINED / "narrative-sentiment"),
    "state-of-mind": Task(HanForStateOfMind, HanTokenizer, None),
}


def register() -> None:
    TextPipeline.fast_backend = OnnxBackend
    for name, (model_class, tokenizer_class, bundled) in TASKS.items():
        config_class, pipeline_class = model_class.config_class, model_class.pipeline_class
        auto_model = getattr(transformers, pipeline_class.auto_class)
        AutoConfig.register(config_class.model_type, config_class, exist_ok=True)
        AutoTokenizer.register(config_class, tokenizer_class, exist_ok=True)
        auto_model.register(config_class, model_class, exist_ok=True)
        # These three make save_pretrained store the code beside the weights.
        config_class.register_for_auto_class()
        tokenizer_class.register_for_auto_class()
        model_class.register_for_auto_class(auto_model)
        default = None if bundled is None else {"model": (str(bundled), None)}
        PIPELINE_REGISTRY.register_pipeline(name, pipeline_class, pt_model=auto_model, default=default, type="text")
    # Its advice to pin a Hub revision does not apply to a model that ships with the package.
    logging.getLogger("transformers.pipelines").addFilter(lambda record: str(PRETRAINED) not in record.getMessage())
