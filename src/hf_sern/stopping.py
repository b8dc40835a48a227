"""Ctrl-C, SIGTERM and SIGHUP end a command at once, and leave no draft and no temporary file behind.

The handler raises nothing: an exception can be swallowed by a finaliser or an import, or can strike during clean-up.
"""

import atexit
import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]
_owners: dict[Path, int] = {}  # each folder's process: a forked worker must not remove its parent's


def stop_cleanly(runs_for_days: bool) -> None:
    """For a whole process. Whatever any library puts in the temporary folder goes with it.

    A process that `runs_for_days` gets no temporary folder of its own, since the system clears out old ones.
    """
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as nohup sets it
            signal.signal(number, _stop)
    atexit.register(_remove_all)
    if not runs_for_days:
        with suppress(FileNotFoundError):  # a read-only system has no temporary folder, and a small file needs none
            tempfile.tempdir = str(_new_folder(Path(tempfile.gettempdir())))


@contextmanager
def scratch_folder(beside: Path) -> Iterator[Path]:
    """A private folder inside `beside`, for a draft that is then moved into place."""
    folder = _new_folder(beside)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        del _owners[folder]


def _new_folder(parent: Path) -> Path:
    folder = parent.resolve() / f".hf-sern-{os.urandom(6).hex()}"
    _owners[folder] = os.getpid()  # before it exists, so that no signal can come between the two
    folder.mkdir(0o700)
    return folder


def _remove_all() -> None:
    for folder, owner in list(_owners.items()):
        if owner == os.getpid():
            shutil.rmtree(folder, ignore_errors=True)


def _stop(number: int, frame: object) -> None:
    _remove_all()
    if os.name == "posix":  # dying of the signal itself is what makes a shell end its loop
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(128 + number)
