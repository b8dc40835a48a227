"""A frozen encoder reads each text once. Its vectors are kept on disk, for other seeds, folds and heads."""

import hashlib
import sqlite3
from contextlib import closing
from typing import Any

import numpy as np
import torch
from huggingface_hub import cached_assets_path
from tqdm.auto import tqdm

from ..models.modeling_digest import rounded_digest
from .hardware import mixed_precision

TEXTS_AT_ONCE = 2048


def with_text_vectors(
    examples: list[dict[str, np.ndarray]], model: Any, precision: str, progress: bool
) -> list[dict[str, np.ndarray]]:
    """The examples, with `text_vectors` in place of `input_ids`."""
    texts = [np.split(example["input_ids"], np.cumsum(example["text_lengths"]))[:-1] for example in examples]
    keys = [[hashlib.sha256(ids.tobytes()).digest() for ids in example] for example in texts]
    unique = {key: ids for row in zip(keys, texts, strict=True) for key, ids in zip(*row, strict=True)}
    with mixed_precision(precision if model.text_encoder.is_pretrained else "fp32", model.device):
        vectors = _vectors(unique, model, progress)
    return [
        {name: value for name, value in example.items() if name != "input_ids"}
        | {
            "text_vectors": np.array([vectors[key] for key in row], np.float32).reshape(
                -1, model.text_encoder.output_size
            )
        }
        for example, row in zip(examples, keys, strict=True)
    ]


def open_store(model: Any) -> sqlite3.Connection:
    config, is_mixed = model.config, torch.is_autocast_enabled(model.device.type)
    settings = config.word_pooling, config.piece_tokens, config.prefix_ids, config.suffix_ids, is_mixed
    name = hashlib.sha256(rounded_digest(model.text_encoder) + repr(settings).encode()).hexdigest()[:32]
    store = sqlite3.connect(cached_assets_path("hf_sern", subfolder="text_vectors") / f"{name}.sqlite", timeout=60)
    store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
    return store


def _vectors(texts: dict[bytes, np.ndarray], model: Any, progress: bool) -> dict[bytes, np.ndarray]:
    encoder = model.text_encoder.eval()
    with closing(open_store(model)) as store:
        found = {key: store.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone() for key in texts}
        vectors = {key: np.frombuffer(row[0], np.float32) for key, row in found.items() if row}
        missing = sorted(texts.keys() - vectors.keys(), key=lambda key: (len(texts[key]), key))
        for start in tqdm(range(0, len(missing), TEXTS_AT_ONCE), "Encoding texts", disable=not (progress and missing)):
            keys = missing[start : start + TEXTS_AT_ONCE]
            tokens = torch.from_numpy(np.concatenate([texts[key] for key in keys])).to(model.device)
            with torch.inference_mode():
                encoded = encoder(tokens, np.array([len(texts[key]) for key in keys]))[0].float().cpu().numpy()
            vectors.update(zip(keys, encoded, strict=True))
            with store:
                store.executemany("REPLACE INTO vectors VALUES (?, ?)", [(key, vectors[key].tobytes()) for key in keys])
    return vectors
