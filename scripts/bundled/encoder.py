"""Trains the shared encoder: four layers of the multilingual one, on the teacher's labels and both models' vectors."""

import random
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from .batches import Batch, Source, batches, drawn
from .labeller import Labeller
from .rounding import Rounding
from .starts import multilingual

LAYERS = (0, 2, 4, 6)  # these learned faster than the first four
STEPS, BATCH_SIZE, DROPOUT = 9_000, 896, 0.03
RATE, EMBEDDING_RATE = 4e-4, 2e-4
SLACK, TIGHTENING_SHARE = 10.0, 0.15  # the caps start this many times as wide, where the pretrained outliers are
MEANING_WEIGHT, TEACHER_WEIGHT, EXCESS_WEIGHT = 3.0, 1.5, 0.25


def train_encoder(sources: dict[str, Source], tokenizer: Tokenizer, work_dir: Path, steps: int = STEPS) -> Labeller:
    torch.manual_seed(0)
    bert = multilingual(tokenizer, work_dir)
    bert.encoder.layer = nn.ModuleList(bert.encoder.layer[number] for number in LAYERS)
    bert.config.num_hidden_layers = len(LAYERS)
    for name, module in bert.named_modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0 if "attention.self" in name else DROPOUT
    student, rounding, size = Labeller(bert, tokenizer), Rounding(bert), bert.config.hidden_size
    rounding.slack = SLACK

    sample = [line.vectors for line, _ in drawn(sources, 5000, random.Random(0)) if line.vectors is not None]
    centre = torch.from_numpy(np.mean(sample, 0, dtype=np.float32)).to(bert.device)
    projection = nn.Linear(size, len(centre), device=bert.device)
    projection.weight.data[:size] = torch.eye(size) * 0.5

    def more_losses(vectors: Tensor, batch: Batch, done: float) -> dict[str, Tensor]:
        wanted, found = batch.targets["vectors"] - centre, projection(vectors)
        known, wanted = ~wanted[:, 0].isnan(), wanted.nan_to_num(1.0)

        def distance(part: slice) -> Tensor:
            return ((1 - functional.cosine_similarity(found[:, part], wanted[:, part])) * known).mean()

        rounding.slack = SLACK ** max(1 - done / TIGHTENING_SHARE, 0)
        return {
            "meaning": MEANING_WEIGHT * distance(slice(size)),
            "teacher": TEACHER_WEIGHT * distance(slice(size, None)),
            "excess": EXCESS_WEIGHT * (rounding.excess() * (batch.rows.owners < batch.rows.texts)).mean(),
        }

    layers, tables = list(bert.encoder.parameters()), list(bert.embeddings.parameters())
    groups = [
        {"params": [each for each in tables if each.ndim == 2], "lr": EMBEDDING_RATE},
        {"params": [each for each in layers if each.ndim == 2], "lr": RATE, "weight_decay": 0.05},
        {"params": [each for each in layers + tables if each.ndim == 1], "lr": RATE * 4},  # the outliers' source
        {"params": [*student.heads.parameters(), *projection.parameters()], "lr": RATE * 3},
    ]
    with rounding.applied():
        student.fit(batches(sources, tokenizer, BATCH_SIZE, steps), steps, groups, more_losses)
    return student
