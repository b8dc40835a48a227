"""The two files that Inference Endpoints look for in a repo."""

from pathlib import Path

from ..tasks import Task

HANDLER, REQUIREMENTS = ENDPOINT_FILES = ("handler.py", "requirements.txt")

_HANDLER = Path(__file__).with_name(HANDLER).read_text(encoding="utf-8")
_MARK = _HANDLER.partition("\n")[0]


def write_endpoint_files(task: Task, folder: Path) -> None:
    """Files of these names that someone else wrote are left alone."""
    needs = ["torch>=2.11", "transformers>=5.27", *["sentencex>=1.0.32"] * (not task.reads_dialogs)]
    for name, text in {HANDLER: _HANDLER, REQUIREMENTS: "\n".join([_MARK, *needs, ""])}.items():
        if not (folder / name).exists() or is_generated(folder / name):
            (folder / name).write_text(text, encoding="utf-8")


def is_generated(file: Path) -> bool:
    return file.read_bytes().startswith(_MARK.encode())
