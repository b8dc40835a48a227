"""Trains the shared encoder: four layers of the multilingual one, on every kind of label at once."""

import logging
import random
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoTokenizer, BertModel

from .batches import VECTOR_SIZE, Batch, batches
from .lines import EMOTIONS, FEELINGS
from .mix import Source
from .student import Student
from .teachers import MULTILINGUAL
from .vocabulary import first_embeddings, shortcodes

logger = logging.getLogger(__name__)

LAYERS = (0, 2, 4, 6)  # these learned faster than the first four
CYCLES = (4_600, 4_000)  # in each, the rate warms up, stays and decays to nothing
STEPS, WARM_UP, DECAY_SHARE, SAVE_EVERY = sum(CYCLES), 80, 0.7, 100
RATE, EMBEDDING_RATE = 2.5e-4, 2.5e-4
# For the inputs of query, key and value, of attention's output, and of the two feed-forward layers. They start
# SLACK times as wide, which is where the pretrained model's outliers are.
CAPS, SLACK, TIGHTENING_STEPS = (4.0, 1.5, 4.5, 2.5), 10.0, 900
LOSS_WEIGHTS = {"emotion": 1.0, "affect": 3.0, "feelings": 0.6, "meaning": 4.0, "released": 2.0}
EXCESS_WEIGHT, USUAL_TEXTS = 0.01, 100
OUTPUTS = {"emotion": len(EMOTIONS), "affect": 2, "feelings": len(FEELINGS), "meaning": VECTOR_SIZE}
OUTPUTS["released"] = VECTOR_SIZE


def first_bert(tokenizer: Tokenizer) -> BertModel:
    bert = BertModel.from_pretrained(MULTILINGUAL, add_pooling_layer=False)
    original = AutoTokenizer.from_pretrained(MULTILINGUAL).backend_tokenizer
    original.no_padding()
    table = first_embeddings(tokenizer, original, bert.embeddings.word_embeddings.weight.detach().numpy())
    bert.embeddings.word_embeddings = nn.Embedding.from_pretrained(torch.from_numpy(table))
    bert.encoder.layer = nn.ModuleList(bert.encoder.layer[number] for number in LAYERS)
    changes = {"num_hidden_layers": len(LAYERS), "vocab_size": len(table), "pad_token_id": 1}
    bert.config.update(changes | {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0})
    return bert


def label_losses(outputs: dict[str, Tensor], targets: dict[str, Tensor]) -> dict[str, Tensor]:
    """Each line's loss on each kind of label, and 0 where it has none."""
    filled = {name: target.nan_to_num() for name, target in targets.items()}
    feelings = functional.binary_cross_entropy_with_logits(outputs["feelings"], filled["feelings"], reduction="none")
    cells = {
        "emotion": -filled["emotion"] * outputs["emotion"].log_softmax(-1),
        "affect": (outputs["affect"] - filled["affect"]) ** 2,
        "feelings": feelings,
    }
    return {name: (losses * ~targets[name].isnan()).sum(-1) for name, losses in cells.items()}


def pace_at(step: int) -> float:
    """The share of the highest learning rate."""
    for length in CYCLES:
        if step < length:
            break
        step -= length
    return min((step + 1) / WARM_UP, 1, (length - step) / (length * DECAY_SHARE))


class Training(nn.Module):
    """The student with its linear heads, and the state of their optimisers."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.student = Student(first_bert(tokenizer), torch.tensor([CAPS] * len(LAYERS)))
        self.heads = nn.ModuleDict({name: nn.Linear(VECTOR_SIZE, size) for name, size in OUTPUTS.items()})
        nn.init.constant_(self.heads["feelings"].bias, -3.5)
        self.heads["meaning"].weight.data = torch.eye(VECTOR_SIZE) * 0.5
        self.step = nn.Buffer(torch.tensor(0))
        self.centres = nn.Buffer(torch.zeros(2, VECTOR_SIZE))  # of the two teachers' vectors
        self.row_squares = nn.Buffer(torch.zeros(2, tokenizer.get_vocab_size()))  # Adam's second moment, and its weight
        vocabulary = tokenizer.get_vocab()
        self.rows = torch.arange(len(vocabulary))  # a shortcode has the row of its emoji
        for code, symbol in shortcodes().items():
            self.rows[vocabulary[code]] = vocabulary[symbol]
        trained = [each for each in self.student.parameters() if each.requires_grad]
        groups = [
            {"params": [each for each in trained if each.ndim == 2], "scale": 1, "weight_decay": 0.05},
            {"params": [each for each in trained if each.ndim == 1], "scale": 5},  # the outliers come from these
            {"params": list(self.heads.parameters()), "scale": 4},
        ]
        self.optimiser = torch.optim.AdamW(groups, RATE, (0.9, 0.98), weight_decay=0.0, fused=True)

    def learn(self, batch: Batch) -> dict[str, float]:
        step, table = int(self.step), self.student.bert.embeddings.word_embeddings.weight
        pace = pace_at(step)
        rows, places = self.rows[batch.ids].unique(return_inverse=True)
        words = table[rows].requires_grad_()
        slack = SLACK ** max(1 - step / TIGHTENING_STEPS, 0)
        texts = len(batch.targets["emotion"])
        vectors, excess = self.student(words.index_select(0, places), batch.positions, batch.owners, texts, slack)
        losses = self._losses(vectors, batch) | {"excess": excess * EXCESS_WEIGHT}
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_([words, *self.parameters()], 5.0, foreach=True)
        for group in self.optimiser.param_groups:
            group["lr"] = RATE * pace * group["scale"]
        self.optimiser.step()
        self.optimiser.zero_grad()
        assert words.grad is not None
        squares = torch.stack([words.grad.square().mean(1), torch.ones(len(rows))])
        self.row_squares[:, rows] = squares = 0.95 * self.row_squares[:, rows] + 0.05 * squares
        table[rows] -= EMBEDDING_RATE * pace * words.grad / ((squares[0] / squares[1]).sqrt()[:, None] + 1e-8)
        self.step += 1
        return {name: loss.item() for name, loss in losses.items()}

    def _losses(self, vectors: Tensor, batch: Batch) -> dict[str, Tensor]:
        dropped = functional.dropout(vectors, 0.1)
        outputs = {name: self.heads[name](dropped) for name in batch.weights}
        losses = {name: loss * batch.weights[name] for name, loss in label_losses(outputs, batch.targets).items()}
        for name, centre in zip(("meaning", "released"), self.centres, strict=True):
            known = ~batch.targets[name][:, 0].isnan()
            target = batch.targets[name][known]
            centre.lerp_(target.mean(0), 1 / (int(self.step) + 1))
            losses[name] = 1 - functional.cosine_similarity(self.heads[name](vectors[known]), target - centre)
        return {name: loss.sum() * LOSS_WEIGHTS[name] / USUAL_TEXTS for name, loss in losses.items()}


def train_encoder(sources: dict[str, Source], tokenizer: Tokenizer, checkpoint: Path, until: int = STEPS) -> Training:
    """Goes on from `checkpoint`, if there is one."""
    training = Training(tokenizer)
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        training.load_state_dict(saved["training"])
        training.optimiser.load_state_dict(saved["optimiser"])
    stream, recent = batches(sources, tokenizer, random.Random(int(training.step))), defaultdict(list)
    while training.step < until:
        for name, loss in training.learn(next(stream)).items():
            recent[name].append(loss)
        if training.step % 50 == 0:
            means = " ".join(f"{name} {np.mean(recent.pop(name)):.3f}" for name in list(recent))
            logger.info("%s step %d %s", time.strftime("%X"), training.step, means)
        if training.step % SAVE_EVERY == 0 or training.step == until:
            state = {"training": training.state_dict(), "optimiser": training.optimiser.state_dict()}
            torch.save(state, checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
    return training
