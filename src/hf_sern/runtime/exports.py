"""An export: a model's graphs and settings, in memory or as a folder."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

SETTINGS = "settings.json"


class NotExportable(ValueError):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"This model cannot run in ONNX Runtime, since {self.reason}."


class Export(NamedTuple):
    graphs: Mapping[str, bytes | Path]  # by part
    settings: dict[str, Any]  # an engine's `Settings`, and what `export_model` adds
    shared_weights: Path | None = None  # the folder of the tensors that the graphs do not hold themselves

    @property
    def precision(self) -> str:
        """In words, with the cause if it is a fallback."""
        precision, fallback = self.settings["precision"], self.settings["fallback"]
        return f"{precision}, since {fallback}" if fallback else precision

    def write(self, folder: Path) -> None:
        for part, graph in self.graphs.items():
            (folder / f"{part}.onnx").write_bytes(graph if isinstance(graph, bytes) else graph.read_bytes())
        (folder / SETTINGS).write_text(json.dumps(self.settings), encoding="utf-8")


def read_export(folder: Path, shared_weights: Path | None = None) -> Export:
    settings = json.loads((folder / SETTINGS).read_bytes())
    return Export({part: folder / f"{part}.onnx" for part in settings["parts"]}, settings, shared_weights)
