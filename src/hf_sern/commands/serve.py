"""`hf-sern serve`: the models behind HTTP."""

import atexit
import gc
import os
from argparse import Namespace
from typing import Any

from hf_sern.runtime.loading import load_engine
from hf_sern.server.app import App
from hf_sern.server.guard import KEY_VARIABLE, Guard
from hf_sern.server.running import listen, server_of, url_of
from hf_sern.tasks import TASKS

from .terminal import tell


def run(args: Namespace) -> None:
    guard = Guard(args.host, os.environ.get(KEY_VARIABLE))
    with listen(args.host, args.port) as listener:
        is_chosen = args.model not in (None, "bundled") or args.task
        tasks = [args.task] if is_chosen else [task.name for task in TASKS.values() if task.bundled]
        server = server_of(App([_engine(args, task) for task in tasks], guard))
        gc.freeze()  # or else a full collection would go through all that was loaded, in the middle of someone's turn
        atexit.register(gc.unfreeze)  # or else Triton, which PyTorch imports, reports pages of leaks
        tell(f"Serving at {url_of(listener)} {'with' if guard.key else 'without'} a key. Ctrl-C stops it.")
        server.run([listener])


def _engine(args: Namespace, task: str | None) -> Any:
    engine = load_engine(args.model, task, args.device)
    engine.backend = engine.backend.current()  # nothing here trains, so no turn need look for changed weights
    return engine
