"""A run's output folder: what may be resumed, what may be replaced, and which checkpoints are whole."""

import shutil
from pathlib import Path

WHOLE = "whole"  # written into a checkpoint after everything else, by which time every process has finished its part


class RunFolder:
    """A run is unfinished for as long as `checkpoints/run_id` exists."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoints = path / "checkpoints"
        self.finished = self.checkpoints / "finished"
        self._run_id = self.checkpoints / "run_id"

    def check_free(self, overwrite: bool) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise FileExistsError(f"output_dir {self.path} is a file.")
        if self.checkpoints.is_dir() and not self._run_id.exists() and any(self.checkpoints.iterdir()):
            raise FileExistsError(f"{self.checkpoints} holds files that are not hf_sern's. Choose another output_dir.")
        if not overwrite and not self._run_id.exists():
            self._check_empty()

    def check_same_run(self, run_id: str, overwrite: bool) -> None:
        if overwrite or self.is_claimed_by(run_id):
            return
        self._check_empty()  # leave to replace a model was given to the unfinished run, not to this one
        if self.last_checkpoint():
            raise FileExistsError(
                f"{self.path} holds an unfinished run with other settings or data. Repeat its command to resume it, "
                "choose another output_dir, or pass --overwrite."
            )

    def claim(self, run_id: str) -> None:
        self.checkpoints.mkdir(parents=True, exist_ok=True)
        if not self.is_claimed_by(run_id):
            self._remove_checkpoints(keep=set())
            self._run_id.write_text(run_id)

    def is_claimed_by(self, run_id: str) -> bool:
        return self._run_id.exists() and self._run_id.read_text() == run_id

    def last_checkpoint(self) -> str | None:
        whole = [marker.parent for marker in self.checkpoints.glob(f"checkpoint-*/{WHOLE}")]
        return str(max(whole, key=lambda path: int(path.name.rpartition("-")[2]))) if whole else None

    def keep_checkpoints(self, newest: int, best: int | None) -> None:
        """Mark the newest checkpoint as whole, and only then remove those that it makes needless."""
        (self.checkpoints / f"checkpoint-{newest}" / WHOLE).touch()
        self._remove_checkpoints(keep={f"checkpoint-{newest}", f"checkpoint-{best}"})

    def publish(self) -> None:
        """Move the finished model into place. Until now, an earlier run's files there were untouched."""
        (self.path / "test_results.json").unlink(missing_ok=True)
        for file in self.finished.iterdir():
            if file.name != ".gitignore" or not (self.path / file.name).exists():
                file.replace(self.path / file.name)
        self._remove_checkpoints(keep=set())
        self._run_id.unlink()
        self.checkpoints.rmdir()

    def _check_empty(self) -> None:
        if set(self.path.glob("*")) - {self.checkpoints}:
            raise FileExistsError(f"{self.path} is not empty. Choose another output_dir, or pass --overwrite.")

    def _remove_checkpoints(self, keep: set[str]) -> None:
        needless = [path for path in self.checkpoints.iterdir() if path.is_dir() and path.name not in keep]
        for path in needless:  # all marks first: a checkpoint is of no use once the best one that it names is gone
            (path / WHOLE).unlink(missing_ok=True)
        for path in needless:
            shutil.rmtree(path)
