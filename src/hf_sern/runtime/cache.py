"""Keeps the exports of the last few checkpoints that were used, so that each is exported once."""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import __version__
from ..stopping import scratch_folder
from .exports import SETTINGS, Export, read_export

logger = logging.getLogger(__name__)

KEPT = 8
ALIAS = "checkpoint-"  # an empty file in an export, named after the files that it was made from


def cache_folder() -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE  # a bundled model needs no cache, nor this import

    return Path(HF_ASSETS_CACHE, "hf_sern", "exports")


def files_key(checkpoint: Path) -> str:
    """Stands for a checkpoint's content, for those who cannot load it."""
    digest = hashlib.sha256()
    for path in [checkpoint / "config.json", *sorted(checkpoint.glob("*.safetensors"))]:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def cached_export(key: str) -> Export | None:
    """By `export_key`, or by a `files_key` that `remember_files` has tied to one."""
    root = cache_folder()
    for folder in [
        root / f"{__version__}-{key}",
        *(path.parent for path in root.glob(f"{__version__}-*/{ALIAS}{key}")),
    ]:
        if os.access(folder / SETTINGS, os.R_OK):
            with _optional():
                folder.touch()
            return read_export(folder)
    return None


def remember_export(key: str, export: Export) -> Export:
    """The same export, read from the cache if it could be stored there."""
    root = cache_folder()
    folder = root / f"{__version__}-{key}"
    with _optional():
        root.mkdir(parents=True, exist_ok=True)
        for old in sorted(root.iterdir(), key=os.path.getmtime)[: -KEPT + 1]:
            shutil.rmtree(old)
        with scratch_folder(beside=root) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir(mode=0o700)  # the weights are their owner's
            export.write(draft)
            if not folder.exists():  # or else another process was quicker
                draft.rename(folder)
        return read_export(folder)
    return export


def remember_files(files: str, key: str) -> None:
    if (folder := cache_folder() / f"{__version__}-{key}").is_dir():
        with _optional():
            (folder / f"{ALIAS}{files}").touch()


@contextmanager
def _optional() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        logger.warning("The model's export is not cached, so the next start will be slow too: %s", error)
