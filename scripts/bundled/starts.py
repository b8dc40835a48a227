"""The two pretrained models that the build starts from, with their embeddings cut to our vocabulary."""

from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer, PreTrainedModel

from .packing import PAD
from .vocabulary import first_embeddings

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LARGE = "FacebookAI/xlm-roberta-large"  # it has the same pieces
MASK = PAD  # our vocabulary has no mask, and nothing attends to padding


def multilingual(tokenizer: Tokenizer, work_dir: Path) -> PreTrainedModel:
    if not (folder := work_dir / "multilingual").exists():
        model = AutoModel.from_pretrained(MULTILINGUAL, add_pooling_layer=False)
        table = _cut(model.get_input_embeddings().weight, tokenizer)
        model.set_input_embeddings(nn.Embedding.from_pretrained(table))
        model.config.update({"vocab_size": len(table), "pad_token_id": PAD})
        model.save_pretrained(folder)
    return _on_device(AutoModel.from_pretrained(folder, add_pooling_layer=False))


def large(tokenizer: Tokenizer, work_dir: Path) -> PreTrainedModel:
    """With its head that fills in masks."""
    if not (folder := work_dir / "large").exists():
        model = AutoModelForMaskedLM.from_pretrained(LARGE)
        original = torch.cat([model.get_input_embeddings().weight, model.lm_head.bias[:, None]], 1)
        table = _cut(original, tokenizer)
        table[MASK] = original[-1].detach()
        model.get_input_embeddings().weight.data = table[:, :-1].contiguous()
        model.lm_head.bias.data = model.lm_head.decoder.bias.data = table[:, -1].contiguous()
        model.config.vocab_size = len(table)
        model.save_pretrained(folder)
    return _on_device(AutoModelForMaskedLM.from_pretrained(folder))


def _cut(table: torch.Tensor, tokenizer: Tokenizer) -> torch.Tensor:
    original = AutoTokenizer.from_pretrained(MULTILINGUAL).backend_tokenizer
    original.no_padding()
    return torch.from_numpy(first_embeddings(tokenizer, original, np.asarray(table.detach())))


def _on_device(model: PreTrainedModel) -> PreTrainedModel:
    return model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")
