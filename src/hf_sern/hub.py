"""Tells a Hub id from a folder, and pushes a saved checkpoint to the Hub."""

import logging
import re
from pathlib import Path

from huggingface_hub import HfApi, snapshot_download
from transformers import PreTrainedConfig

from .models.card import CARD, RUN_FILES
from .models.sharing import hub_errors, open_repo
from .registration import TASKS

logger = logging.getLogger(__name__)

HUB = "hf://"  # marks a Hub id, whatever folders exist
HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def is_hub_id(name: str) -> bool:
    """Only a name that can be nothing else, so that a mistyped folder never goes to the network."""
    return name.startswith(HUB) or (bool(HUB_ID.fullmatch(name)) and not Path(name.partition("/")[0]).exists())


def check_push(repo_id: str, public: bool) -> None:
    """Raise now what the push would raise after hours of training. This creates the repo."""
    with hub_errors(repo_id):
        open_repo(HfApi(), repo_id, not public)


def push(checkpoint: str | Path, repo_id: str, public: bool = False) -> str:
    """Upload weights, tokenizer, code, pipeline and card from a folder or a Hub id. Returns what was done, in words.

    The checkpoint is loaded and saved anew, so a damaged one stays here, as does every other file of its folder.
    """
    if not Path(checkpoint).is_dir():
        checkpoint = snapshot_download(str(checkpoint), allow_patterns=["*.json", "*.safetensors", CARD, *RUN_FILES])
    stored = PreTrainedConfig.get_config_dict(checkpoint)[0]
    tasks = [task for task in TASKS.values() if task.model_class.config_class.model_type == stored.get("model_type")]
    if not tasks:
        raise ValueError(f"{checkpoint} is no hf_sern model: its model_type is {stored.get('model_type')!r}.")
    model = tasks[0].model_class.from_pretrained(checkpoint, dtype=stored.get("dtype"))
    tasks[0].tokenizer_class.from_pretrained(checkpoint)  # the model takes it along, but only if it loads
    if model.own_card_folder() is None:
        logger.warning("%s has no generated card about these weights, so no results go with them.", checkpoint)
    url = model.push_to_hub(repo_id, private=not public).repo_url
    return f"Pushed to {url}, which is {'private' if HfApi().model_info(url.repo_id).private else 'public'}."
