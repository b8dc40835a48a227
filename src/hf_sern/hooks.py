"""What the installed package adds to the classes in `models`, which reach it through `Installed.hooks`.

All is imported on first use: registering can happen in the middle of any of the package's own imports.
"""

from pkgutil import resolve_name
from typing import Any

from .models.engine_base import Engine

_HOMES = {
    "annotate": "files.annotation",
    "bundled_tokenizer": "runtime.bundled",
    "bundled_weights": "runtime.bundled",
    "finish_saving": "hub.saving",
    "push": "hub.repos",
    "write_gitignore": "hub.repos",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return resolve_name(f"hf_sern.{_HOMES[name]}:{name}")


def equip(engine: Engine, model: Any, backend: str) -> Engine:
    """Give a pipeline's engine the back end that was asked for."""
    from .runtime.bundled import with_migrations
    from .runtime.following import FollowingBackend

    if backend != "torch":
        engine.backend = FollowingBackend(model, backend)
    return with_migrations(engine)
