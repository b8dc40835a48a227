"""What the scripts share: resumable runs in parallel, and tables written into the docs."""

import argparse
import hashlib
import json
import multiprocessing
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from hf_sern.corpora.documents import all_labels
from hf_sern.training.metrics import EmotionMetrics
from hf_sern.training.recipe import Recipe, load_recipe
from hf_sern.training.run import train

DOCS = Path(__file__).parents[1] / "docs"
MEASURING = {"progress": False, "overwrite": True, "static_int8": False}  # a run's scores are those of fp32


def argument_parser(description: str | None, data_help: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data_dir", type=Path, required=True, help=data_help)
    parser.add_argument("--work_dir", type=Path, default=Path("runs"), help="finished runs are kept here, and reused")
    parser.add_argument("--jobs", type=int, default=2, help="runs at once, on one thread each")
    return parser


def planned(work_dir: Path, name: str, data_dir: Path, **overrides: Any) -> Recipe:
    """A recipe whose folder is named after its settings, so that a changed recipe is trained again."""
    defaults = Recipe().settings().items()
    settings = json.dumps(sorted(load_recipe(name, **overrides).settings().items() - defaults))
    folder = work_dir.resolve() / f"{name}-{hashlib.sha256(settings.encode()).hexdigest()[:10]}"
    return load_recipe(name, **overrides, data_dir=data_dir, output_dir=folder, **MEASURING)


def run_all(recipes: Iterable[Recipe], jobs: int) -> None:
    waiting = {recipe.output_dir: recipe for recipe in recipes if not _predictions_file(recipe).exists()}
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        for done, folder in enumerate(pool.map(_run, waiting.values()), 1):
            print(f"{done}/{len(waiting)} {folder}", flush=True)


def predictions(recipe: Recipe) -> dict[str, np.ndarray]:
    """`document`, `true` and `predicted` for each item that a finished run was scored on."""
    return {key: np.array(values) for key, values in json.loads(_predictions_file(recipe).read_text()).items()}


def scores(predicted: np.ndarray, true: np.ndarray, labels: Sequence[str] = ()) -> dict[str, Any]:
    return EmotionMetrics().compute(predictions=predicted, references=true, labels=labels)


def seconds(function: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def machine() -> str:
    """For the sentence under a table of times. int8 is much faster with VNNI, so that is named too."""
    cpu = torch.cpu.get_capabilities()
    vnni = "with" if cpu.get("avx512_vnni") or cpu.get("avx_vnni") else "without"
    return f"{os.process_cpu_count()} cores ({cpu['cpu_name']}, {torch.backends.cpu.get_cpu_capability()}, {vnni} VNNI)"


def conditions(rounds: int) -> str:
    return f"Medians of {rounds} rounds, on {machine()}." if rounds > 1 else f"One run each, on {machine()}."


def mean_and_spread(values: Sequence[float] | np.ndarray) -> str:
    return f"{np.mean(values):.3f}" + (f" ± {np.std(values, ddof=1):.3f}" if len(values) > 1 else "")


def table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def write_tables(page: str, tables: Mapping[str, str]) -> None:
    """Replace what stands between `<!-- name -->` and `<!-- /name -->` in a page of the docs."""
    text = (DOCS / page).read_text(encoding="utf-8")
    for name, content in tables.items():
        found = re.search(rf"<!-- {name} -->\n(.*?)<!-- /{name} -->", text, re.DOTALL)
        if found is None:
            raise ValueError(f"{page} has no place for the table {name}.")
        text = f"{text[: found.start(1)]}\n{content}\n\n{text[found.end(1) :]}"
        print(f"\n{name}\n{content}")
    (DOCS / page).write_text(text, encoding="utf-8")


def _scored_split(recipe: Recipe) -> str:
    return "validation" if recipe.skip_test else "test"


def _predictions_file(recipe: Recipe) -> Path:
    return Path(str(recipe.output_dir)) / f"{_scored_split(recipe)}_predictions.json"


def _run(recipe: Recipe) -> str | None:
    torch.set_num_threads(1)
    transformers.logging.disable_progress_bar()
    documents, logits, found = train(recipe)[_scored_split(recipe)]
    record = {
        "document": [document.name for document in documents for _ in document.ids],
        "true": (
            all_labels(documents, list(found["per_class"])) if "confusion_matrix" in found else np.array([])
        ).tolist(),
        "predicted": logits.argmax(1).tolist(),
    }
    partial = _predictions_file(recipe).with_suffix(".partial")
    partial.write_text(json.dumps(record))
    partial.replace(_predictions_file(recipe))
    return recipe.output_dir
