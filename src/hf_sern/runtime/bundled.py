"""Opens the bundled models, which have one encoder between them and come with their exports.

pretrained/encoder  tokenizer.json, the encoder's weights, and the large tensors of its graph
pretrained/TASK     the rest of a checkpoint, and the graphs and settings of its export
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file

from ..models.engine_base import Engine
from ..models.engine_conversation import Migration
from ..models.engine_dialog import DialogEngine
from ..tasks import PRETRAINED, TASKS
from .exports import SETTINGS, Export, read_export

ENCODER = PRETRAINED / "encoder"
WEIGHTS, MIGRATION = "model.safetensors", "migration.safetensors"
SCALES = ".scales"  # after the name of a matrix that is stored in int8: what to multiply each of its rows by


def is_bundled(source: object) -> bool:
    if not isinstance(source, str | Path):
        return False
    return Path(source).resolve().parent == PRETRAINED.resolve() and Path(source, SETTINGS).is_file()


def bundled_tokenizer(source: Any) -> Path | None:
    return ENCODER / "tokenizer.json" if is_bundled(source) else None


def bundled_weights(source: Any) -> dict[str, Any] | None:
    """A whole state dict, if `source` is a bundled model's folder."""
    if not is_bundled(source):
        return None
    from safetensors.torch import load_file

    stored = load_file(ENCODER / WEIGHTS) | load_file(Path(source, WEIGHTS))
    weights = {name: weight.float() for name, weight in stored.items() if not name.endswith(SCALES)}
    for name, weight in weights.items():
        if name + SCALES in stored:
            weight *= stored[name + SCALES].float()
    return weights


def bundled_export(key: str) -> Export | None:
    exports = (
        read_export(task.bundled, ENCODER) for task in TASKS.values() if task.bundled and is_bundled(task.bundled)
    )
    return next((export for export in exports if export.settings["key"] == key), None)


def with_migrations(engine: Engine) -> Engine:
    if isinstance(engine, DialogEngine):
        engine.migrations = _migrations
    return engine


def _migrations() -> Iterator[Migration]:
    return (Migration(**load_file(path)) for path in PRETRAINED.glob(f"*/{MIGRATION}"))
