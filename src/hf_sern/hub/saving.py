"""What a saved model gets besides its weights and code: a card that is true of them, its tokenizer and a handler."""

import shutil
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer
from transformers.utils import cached_file

from ..models.installed import PrivateByDefault
from ..tasks import TASKS
from .card import CARD, RUN_FILES, card_text, pointed_at, stamp, stamp_of
from .endpoints import write_endpoint_files


def finish_saving(model: Any, folder: Path) -> None:
    if model.pipeline_class:
        _save_card(model, folder)
        write_endpoint_files(TASKS[model.pipeline_class.task_name], folder)
    if not (folder / "tokenizer.json").exists() and _own_file(model, "tokenizer_config.json"):
        tokenizer = AutoTokenizer.from_pretrained(
            model.name_or_path, config=model.config, local_files_only=True, trust_remote_code=False
        )
        if len(tokenizer) == model.config.vocab_size and isinstance(tokenizer, PrivateByDefault):
            tokenizer.save_pretrained(folder)


def own_card_folder(model: Any) -> Path | None:
    """Where the model was loaded from, if the card there is still about these weights."""
    card = _own_file(model, CARD)
    return card.parent if card and _stamp_in(card) == stamp(model) else None


def _own_file(model: Any, name: str) -> Path | None:
    """One that lies where the model was loaded from. Nothing is downloaded."""
    try:
        return Path(cached_file(model.name_or_path, name, local_files_only=True))
    except OSError, ValueError:  # how transformers says that there is none
        return None


def _stamp_in(card: Path) -> str | None:
    return stamp_of(card.read_text(encoding="utf-8", errors="replace"))


def _save_card(model: Any, folder: Path) -> None:
    """Results go only with the weights that had them. A card that someone else wrote is left alone."""
    if (folder / CARD).exists():
        if _stamp_in(folder / CARD) in (None, stamp(model)):
            return
        for name in RUN_FILES:
            (folder / name).unlink(missing_ok=True)
    if source := own_card_folder(model):
        card = pointed_at((source / CARD).read_text(encoding="utf-8"), ".")
        for name in RUN_FILES:
            if (source / name).exists():
                shutil.copyfile(source / name, folder / name)
    else:
        card = card_text(model)
    (folder / CARD).write_text(card, encoding="utf-8")
