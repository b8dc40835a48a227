"""What the installed package adds to the classes in `models`, which reach it through `Installed.hooks`."""

from typing import Any

from .hub.repos import push, write_gitignore
from .hub.saving import finish_saving
from .models.engine_base import Engine
from .runtime.bundled import bundled_tokenizer, bundled_weights, with_migrations
from .runtime.following import FollowingBackend

__all__ = ["annotate", "bundled_tokenizer", "bundled_weights", "equip", "finish_saving", "push", "write_gitignore"]


def equip(engine: Engine, model: Any, backend: str) -> Engine:
    """Give a pipeline's engine the back end that was asked for."""
    if backend != "torch":
        engine.backend = FollowingBackend(model, backend)
    return with_migrations(engine)


def annotate(engine: Engine, table: Any, **columns: str | None) -> Any:
    from .files import annotation  # the readers are slow to import

    return annotation.annotate(engine, table, **columns)
