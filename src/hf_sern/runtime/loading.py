"""From a model's name to an engine. PyTorch is imported only to export a checkpoint, once, or for another device."""

import json
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from ..hub.names import local_folder, locate_model
from ..models.engine_base import Settings
from ..tasks import DIALOG_EMOTION, TASKS, Task, task_of
from .bundled import ENCODER, bundled_tokenizer, is_bundled, with_migrations
from .cache import cached_export, files_key, remember_files
from .exports import read_export
from .sessions import OnnxBackend, report_fallback


def load_engine(model: str | None = None, task: str | None = None, device: str = "cpu") -> Any:
    """Load a model without importing PyTorch, which a checkpoint of your own needs only the first time.

    Args:
        model: A folder, a Hub id, or nothing for the bundled model.
        task: The task that the model must be for. It chooses among the bundled ones.
        device: Any other than `cpu` runs on PyTorch.

    Returns:
        An engine, which is called as the task's pipeline is. One for dialogs also has `conversation` and `advance`.

    >>> load_engine()("I got the job!")[0]["label"]
    'joy'
    """
    folder, found = find_checkpoint(model, task)
    if device != "cpu":
        return load_pipeline(folder, found, device).engine
    if is_bundled(folder):
        export = read_export(folder, ENCODER)
    elif cached := cached_export(key := files_key(folder)):
        export = cached
    else:
        from .following import export_key

        pipe = load_pipeline(folder, found, device)
        pipe.engine.backend.current()
        if files_key(folder) == key:  # or else a run has replaced the files meanwhile
            remember_files(key, export_key(pipe.model, quantised=True))
        return pipe.engine
    tokenizer_config = _read_json(folder / "tokenizer_config.json")
    try:
        tokenizer = Tokenizer.from_file(str(bundled_tokenizer(folder) or folder / "tokenizer.json"))
    except Exception as error:  # `tokenizers` raises the bare class
        raise OSError(f"tokenizer.json in {folder} is missing, truncated or damaged: {error}") from error
    backend = OnnxBackend(export)
    report_fallback(backend)
    return with_migrations(
        found.engine_class(Settings.from_json(export.settings), tokenizer, tokenizer_config, backend)
    )


def find_checkpoint(model: str | None, task: str | None = None, *more_files: str) -> tuple[Path, Task]:
    """The folder that `model` stands for, and its task. `more_files` are also fetched of a Hub repo."""
    if model is None or model == "bundled":
        wanted = TASKS[task] if task else DIALOG_EMOTION
        if wanted.bundled is None:
            raise ValueError(f"No {wanted.name} model is bundled. Name one with --model; `hf-sern train` makes one.")
        return wanted.bundled, wanted
    folder = local_folder(locate_model(str(model)), *more_files)
    found = task_of(_read_json(folder / "config.json").get("model_type"), model)
    if task not in (None, found.name):
        raise ValueError(f"{model} is a model for {found.name}, not for {task}.")
    return folder, found


def load_pipeline(folder: Path, task: Task, device: str = "cpu") -> Any:
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:  # by what this build of PyTorch lacks
        raise ValueError(f"Cannot use the device {device!r}: {str(error).splitlines()[0]}") from error
    try:
        model, tokenizer = task.model_class.from_pretrained(folder), task.tokenizer_class.from_pretrained(folder)
    except (OSError, ValueError, RuntimeError) as error:  # the last for weights of another size than the config's
        raise ValueError(f"Cannot load the model {folder}; is a file missing or damaged? {error}") from error
    return transformers.pipeline(task.name, model=model, tokenizer=tokenizer, device=device)


def _read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ValueError(f"Cannot load the model {path.parent}: {path.name} is missing or damaged. {error}") from error
    return content if isinstance(content, dict) else {}
