"""Tells a Hub id from a folder. Only a name that can be nothing but a Hub id goes to the network."""

import re
from pathlib import Path

HUB = "hf://"  # marks a Hub id, whatever folders exist
HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def is_hub_id(name: str) -> bool:
    return name.startswith(HUB) or (bool(HUB_ID.fullmatch(name)) and not Path(name.partition("/")[0]).exists())


def locate_model(model: str) -> str:
    """A folder that holds a checkpoint, or a Hub id."""
    if is_hub_id(model) and "/" in model:
        return model.removeprefix(HUB)
    path = Path(model).expanduser()
    if (path / "config.json").is_file():
        return str(path)
    if path.exists():
        raise FileNotFoundError(f"{model} is no checkpoint: name the folder that holds config.json.")
    hub_name = HUB + model if "/" in model and HUB_ID.fullmatch(model) else "owner/name"
    raise FileNotFoundError(f"There is no model folder {model}. If it is on the Hub, name it as {hub_name}.")


def local_folder(model: str | Path, *more_files: str) -> Path:
    """The folder itself, or a download of the Hub repo's settings and weights. Its code is never fetched."""
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download  # slow to import

    return Path(snapshot_download(str(model), allow_patterns=["*.json", "*.safetensors", *more_files]))
