"""Pushes a saved checkpoint to the Hub."""

import logging
from pathlib import Path

from huggingface_hub import HfApi
from transformers import PreTrainedConfig

from ..tasks import task_of
from .card import CARD, RUN_FILES
from .names import local_folder
from .repos import hub_errors, open_repo
from .saving import own_card_folder

logger = logging.getLogger(__name__)


def check_push(repo_id: str, public: bool) -> None:
    """Raise now what the push would raise after hours of training. This creates the repo."""
    with hub_errors(repo_id):
        open_repo(HfApi(), repo_id, not public)


def push(checkpoint: str | Path, repo_id: str, public: bool = False) -> str:
    """Upload weights, tokenizer, code, pipeline and card from a folder or a Hub id. Returns what was done, in words.

    The checkpoint is loaded and saved anew, so a damaged one stays here, as does every other file of its folder.
    """
    checkpoint = local_folder(checkpoint, CARD, *RUN_FILES)
    stored = PreTrainedConfig.get_config_dict(checkpoint)[0]
    task = task_of(stored.get("model_type"), checkpoint)
    model = task.model_class.from_pretrained(checkpoint, dtype=stored.get("dtype"))
    task.tokenizer_class.from_pretrained(checkpoint)  # the model takes it along, but only if it loads
    if own_card_folder(model) is None:
        logger.warning("%s has no generated card about these weights, so no results go with them.", checkpoint)
    url = model.push_to_hub(repo_id, private=not public).repo_url
    return f"Pushed to {url}, which is {'private' if HfApi().model_info(url.repo_id).private else 'public'}."
