"""The English dialog model that release 0.2.0 bundled."""

import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import torch

from hf_sern import SernForTokenClassification, SernTokenizer

from .vectors import mean_states, remembered

RELEASE = "7836673"


@cache
def released_model(work_dir: Path) -> SernForTokenClassification:
    """From the project's history."""
    folder = work_dir / "released"
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        if not (folder / name).exists():
            stored = f"{RELEASE}:src/hf_sern/pretrained/dialog-emotion/{name}"
            (folder / name).write_bytes(subprocess.check_output(["git", "show", stored], cwd=Path(__file__).parent))
    return SernForTokenClassification.from_pretrained(folder, dtype=torch.float32).eval()


def released_vectors(work_dir: Path, texts: Iterable[str]) -> dict[str, np.ndarray]:
    def compute(texts: list[str]) -> np.ndarray:
        model = released_model(work_dir)
        encodings = SernTokenizer.from_pretrained(work_dir / "released").encode_texts(texts)
        before, after = model.config.prefix_ids, model.config.suffix_ids
        return mean_states(
            model.text_encoder.reader.backbone, [before + encoding.ids[:126] + after for encoding in encodings]
        )

    return remembered(work_dir / "released_vectors", texts, compute)
