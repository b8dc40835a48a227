"""Where a frozen encoder's vectors and a teacher's scores wait for other seeds of a published corpus."""

import time
from pathlib import Path

from huggingface_hub import constants

from ..corpora.documents import corpora_of
from .recipe import Recipe

KEPT_DAYS = 7
KINDS = ("text_vectors", "teacher_logits")


def cache_folder(kind: str, recipe: Recipe) -> Path | None:
    """None for a user's own text: what is made from that lasts as long as the run."""
    if corpora_of(recipe.task)[recipe.corpus].is_private:
        return None
    folder = _root() / kind
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def remove_unused() -> None:
    for file in (file for kind in KINDS for file in _root().glob(f"{kind}/*")):
        if time.time() - file.stat().st_mtime > KEPT_DAYS * 86_400:
            file.unlink(missing_ok=True)


def _root() -> Path:
    return Path(constants.HF_ASSETS_CACHE, "hf_sern", "default")
