"""The finished encoder: how it is saved, and its vectors for the models that are trained on top of it."""

import copy
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import BertModel, TokenizersBackend

from hf_sern.runtime.quantisation import integer_rows, quantise_weight

from .encoder import Training
from .student import PRODUCTS
from .teachers import mean_states
from .vocabulary import SPECIALS

PIECE_TOKENS = 126
HEADS_FILE = "heads.safetensors"


def save_encoder(training: Training, tokenizer: Tokenizer, folder: Path) -> None:
    """A plain BERT folder, with the linear heads beside it. Neither storing nor int8 changes its weights."""
    bert = copy.deepcopy(training.student.bert)
    for module in bert.modules():
        if isinstance(module, nn.Linear):
            module.weight.data = torch.from_numpy(on_grid(module.weight.data.numpy()))
    table = bert.embeddings.word_embeddings.weight.data[training.rows].numpy()
    bert.half().float().embeddings.word_embeddings.weight.data = torch.from_numpy(np.multiply(*integer_rows(table)))
    partial = folder.with_suffix(".partial")
    bert.save_pretrained(partial)
    specials = dict(zip(("cls_token", "pad_token", "sep_token", "unk_token"), SPECIALS, strict=True))
    backend = Tokenizer.from_str(tokenizer.to_str())
    TokenizersBackend(tokenizer_object=backend, model_max_length=PIECE_TOKENS + 2, **specials).save_pretrained(partial)
    save_file(training.heads.state_dict(), partial / HEADS_FILE)
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)


def on_grid(weight: np.ndarray) -> np.ndarray:
    """Weights that `quantise_weight` leaves as they are. Rounding can move a row's scale, so it is done repeatedly."""
    for _ in range(8):
        integers, scale = quantise_weight(weight)
        weight = integers * scale[:, None]
    return weight


class Frozen:
    """Each text's vector, as the models' text encoder makes it, computed once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.bert = BertModel.from_pretrained(
            folder, add_pooling_layer=False, dtype=PRODUCTS, attn_implementation="eager"
        )
        self.known: dict[str, np.ndarray] = {}

    def __call__(self, texts: Sequence[str]) -> Tensor:
        if missing := [text for text in dict.fromkeys(texts) if text not in self.known]:
            encodings = self.tokenizer.encode_batch_fast(missing, add_special_tokens=False)
            pieces = [
                (owner, ids[start : start + PIECE_TOKENS], max(len(ids), 1))
                for owner, ids in enumerate(encoding.ids for encoding in encodings)
                for start in range(0, max(len(ids), 1), PIECE_TOKENS)
            ]
            states = mean_states(self.bert, [[0, *ids, 2] for _, ids, _ in pieces])
            vectors = np.zeros((len(missing), states.shape[1]), np.float32)
            for state, (owner, ids, length) in zip(states, pieces, strict=True):
                vectors[owner] += state * max(len(ids), 1) / length
            self.known.update(zip(missing, vectors, strict=True))
        return torch.from_numpy(np.array([self.known[text] for text in texts]))
