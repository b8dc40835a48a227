"""Sentence vectors on a CPU, and a store that keeps them on disk."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from transformers import PreTrainedModel

from hf_sern.training.hardware import mixed_precision

SHARD, BATCH_TOKENS = 10_000, 1024


def remembered(folder: Path, texts: Iterable[str], compute: Callable[[list[str]], np.ndarray]) -> dict[str, np.ndarray]:
    """`compute`'s row for each text, and for all that it was given before."""
    folder.mkdir(parents=True, exist_ok=True)
    known: dict[str, np.ndarray] = {}
    for path in sorted(folder.glob("*.json")):
        known.update(zip(json.loads(path.read_bytes()), np.load(path.with_suffix(".npy")), strict=True))
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    for start in range(0, len(missing), SHARD):
        shard, path = missing[start : start + SHARD], folder / f"{len(known):08}.json"
        rows = compute(shard).astype(np.float16)
        np.save(path.with_suffix(".npy"), rows)
        path.write_text(json.dumps(shard), encoding="utf-8")
        known.update(zip(shard, rows, strict=True))
    return known


@torch.inference_mode()
def mean_states(model: PreTrainedModel, token_lists: list[list[int]]) -> np.ndarray:
    """Texts of one length are read together, so nothing is padded."""
    lengths = np.array([len(tokens) for tokens in token_lists])
    vectors = np.zeros((len(lengths), model.config.hidden_size), np.float32)
    for length in np.unique(lengths):
        places = np.flatnonzero(lengths == length)
        for batch in np.array_split(places, -(-len(places) * length // BATCH_TOKENS)):
            with mixed_precision("auto", model.device):
                states = model(input_ids=torch.tensor([token_lists[place] for place in batch], device=model.device))[0]
            vectors[batch] = states.float().mean(1).cpu().numpy()
    return vectors
