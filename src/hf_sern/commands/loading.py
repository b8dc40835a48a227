"""From --model and --task to a pipeline. Only a name that can be nothing but a Hub id goes to the network."""

import re
from pathlib import Path
from typing import Any

import transformers

from hf_sern.hub import HUB, HUB_ID, is_hub_id
from hf_sern.registration import TASKS


def locate_model(model: str) -> str:
    """A folder that holds a checkpoint, or a Hub id. `hf://owner/name` is a Hub id whatever folders exist."""
    if is_hub_id(model) and "/" in model:
        return model.removeprefix(HUB)
    path = Path(model).expanduser()
    if (path / "config.json").is_file():
        return str(path)
    if path.exists():
        raise FileNotFoundError(f"{model} is no checkpoint: name the folder that holds config.json.")
    hub_name = HUB + model if "/" in model and HUB_ID.fullmatch(model) else "owner/name"
    raise FileNotFoundError(f"There is no model folder {model}. If it is on the Hub, name it as {hub_name}.")


def load_pipeline(model: str | None, task: str | None = None) -> Any:
    """The pipeline of `model`, or the bundled one of `task`. Its `task_name` says which task that is."""
    transformers.logging.disable_progress_bar()
    if model in (None, "bundled"):
        task = task or "dialog-emotion"
        if (bundled := TASKS[task].bundled) is None:
            raise ValueError(f"No {task} model is bundled. Name one with --model; `hf-sern train` makes one.")
        model = str(bundled)
    model = locate_model(model)
    model_type = transformers.PreTrainedConfig.get_config_dict(model)[0].get("model_type")
    tasks = {each.model_class.config_class.model_type: name for name, each in TASKS.items()}
    if model_type not in tasks:
        raise ValueError(f"{model} is no hf_sern model: its model_type is {model_type!r}.")
    if task not in (None, tasks[model_type]):
        raise ValueError(f"{model} is a model for {tasks[model_type]}, not for {task}.")
    try:
        return transformers.pipeline(tasks[model_type], model=model, trust_remote_code=False)
    except Exception as error:  # a damaged file raises anything, and transformers puts tracebacks in its message
        cause = re.findall(r"^[\w.]*Error: .*", f"{type(error).__name__}: {error}", re.MULTILINE) or [error]
        raise ValueError(f"Cannot load the model {model}; is a file missing or damaged? {cause[-1]}") from error
