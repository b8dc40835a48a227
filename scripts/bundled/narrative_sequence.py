"""Trains state of mind's sequence layer, and sets it on a model that reads each entry alone.

A hundred diaries are too few for a GRU over whole narrative vectors. This one learns from two numbers, each entry's
own valence and arousal. Those are linear in the vector, so its weights can then be widened to read the vector itself.
"""

import random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from hf_sern import HanForSequenceClassification, HanForStateOfMind, HanStateOfMindConfig
from hf_sern.corpora.schema import RATINGS
from hf_sern.models.engine_batching import ABSENT
from hf_sern.models.engine_heads import NUMBER

from .narrative_top import shape, squared_errors

SEQUENCE = {"sequence_hidden_size": 8, "residual": True, "baseline_dropout": 0.5}
STEPS, BATCH_SIZE, LONGEST, RATE, LABEL_WEIGHT = 500, 48, 24, 1e-2, 0.1
MEDIUM = 0.25  # a valence nearer to 0 than this
# The encoder has learned the training entries by heart in part. Noise makes them as unsure as new ones.
NOISE = (0.2, 0.08)
OUT_OF_THE_BLUE = 0.12  # the share of entries that give way to a written one, so that no past outweighs plain news


class Rated(NamedTuple):
    """Valence and arousal, (entries, 2): as each entry reads alone, and as it was rated."""

    read: Tensor
    rated: Tensor


def levels(valences: Tensor) -> Tensor:
    return (valences > -MEDIUM).long() + (valences >= MEDIUM).long()


def narrow_model() -> HanForStateOfMind:
    """Its narrative vectors are a valence and an arousal, and it starts by passing them on."""
    heads = {name: {"problem_type": NUMBER} for name in ("valence", "arousal")}
    config = HanStateOfMindConfig(**SEQUENCE, num_labels=3, sentence_encoder="fc", sentence_hidden_size=2, heads=heads)
    model = HanForStateOfMind(config)
    with torch.no_grad():
        for column, layer in zip((-2, -1), model.head_layers().values(), strict=True):
            layer.weight.zero_()[0, column] = 1
            layer.bias.zero_()
        model.classifiers[0].weight.zero_()[:, -2] = torch.tensor([-4.0, 0, 4])
    return model


def train_sequence(diaries: list[Rated], written: Rated, rng: random.Random) -> HanForStateOfMind:
    model = narrow_model().train()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, STEPS, pct_start=0.1, cycle_momentum=False)
    for _ in range(STEPS):
        read, rated, baseline = _batch(diaries, written, rng)
        logits, found = model.classify(read, model.checked_baseline(read[..., 0], baseline))
        given = ~rated[..., 0].isnan()
        label_loss = cross_entropy(logits[given], levels(rated[given][:, 0]))
        (squared_errors(found[given], rated[given]).mean() + LABEL_WEIGHT * label_loss).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return model.eval()


@torch.no_grad()
def widened(narrow: HanForStateOfMind, body: HanForSequenceClassification) -> HanForStateOfMind:
    """The model that gives what `narrow` gives for the valence and arousal of `body`."""
    model = HanForStateOfMind(HanStateOfMindConfig(**shape(body.text_encoder.reader.backbone, RATINGS), **SEQUENCE))
    layers = body.head_layers().values()
    matrix, offset = torch.cat([layer.weight for layer in layers]), torch.cat([layer.bias for layer in layers])
    top = {name: each for name, each in narrow.state_dict().items() if name.startswith(("sequence", "class", "heads"))}
    for name in [name for name in top if "weight" in name and "_hh" not in name]:
        start = 0 if name.startswith("sequence") else narrow.config.sequence_hidden_size
        before, affect, after = top[name].tensor_split([start, start + 2], 1)
        top[name] = torch.cat([before, affect @ matrix, after], 1)
        top[name.replace("weight", "bias")] = top[name.replace("weight", "bias")] + affect @ offset
    below = {name: each for name, each in body.state_dict().items() if not name.startswith(("class", "heads"))}
    model.load_state_dict(below | top)
    return model.eval()


def _batch(diaries: list[Rated], written: Rated, rng: random.Random) -> tuple[Tensor, Tensor, Tensor]:
    """Stretches of diaries. The rating before a stretch is its baseline."""
    stretches, baselines = [], []
    for diary in rng.choices(diaries, [min(len(each.read), 2 * LONGEST) for each in diaries], k=BATCH_SIZE):
        start = rng.randrange(max(len(diary.read) - LONGEST // 2, min(len(diary.read), 3)))
        stretches.append(torch.cat(diary, 1)[start : start + LONGEST])
        baselines.append(int(levels(diary.rated[start - 1, 0])) if start else ABSENT)
    read, rated = pad_sequence(stretches, True, torch.nan).split(2, -1)
    read = read.nan_to_num() + torch.randn_like(read) * torch.tensor(NOISE)
    others = torch.randint(len(written.read), read.shape[:2])
    swapped = (torch.rand(*read.shape[:2], 1) < OUT_OF_THE_BLUE) & ~rated.isnan()
    return (
        written.read[others].where(swapped, read),
        written.rated[others].where(swapped, rated),
        torch.tensor(baselines),
    )
