"""Puts whole checkpoints into the package, with one encoder between them and with their exports.

`hf_sern.runtime.bundled` describes the layout. Nothing is rounded here: what loads is what was given.
"""

import argparse
import hashlib
import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
from onnx.external_data_helper import set_external_data
from safetensors.numpy import save_file

from hf_sern.hub.card import CARD, PICTURE, RUN_FILES, pointed_at
from hf_sern.runtime.bundled import ENCODER, MIGRATION, SCALES, WEIGHTS
from hf_sern.runtime.export import STATIC, export_model
from hf_sern.runtime.following import export_key
from hf_sern.runtime.loading import find_checkpoint
from hf_sern.runtime.quantisation import integer_rows
from hf_sern.runtime.tracing import weights_of
from hf_sern.tasks import PRETRAINED, TASKS

MODEL_CARDS = Path(__file__).parents[2] / "model_cards"
SHARED, GRAPH_WEIGHTS = "text_encoder.reader.backbone.", "graph.data"
SMALLEST_SHARED = 2**14  # bytes; smaller tensors stay in their graph
REMOTE_CODE = ("auto_map", "custom_pipelines")  # saving a copy adds them again


def store(checkpoints: Sequence[Path]) -> None:
    """Replace the bundled models with these, one for each task."""
    found = [find_checkpoint(str(folder)) for folder in checkpoints]
    models = [task.model_class.from_pretrained(folder) for folder, task in found]
    weights = [weights_of(model) for model in models]
    encoder = {name: array for name, array in weights[0].items() if name.startswith(SHARED)}
    vocabularies = [json.loads((folder / "tokenizer.json").read_bytes()) for folder, _ in found]
    for (folder, _), own, vocabulary in zip(found, weights, vocabularies, strict=True):
        if vocabulary != vocabularies[0] or not all(np.array_equal(own.get(key, []), encoder[key]) for key in encoder):
            raise ValueError(f"{folder} has another encoder or vocabulary than {found[0][0]}.")

    shutil.rmtree(PRETRAINED)
    ENCODER.mkdir(parents=True)
    (ENCODER / "tokenizer.json").write_text(
        json.dumps(vocabularies[0], ensure_ascii=False, separators=(",", ":")), encoding="utf-8"
    )
    save_file(_compact(encoder), ENCODER / WEIGHTS)
    places = _places(ENCODER / WEIGHTS)
    for (folder, task), model, own in zip(found, models, weights, strict=True):
        target = PRETRAINED / task.name
        target.mkdir()
        save_file(_compact({name: own[name] for name in own.keys() - encoder.keys()}), target / WEIGHTS)
        _copy_files(folder, target)
        _write_export(model, target, places)
        if task.model_class.from_pretrained(target).weights_digest() != model.weights_digest():
            raise ValueError(f"The stored {task.name} does not load as the weights that it was given.")
    for path in PRETRAINED.rglob("*.safetensors"):
        path.chmod(0o644)  # the library writes them for their owner alone


def _compact(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each tensor in the smallest form that holds it exactly."""
    stored = {}
    for name, array in weights.items():
        if name.endswith("word_embeddings.weight"):
            stored[name], stored[name + SCALES] = integer_rows(array)
            if not np.array_equal(stored[name] * stored[name + SCALES], array):
                raise ValueError("The embeddings are not rounded to int8: see `integer_rows`.")
        else:
            stored[name] = half if np.array_equal(half := array.astype(np.float16), array) else array
    return stored


def _places(path: Path) -> dict[bytes, tuple[str, int]]:
    """The file and offset of each tensor in a safetensors file, by a hash of its bytes."""
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    spans = (entry["data_offsets"] for entry in json.loads(content[8:start]).values())
    return {
        hashlib.sha256(content[start + begin : start + end]).digest(): (path.name, start + begin)
        for begin, end in spans
    }


def _write_export(model: Any, target: Path, places: dict[bytes, tuple[str, int]]) -> None:
    """The encoder's large tensors are read in place from the shared folder, where `places` says that they are."""
    export = export_model(model)
    if export.precision != STATIC:
        raise ValueError(f"{target.name} would run in {export.precision}.")
    graph = onnx.load_from_string(export.graphs["text_encoder"])  # type: ignore[arg-type]
    with (ENCODER / GRAPH_WEIGHTS).open("ab") as file:
        for tensor in graph.graph.initializer:
            if len(content := tensor.raw_data) >= SMALLEST_SHARED and "summariser" not in tensor.name:
                if (key := hashlib.sha256(content).digest()) not in places:
                    places[key] = GRAPH_WEIGHTS, file.tell()
                    file.write(content)
                set_external_data(tensor, *places[key], len(content))
                tensor.ClearField("raw_data")
    export.settings["key"] = export_key(model, quantised=True)
    export._replace(graphs={**export.graphs, "text_encoder": graph.SerializeToString()}).write(target)


def _copy_files(folder: Path, target: Path) -> None:
    for name in ("config.json", "tokenizer_config.json"):
        settings = {
            key: value for key, value in json.loads((folder / name).read_bytes()).items() if key not in REMOTE_CODE
        }
        (target / name).write_text(json.dumps(settings, indent=1) + "\n", encoding="utf-8")
    for name in (*RUN_FILES, MIGRATION):
        if (folder / name).exists():
            shutil.copyfile(folder / name, target / name)
    (target / CARD).write_text(pointed_at((folder / CARD).read_text(encoding="utf-8"), None), encoding="utf-8")
    # The card is stored once, in the package, and model_cards/ links to it.
    links = MODEL_CARDS / target.name
    shutil.rmtree(links, ignore_errors=True)
    links.mkdir(parents=True)
    for name in (CARD, PICTURE):
        if (target / name).exists():
            (links / name).symlink_to(os.path.relpath(target / name, links))


def _whole_copy(name: str, parent: Path) -> Path:
    """Of a bundled model, since storing replaces it."""
    folder = Path(shutil.copytree(PRETRAINED / name, parent / name))
    shutil.copyfile(ENCODER / "tokenizer.json", folder / "tokenizer.json")
    save_file(weights_of(TASKS[name].model_class.from_pretrained(PRETRAINED / name)), folder / WEIGHTS)
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=store.__doc__)
    parser.add_argument("checkpoints", nargs="*", type=Path, help="without any, the bundled ones are stored again")
    with TemporaryDirectory() as copies:
        store(parser.parse_args().checkpoints or [_whole_copy(name, Path(copies)) for name in TASKS])
