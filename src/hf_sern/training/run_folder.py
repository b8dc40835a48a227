"""A run's output folder: what may be resumed, what may be replaced, and which checkpoints are whole."""

import json
import logging
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..hub.card import RUN_FILES

logger = logging.getLogger(__name__)

LOCK = ".training.lock"
# Written into a checkpoint once every process has finished its part. It has the checksums of what a resume reads.
WHOLE = "whole"


class RunFolder:
    """A run is unfinished for as long as `checkpoints/run_id` exists."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoints = path / "checkpoints"
        self.finished = self.checkpoints / "finished"
        self._run_id = self.checkpoints / "run_id"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other runs out. The lock ends with the process, however that ends."""
        if self.path.exists() and not self.path.is_dir():
            raise FileExistsError(f"output_dir {self.path} is a file.")
        is_new, lock = not self.path.exists(), FileLock(self.path / LOCK, timeout=0)
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise FileExistsError(f"Another run is training in {self.path}. Choose another output_dir.") from None
        try:
            yield
        finally:
            with suppress(PermissionError):  # Windows removes it on release, and not before
                (self.path / LOCK).unlink(missing_ok=True)
            lock.release()
            if is_new and not any(self.path.iterdir()):
                self.path.rmdir()

    def check_free(self, overwrite: bool) -> None:
        if self.checkpoints.is_dir() and not self._run_id.exists() and any(self.checkpoints.iterdir()):
            raise FileExistsError(f"{self.checkpoints} holds files that are not hf_sern's. Choose another output_dir.")
        if not overwrite and not self._run_id.exists():
            self._check_empty()

    def check_same_run(self, run_id: str, overwrite: bool) -> None:
        if overwrite or self.is_claimed_by(run_id):
            return
        self._check_empty()  # leave to replace a model was given to the unfinished run, not to this one
        if self._marked():
            raise FileExistsError(
                f"{self.path} holds an unfinished run with other settings or data. Repeat its command to resume it, "
                "choose another output_dir, or pass --overwrite."
            )

    def claim(self, run_id: str) -> None:
        self.checkpoints.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.is_claimed_by(run_id):
            self._remove_checkpoints(keep=set())
            self._run_id.write_text(run_id)

    def is_claimed_by(self, run_id: str) -> bool:
        return self._run_id.exists() and self._run_id.read_bytes() == run_id.encode()

    def last_checkpoint(self) -> str | None:
        """The newest one whose files are as they were written."""
        for checkpoint in self._marked():
            try:
                sums = json.loads((checkpoint / WHOLE).read_bytes())
                if sums and all(_checksum(self.checkpoints / name) == expected for name, expected in sums.items()):
                    return str(checkpoint)
            except OSError, ValueError:
                pass  # a missing file is damage too
            logger.warning("%s is damaged, so the run goes on from an earlier checkpoint, or anew.", checkpoint)
        return None

    def keep_checkpoints(self, newest: int, best: int | None) -> None:
        """Mark the newest checkpoint as whole, and only then remove those that it makes needless."""
        checkpoint = self.checkpoints / f"checkpoint-{newest}"
        files = {*checkpoint.iterdir(), *self.checkpoints.glob(f"checkpoint-{best}/*.safetensors")} - {
            checkpoint / WHOLE
        }
        sums = {file.relative_to(self.checkpoints).as_posix(): _checksum(file) for file in files}
        (checkpoint / WHOLE).write_text(json.dumps(sums))
        self._remove_checkpoints(keep={f"checkpoint-{newest}", f"checkpoint-{best}"})

    def publish(self) -> None:
        """Move the finished model into place. Until now, an earlier run's files there were untouched."""
        for name in RUN_FILES:
            (self.path / name).unlink(missing_ok=True)
        for file in self.finished.iterdir():
            if file.name != ".gitignore" or not (self.path / file.name).exists():
                file.replace(self.path / file.name)
        self._remove_checkpoints(keep=set())
        self._run_id.unlink()
        self.checkpoints.rmdir()

    def _marked(self) -> list[Path]:
        """The newest first."""
        whole = [marker.parent for marker in self.checkpoints.glob(f"checkpoint-*/{WHOLE}")]
        return sorted(whole, key=lambda path: (len(path.name), path.name), reverse=True)

    def _check_empty(self) -> None:
        if set(self.path.glob("*")) - {self.checkpoints, self.path / LOCK}:
            raise FileExistsError(f"{self.path} is not empty. Choose another output_dir, or pass --overwrite.")

    def _remove_checkpoints(self, keep: set[str]) -> None:
        needless = [path for path in self.checkpoints.iterdir() if path.is_dir() and path.name not in keep]
        for path in needless:  # all marks first: a checkpoint is of no use once the best one that it names is gone
            (path / WHOLE).unlink(missing_ok=True)
        for path in needless:
            shutil.rmtree(path)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
