"""A frozen encoder reads each text once. With a cache, its vectors also serve other seeds, folds and heads."""

import hashlib
import math
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm.auto import tqdm

from ..models.modeling_digest import rounded_digest
from ..models.modeling_layers import Standardiser
from .hardware import mixed_precision

TEXTS_AT_ONCE = 2048
STANDARDISING_TEXTS = 512


def with_text_vectors(
    examples: list[dict[str, np.ndarray]], model: Any, precision: str, progress: bool, cache: Path | None = None
) -> list[dict[str, np.ndarray]]:
    """The examples, with `text_vectors` in place of `input_ids`."""
    texts = list(map(token_ids, examples))
    keys = [[hashlib.sha256(ids.tobytes()).digest() for ids in example] for example in texts]
    unique = {key: ids for row in zip(keys, texts, strict=True) for key, ids in zip(*row, strict=True)}
    with mixed_precision(precision if model.text_encoder.is_pretrained else "fp32", model.device):
        vectors = _vectors(unique, model, progress, cache)
    return [
        {name: value for name, value in example.items() if name != "input_ids"}
        | {
            "text_vectors": np.array([vectors[key] for key in row], np.float32).reshape(
                -1, model.text_encoder.output_size
            )
        }
        for example, row in zip(examples, keys, strict=True)
    ]


def token_ids(example: dict[str, np.ndarray]) -> list[np.ndarray]:
    """Those of each of its texts."""
    return np.split(example["input_ids"], np.cumsum(example["text_lengths"]))[:-1]


@torch.no_grad()
def fit_standardiser(model: Any, examples: list[dict[str, np.ndarray]]) -> None:
    """If the model has one that is new, on an even sample of the texts."""
    for standardiser in model.modules():
        if isinstance(standardiser, Standardiser) and not standardiser.is_fitted():
            is_read = "text_vectors" in examples[0]
            texts = [text for each in examples for text in (each["text_vectors"] if is_read else token_ids(each))]
            sample = texts[:: math.ceil(len(texts) / STANDARDISING_TEXTS)]
            standardiser.fit(torch.from_numpy(np.stack(sample)) if is_read else _read(model, sample))


@torch.no_grad()
def _read(model: Any, texts: list[np.ndarray]) -> torch.Tensor:
    tokens = torch.from_numpy(np.concatenate(texts)).to(model.device)
    return model.text_encoder.eval()(tokens, np.array([len(text) for text in texts]))[0].float().cpu()


def _store_path(model: Any, cache: Path) -> Path:
    config, is_mixed = model.config, torch.is_autocast_enabled(model.device.type)
    settings = config.word_pooling, config.piece_tokens, config.prefix_ids, config.suffix_ids, is_mixed
    name = hashlib.sha256(rounded_digest(model.text_encoder) + repr(settings).encode()).hexdigest()[:32]
    (cache / f"{name}.sqlite").touch(0o600)
    return cache / f"{name}.sqlite"


def _vectors(texts: dict[bytes, np.ndarray], model: Any, progress: bool, cache: Path | None) -> dict[bytes, np.ndarray]:
    with closing(sqlite3.connect(_store_path(model, cache) if cache else ":memory:", timeout=60)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        found = {key: store.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone() for key in texts}
        vectors = {key: np.frombuffer(row[0], np.float32) for key, row in found.items() if row}
        missing = sorted(texts.keys() - vectors.keys(), key=lambda key: (len(texts[key]), key))
        starts = range(0, len(missing), TEXTS_AT_ONCE)
        for start in tqdm(starts, "Encoding texts", disable=not progress or len(starts) < 2):
            keys = missing[start : start + TEXTS_AT_ONCE]
            vectors.update(zip(keys, _read(model, [texts[key] for key in keys]).numpy(), strict=True))
            with store:
                store.executemany("REPLACE INTO vectors VALUES (?, ?)", [(key, vectors[key].tobytes()) for key in keys])
    return vectors
