"""Trains SERN's top and its heads on the frozen encoder's vectors."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import BertModel

from hf_sern import SernConfig, SernForTokenClassification
from hf_sern.models.engine_heads import NUMBER, SEVERAL_LABELS

from .batches import targets_of
from .dialogs import with_mood
from .encoder import LOSS_WEIGHTS, label_losses
from .frozen import HEADS_FILE, PIECE_TOKENS, Frozen
from .lines import EMOTIONS, FEELINGS, NEGATIVE, TROUBLED, Chat, Line, flat, shares

SHAPE = {"dialog_hidden_size": 128, "attention_score": "general", "window": 20, "speaker_aware": True, "residual": True}
BATCH_TURNS = 256
TROUBLE = np.array([0.15, 0, 0.1, 0, 0, 0.75, 0], np.float32)  # mostly disappointment


class Settings(NamedTuple):
    epochs: int = 2
    rate: float = 1e-3
    dropout: float = 0.25
    blurred: float = 0.15  # the share of a dialog's turns whose vector is half replaced by noise
    carried: float = 0.2  # see `with_mood`
    unhappy: float = 4.0  # how much more a customer's negative turn weighs
    meld: float = 2.5
    rare: float = 1.6  # how much more a comment's rare emotion weighs
    meld_rare: float = 2.0  # and one of MELD's
    troubled: float = 0.95  # the share of negative emotions in a customer's turn that states a problem, and no feeling
    seed: int = 0


class Dialog(NamedTuple):
    vectors: Tensor
    speakers: Tensor
    targets: dict[str, Tensor]
    weights: Tensor


def new_model(frozen: Frozen, sample: Tensor, dropout: float) -> SernForTokenClassification:
    """It starts as the encoder's own linear heads, with no regard for history."""
    bert = BertModel.from_pretrained(frozen.folder, add_pooling_layer=False)
    config = SernConfig(
        **SHAPE,
        encoder_config=bert.config,
        vocab_size=bert.config.vocab_size,
        prefix_ids=[0],
        suffix_ids=[2],
        piece_tokens=PIECE_TOKENS,
        word_pooling="mean",
        standardise=True,
        dropout=dropout,
        id2label=dict(enumerate(EMOTIONS)),
        label2id={name: number for number, name in enumerate(EMOTIONS)},
        heads={
            "valence": {"problem_type": NUMBER, "bounds": [-1, 1]},
            "arousal": {"problem_type": NUMBER, "bounds": [0, 1]},
            "feelings": {"problem_type": SEVERAL_LABELS, "labels": list(FEELINGS)},
        },
    )
    model = SernForTokenClassification(config)
    model.text_encoder.reader.backbone.load_state_dict(bert.state_dict())
    context, heads = model.context, load_file(frozen.folder / HEADS_FILE)
    context.standardiser.fit(sample)
    starts = [(context.classifier, "emotion", slice(None)), (context.heads["feelings"], "feelings", slice(None))]
    starts += [(context.heads["valence"], "affect", slice(1)), (context.heads["arousal"], "affect", slice(1, 2))]
    for layer, name, rows in starts:
        weight, bias = heads[f"{name}.weight"][rows], heads[f"{name}.bias"][rows]
        layer.weight.data.zero_()[:, -weight.shape[1] :] = weight * context.standardiser.deviation
        layer.bias.data = bias + weight @ context.standardiser.mean
    return model


def train_top(frozen: Frozen, chats: dict[str, list[Chat]], settings: Settings) -> SernForTokenClassification:
    rng = random.Random(settings.seed)
    torch.manual_seed(settings.seed)
    every = frozen([line.text for each in chats.values() for line in flat(each)])
    model = new_model(frozen, every, settings.dropout)
    dialogs = [_dialog(frozen, chat, name, settings) for name, each in chats.items() for chat in each]
    steps = [batch for _ in range(settings.epochs) for batch in _batches(dialogs, rng)]
    outputs = [*model.context.classifier.parameters(), *model.context.heads.parameters()]
    others = [each for each in model.context.parameters() if not any(each is output for output in outputs)]
    optimiser = torch.optim.AdamW([{"params": others}, {"params": outputs}], weight_decay=0.05, fused=True)
    rates = [settings.rate, settings.rate / 4]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, len(steps), pct_start=0.05, cycle_momentum=False)
    model.train()
    for batch in steps:
        vectors = pad_sequence([each.vectors for each in batch], True)
        if vectors.shape[1] > 1:
            noise = every[torch.randint(len(every), vectors.shape[:2])]
            vectors = vectors.lerp(noise, 0.5 * (torch.rand(*vectors.shape[:2], 1) < settings.blurred))
        read = _outputs(model, vectors, [each.speakers for each in batch])
        losses = label_losses(read, {name: torch.cat([each.targets[name] for each in batch]) for name in read})
        losses["emotion"] = losses["emotion"] * torch.cat([each.weights for each in batch])
        (sum(loss.sum() * LOSS_WEIGHTS[name] for name, loss in losses.items()) / BATCH_TURNS).backward()
        torch.nn.utils.clip_grad_norm_(model.context.parameters(), 2.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    model.context.half().float()  # as it is stored
    return model.eval()


def choose_thresholds(model: SernForTokenClassification, frozen: Frozen, comments: list[Line]) -> None:
    """For each feeling the best F1 on `comments`, smoothed over neighbouring thresholds since some are rare."""
    scores = outputs_of(model, frozen, [[line] for line in comments])["feelings"].sigmoid().numpy()
    true, grid = targets_of(comments)["feelings"].numpy(), np.arange(0.05, 0.7, 0.01)
    passed = scores >= grid[:, None, None]
    f1 = 2 * (passed * true).sum(1) / (passed.sum(1) + true.sum(0))
    nearness = np.exp(-(((grid[:, None] - grid) / 0.06) ** 2))
    smoothed = nearness @ f1 / nearness.sum(1, keepdims=True)
    model.config.heads["feelings"]["thresholds"] = grid[smoothed.argmax(0)].round(2).tolist()


@torch.no_grad()
def outputs_of(model: SernForTokenClassification, frozen: Frozen, chats: list[Chat]) -> dict[str, Tensor]:
    vectors = frozen([line.text for line in flat(chats)]).split([len(chat) for chat in chats])
    parts = [
        _outputs(model, pad_sequence(list(vectors[at : at + 64]), True), list(map(speakers_of, chats[at : at + 64])))
        for at in range(0, len(chats), 64)
    ]
    return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}


def speakers_of(chat: Chat) -> Tensor:
    speakers = [line.speaker for line in chat]
    return torch.tensor([speakers.index(speaker) for speaker in speakers])


def _outputs(model: SernForTokenClassification, vectors: Tensor, speakers: list[Tensor]) -> dict[str, Tensor]:
    """A row for each real turn."""
    ids = pad_sequence(speakers, True, -1)
    output = model(text_vectors=vectors, text_lengths=ids.clamp(max=0), speaker_ids=ids)
    named = output.head_logits
    affect = torch.cat([named["valence"], named["arousal"]], -1)
    return {"emotion": output.logits[ids >= 0], "affect": affect[ids >= 0], "feelings": named["feelings"][ids >= 0]}


def _dialog(frozen: Frozen, chat: Chat, source: str, settings: Settings) -> Dialog:
    def weight(line: Line) -> float:
        is_rare = line.label not in ("joy", "neutral")
        if source == "meld":
            return settings.meld * (settings.meld_rare if is_rare else 1)
        if source in ("comments", "single goemotions", "single brighter") and is_rare:
            return settings.rare
        return settings.unhappy if line.speaker == "C" and line.label in NEGATIVE else 1.0

    troubled = (1 - settings.troubled) * shares([]) + settings.troubled * TROUBLE
    chat = [line._replace(emotion=troubled) if line.emotion is TROUBLED else line for line in chat]
    bare = [line._replace(meaning=None, released=None) for line in with_mood(chat, settings.carried)]
    vectors = frozen([line.text for line in chat])
    return Dialog(vectors, speakers_of(chat), targets_of(bare), torch.tensor([*map(weight, chat)]))


def _batches(dialogs: list[Dialog], rng: random.Random) -> Iterator[list[Dialog]]:
    """Dialogs of about one length go together, in a random order."""
    batches: list[list[Dialog]] = [[]]
    for dialog in sorted(dialogs, key=lambda dialog: len(dialog.vectors) * rng.uniform(0.8, 1.2)):
        if len(batches[-1]) * len(dialog.vectors) >= BATCH_TURNS:
            batches.append([])
        batches[-1].append(dialog)
    yield from rng.sample(batches, len(batches))
