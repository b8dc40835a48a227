"""Keeps the exports of the last few checkpoints that were used, so that each is exported once."""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from ..stopping import scratch_folder
from .exports import Export, read_export

logger = logging.getLogger(__name__)

KEPT = 8
SIZES = "sizes"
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


@cache
def _code_key() -> str:
    """An export is good only for the code that made it."""
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("models/*.py"), *package.glob("runtime/*.py")])
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]


def _entry(key: str) -> Path:
    return cache_folder() / f"{_code_key()}-{key}"


def _sizes(folder: Path) -> str:
    return repr([(path.name, path.stat().st_size) for path in sorted(folder.glob("*.*"))])


def _read_whole(folder: Path) -> Export:
    """Into memory: another process may evict the entry, and forks and a server's worker open the graphs again."""
    export = read_export(folder)
    return export._replace(graphs={part: (folder / f"{part}.onnx").read_bytes() for part in export.graphs})


def cached_export(key: str) -> Export | None:
    """By `export_key`, or by a `files_key` that `remember_files` has tied to one."""
    for folder in [_entry(key), *(path.parent for path in cache_folder().glob(f"{_code_key()}-*/{ALIAS}{key}"))]:
        if not os.access(folder, os.R_OK):
            continue
        if (folder / SIZES).is_file() and (folder / SIZES).read_text() == _sizes(folder):
            if os.access(folder, os.W_OK):
                folder.touch()
            return _read_whole(folder)
        logger.warning("The cached export %s is damaged, and is made again.", folder)
        with _optional():
            shutil.rmtree(folder)
    return None


def remember_export(key: str, export: Export) -> Export:
    """The same export, read from the cache if it could be stored there."""
    root, folder = cache_folder(), _entry(key)
    with _optional():
        root.mkdir(parents=True, exist_ok=True)
        for old in sorted(root.iterdir(), key=os.path.getmtime)[: -KEPT + 1]:
            shutil.rmtree(old)
        with scratch_folder(beside=root) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir(mode=0o700)  # the weights are their owner's
            export.write(draft)
            (draft / SIZES).write_text(_sizes(draft))
            if not folder.exists():  # or else another process was quicker
                draft.rename(folder)
        return _read_whole(folder)
    return export


def remember_files(files: str, key: str) -> None:
    if (folder := _entry(key)).is_dir():
        with _optional():
            (folder / f"{ALIAS}{files}").touch()


@contextmanager
def _optional() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        logger.warning("The model's export is not cached, so the next start will be slow too: %s", error)
