"""Trains HAN's two attention layers and its number heads, on the frozen encoder's token states."""

import random
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from transformers import BertModel

from hf_sern import HanConfig, HanForSequenceClassification, HanTokenizer
from hf_sern.corpora.schema import SENTIMENTS
from hf_sern.models.engine_batching import Budget
from hf_sern.models.engine_heads import NUMBER
from hf_sern.models.engine_sentences import ANY_LANGUAGE
from hf_sern.models.modeling_layers import read_in_groups

from .frozen import HEADS_FILE, PIECE_TOKENS
from .lines import Line
from .narrative_mix import Part, line_weights
from .teachers import mean_states

EPOCHS, BATCH_SIZE, DROPOUT, AROUSAL_WEIGHT = 3, 64, 0.15, 2.0
RATES = {"context": 4e-3, "projection": 6e-4, "dense": 1e-4, "heads": 6e-4}
# The sentence layer starts as this multiple of the identity, where tanh is nearly linear. A narrative's vector so keeps
# all that the encoder knows, for those who train other heads on it.
FIRST_GAIN = 0.3
# Every token's state carries its sentence's mood, so free attention settles on any word, such as "The". It is drawn
# towards the tokens that have a valence on their own, which makes its weights worth showing.
GUIDANCE, SHARPNESS = 0.1, 4.0
READ_TOKENS, GROUP = 1024, Budget(4096, 128)

Sentence = tuple[int, ...]


class TokenStates:
    """What the encoder makes of each sentence's tokens, computed once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        backend = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer = HanTokenizer.from_backend(backend, "[PAD]", "[UNK]", language=ANY_LANGUAGE)
        self.bert = BertModel.from_pretrained(folder, add_pooling_layer=False)
        self.known: dict[Sentence, Tensor] = {}

    @cached_property
    def strengths(self) -> Tensor:
        """How far each token of the sentences so far, read alone, is from a neutral valence."""
        heads, tokens = load_file(self.folder / HEADS_FILE), sorted({token for each in self.known for token in each})
        vectors = torch.from_numpy(mean_states(self.bert, [[0, token, 2] for token in tokens]))
        strengths = torch.zeros(self.bert.config.vocab_size)
        strengths[tokens] = (vectors @ heads["affect.weight"][0] + heads["affect.bias"][0]).abs()
        return strengths

    def sentences(self, text: str) -> list[Sentence]:
        return [(0, *sentence.ids[:PIECE_TOKENS], 2) for sentence in self.tokenizer.split(text).sentences]

    @torch.no_grad()
    def __call__(self, lines: Sequence[Line]) -> list[list[Tensor]]:
        narratives = [self.sentences(line.text) for line in lines]
        missing = sorted({sentence for each in narratives for sentence in each} - self.known.keys())
        for length in set(map(len, missing)):
            alike, size = [sentence for sentence in missing if len(sentence) == length], READ_TOKENS // length
            for batch in (alike[start : start + size] for start in range(0, len(alike), size)):
                self.known.update(zip(batch, self.bert(input_ids=torch.tensor(batch))[0], strict=True))
        return [[self.known[sentence] for sentence in each] for each in narratives]


def shape(bert: BertModel, labels: Sequence[str]) -> dict[str, Any]:
    """The config that both narrative models share."""
    bert.config.name_or_path = ""
    return {
        "encoder_config": bert.config,
        "vocab_size": bert.config.vocab_size,
        "prefix_ids": [0],
        "suffix_ids": [2],
        "piece_tokens": PIECE_TOKENS,
        "standardise": True,
        "sentence_encoder": "fc",
        "sentence_hidden_size": bert.config.hidden_size,
        "dropout": DROPOUT,
        "id2label": dict(enumerate(labels)),
        "label2id": {name: number for number, name in enumerate(labels)},
        "heads": {
            "valence": {"problem_type": NUMBER, "bounds": [-1, 1]},
            "arousal": {"problem_type": NUMBER, "bounds": [0, 1]},
        },
    }


@torch.no_grad()
def new_model(folder: Path, narratives: list[list[Tensor]]) -> HanForSequenceClassification:
    """It starts as the encoder's own heads on the mean of the sentences."""
    bert = BertModel.from_pretrained(folder, add_pooling_layer=False)
    model = HanForSequenceClassification(HanConfig(**shape(bert, SENTIMENTS)))
    reader, scale = model.text_encoder.reader, model.standardiser
    reader.backbone.load_state_dict(bert.state_dict())
    scale.fit(torch.stack([states.mean(0) for each in narratives[::4] for states in each]))
    dense = model.narrative_encoder.encoders[0].dense
    dense.weight.copy_(torch.eye(dense.in_features) * FIRST_GAIN)
    dense.bias.zero_()
    for summariser in (reader.summariser, model.narrative_encoder):
        summariser.attentions[0].context.weight.zero_()
    own = load_file(folder / HEADS_FILE)
    for layer, weight, bias in zip(model.head_layers().values(), own["affect.weight"], own["affect.bias"], strict=True):
        layer.weight.copy_(weight * scale.deviation / FIRST_GAIN)
        layer.bias.copy_(bias + weight @ scale.mean)
    return model


def affect(model: HanForSequenceClassification, narratives: list[list[Tensor]]) -> Tensor:
    """Each narrative's valence and arousal."""
    sentences = [states for each in narratives for states in each]
    lengths, counts = np.array([len(each) for each in sentences]), np.array([len(each) for each in narratives])
    vectors = read_in_groups(model.text_encoder.reader.summariser, torch.cat(sentences), lengths, None, GROUP)
    vectors = model.dropout(model.standardiser(vectors[0]))
    return model.heads(read_in_groups(model.narrative_encoder, vectors, counts, None, GROUP)[0])


@torch.no_grad()
def predicted(model: HanForSequenceClassification, narratives: list[list[Tensor]]) -> Tensor:
    return torch.cat([affect(model, narratives[at : at + 128]) for at in range(0, len(narratives), 128)])


def ratings(lines: Sequence[Line]) -> Tensor:
    return torch.tensor([(line.valence, line.arousal) for line in lines], dtype=torch.float32)


def squared_errors(found: Tensor, wanted: Tensor) -> Tensor:
    return ((found - wanted.nan_to_num()) ** 2 * ~wanted.isnan()) @ torch.tensor([1, AROUSAL_WEIGHT])


def train_top(states: TokenStates, parts: dict[str, Part], rng: random.Random) -> HanForSequenceClassification:
    lines = [line for part in parts.values() for line in part.lines]
    weights = torch.from_numpy(np.concatenate([line_weights(part) for part in parts.values()]))
    narratives, wanted = states(lines), ratings(lines)
    tokens = [torch.tensor([*chain(*states.sentences(line.text))]) for line in lines]
    model = new_model(states.folder, narratives).train()
    word_scores = model.text_encoder.reader.summariser.attentions[0]
    top = {name: weight for name, weight in model.named_parameters() if "backbone" not in name}
    groups = [{"params": [weight for name, weight in top.items() if kind in name]} for kind in RATES]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.0, fused=True)
    order = torch.tensor([index for _ in range(EPOCHS) for index in rng.sample(range(len(lines)), len(lines))])
    steps = order.split(BATCH_SIZE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, list(RATES.values()), len(steps), pct_start=0.05, cycle_momentum=False
    )
    for batch in steps:
        found = affect(model, [narratives[index] for index in batch.tolist()])
        guided = batch[: BATCH_SIZE // 4].tolist()
        scores = word_scores(torch.cat([sentence for index in guided for sentence in narratives[index]]))
        gaps = scores - SHARPNESS * states.strengths[torch.cat([tokens[index] for index in guided])]
        ((squared_errors(found, wanted[batch]) * weights[batch]).mean() + GUIDANCE * gaps.var()).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return model.eval()


@torch.no_grad()
def fit_sentiment(model: HanForSequenceClassification, valences: Tensor, wanted: Tensor) -> None:
    """The log odds of `positive` are a multiple of the valence, so that the two never disagree.

    The multiple is the likeliest one for narratives that nothing was trained on, with both classes weighing the same.
    """
    slopes = torch.arange(1, 10, 0.25)[:, None]
    losses = torch.nn.functional.softplus(-slopes * valences * wanted.sign())
    slope = slopes[(losses[:, wanted > 0].mean(1) + losses[:, wanted < 0].mean(1)).argmin()]
    sides, valence = torch.tensor([-0.5, 0.5]) * slope, model.head_layers()["valence"]
    model.classifier.weight.copy_(sides[:, None] * valence.weight)
    model.classifier.bias.copy_(sides * valence.bias)
