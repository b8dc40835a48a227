"""The two models that the encoder learns from. What they say of a text is kept on disk, and never asked twice."""

import copy
import json
import subprocess
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from hf_sern import SernForTokenClassification, SernTokenizer

from .student import PRODUCTS

RELEASE = "7836673"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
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
            states = model(input_ids=torch.tensor([token_lists[place] for place in batch]))[0]
            vectors[batch] = states.float().mean(1).numpy()
    return vectors


@cache
def _multilingual() -> tuple[PreTrainedTokenizerBase, PreTrainedModel]:
    model = AutoModel.from_pretrained(MULTILINGUAL, dtype=PRODUCTS, attn_implementation="eager")
    return AutoTokenizer.from_pretrained(MULTILINGUAL), model


def meanings(work_dir: Path, texts: Iterable[str], name: str = "meanings") -> dict[str, np.ndarray]:
    """The 12-layer encoder's sentence vectors."""

    def compute(texts: list[str]) -> np.ndarray:
        tokenizer, model = _multilingual()
        return mean_states(model, tokenizer(texts, truncation=True, max_length=128)["input_ids"])

    return remembered(work_dir / name, texts, compute)


def released_folder(work_dir: Path, task: str = "dialog-emotion") -> Path:
    """An English model that release 0.2.0 bundled, from the project's history."""
    folder = work_dir / "released" / task
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        if not (folder / name).exists():
            stored = f"{RELEASE}:src/hf_sern/pretrained/{task}/{name}"
            (folder / name).write_bytes(subprocess.check_output(["git", "show", stored], cwd=Path(__file__).parent))
    return folder


@cache
def released_model(work_dir: Path) -> SernForTokenClassification:
    return SernForTokenClassification.from_pretrained(released_folder(work_dir), dtype=torch.float32).eval()


def released_vectors(work_dir: Path, texts: Iterable[str]) -> dict[str, np.ndarray]:
    def compute(texts: list[str]) -> np.ndarray:
        model = released_model(work_dir)
        backbone: Any = copy.deepcopy(model.text_encoder.reader.backbone)
        backbone.to(PRODUCTS)
        backbone.set_attn_implementation("eager")
        encodings = SernTokenizer.from_pretrained(released_folder(work_dir)).encode_texts(texts)
        before, after = model.config.prefix_ids, model.config.suffix_ids
        return mean_states(backbone, [before + encoding.ids[:126] + after for encoding in encodings])

    return remembered(work_dir / "released_vectors", texts, compute)


@torch.inference_mode()
def released_emotions(work_dir: Path, vectors: np.ndarray) -> np.ndarray:
    """Its probabilities for turns that stand alone."""
    turns = torch.from_numpy(vectors).float()[:, None]
    lengths = torch.ones(len(turns), 1, dtype=torch.long)
    return released_model(work_dir)(text_vectors=turns, text_lengths=lengths).logits[:, 0].softmax(-1).numpy()
