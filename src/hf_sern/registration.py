"""How transformers learns of the models and the tasks."""

import logging
import sys
import threading
from pathlib import Path
from types import ModuleType

import wrapt

from .tasks import PRETRAINED, TASKS

_MODULES = [f"hf_sern.models.{path.stem}" for path in Path(__file__).with_name("models").glob("[!_]*.py")]
_first = threading.Lock()  # never released: registering imports those modules too


def register_with_transformers() -> None:
    """Now if transformers is imported already, and otherwise as soon as it is."""
    for name in ("transformers", *_MODULES):
        wrapt.register_post_import_hook(_register_if_ready, name)


def _register_if_ready(imported: ModuleType) -> None:
    """If one of our own modules is what imports transformers, its classes exist only once it has finished."""
    others = (module for module in map(sys.modules.get, _MODULES) if module is not imported)
    is_loading = any(getattr(getattr(each, "__spec__", None), "_initializing", False) for each in others)
    if "transformers" in sys.modules and not is_loading and _first.acquire(blocking=False):
        _register()


def _register() -> None:
    import transformers
    from transformers.pipelines import PIPELINE_REGISTRY

    from . import hooks
    from .models.installed import Installed

    Installed.hooks = hooks
    for task in TASKS.values():
        config_class, pipeline_class = task.model_class.config_class, task.model_class.pipeline_class
        auto_model = getattr(transformers, pipeline_class.auto_class)
        transformers.AutoConfig.register(config_class.model_type, config_class, exist_ok=True)
        transformers.AutoTokenizer.register(config_class, task.tokenizer_class, exist_ok=True)
        # The `register_for_auto_class` calls make save_pretrained store the code beside the weights.
        config_class.register_for_auto_class()
        task.tokenizer_class.register_for_auto_class()
        for auto_class, model_class in ((transformers.AutoModel, task.body_class), (auto_model, task.model_class)):
            auto_class.register(config_class, model_class, exist_ok=True)
            model_class.register_for_auto_class(auto_class)
        default = None if task.bundled is None else {"model": (str(task.bundled), None)}
        PIPELINE_REGISTRY.register_pipeline(
            task.name, pipeline_class, pt_model=auto_model, default=default, type="text"
        )
    # Its advice to pin a Hub revision does not apply to a model that ships with the package.
    logging.getLogger("transformers.pipelines").addFilter(lambda record: str(PRETRAINED) not in record.getMessage())
