"""The top of SERN: an encoder over the turns, causal self-attention and the heads, with the state they carry."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import initialization

from .configuration_sern import SernConfig
from .engine_batching import ABSENT
from .modeling_heads import NamedHeads, on_scale
from .modeling_layers import Standardiser, masked_softmax, take_steps

# A head's penalty for each turn of distance, before the softplus. It starts at 0.2, or at 0.5 and 0.1 in a pair.
INITIAL_PENALTY, INITIAL_FADING = [-1.5], [-0.4, -2.2]


class SernState(NamedTuple):
    """All that later turns need of earlier ones. The newest turn is last; unused slots come first."""

    hidden: Tensor  # (dialogs, size): the GRU's state
    memory: Tensor  # (dialogs, slots, size): the dialog states that can still be attended to
    speaker_ids: Tensor  # (dialogs, slots): who spoke them, ABSENT in an unused slot


class TurnScore(nn.Module):
    """The three score functions of equation 11, for every pair of a current and an attended turn."""

    def __init__(self, kind: str, size: int) -> None:
        super().__init__()
        self.kind = kind
        if kind != "dot":
            self.query = nn.Linear(size, size, bias=False)
        if kind == "concat":  # W[h_t; h_s] = W_query h_t + W_key h_s
            self.key = nn.Linear(size, size, bias=False)
            self.direction = nn.Linear(size, 1, bias=False)

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        if self.kind == "concat":
            return self.direction(torch.tanh(self.query(queries)[:, :, None] + self.key(keys)[:, None]))[..., 0]
        return (queries if self.kind == "dot" else self.query(queries)) @ keys.transpose(1, 2)


class DialogContext(nn.Module):
    """Features of each turn in the light of the earlier ones."""

    def __init__(self, config: SernConfig, utterance_size: int) -> None:
        super().__init__()
        self.window, self.residual = config.remembered_turns, config.residual
        has_gru = config.dialog_encoder == "gru"
        self.size = utterance_size if config.dialog_encoder == "none" else config.dialog_hidden_size
        self.standardiser = Standardiser(utterance_size) if config.standardise else nn.Identity()
        self.dense = nn.Linear(utterance_size, self.size) if config.dialog_encoder == "fc" else None
        # nn.GRU applies the reset gate after U, where equation 3 applies it before.
        self.gru = nn.GRU(utterance_size, self.size, batch_first=True) if has_gru else None
        self.initial_hidden = nn.Parameter(torch.empty(self.size), requires_grad=has_gru)
        self.speaker_aware, self.fades = config.speaker_aware, config.attention_score == "distance"
        groups = 0 if config.attention_score == "none" else 1 + config.speaker_aware
        heads = groups * (len(INITIAL_FADING) if self.fades else 1)
        scored_heads = 0 if self.fades else heads
        self.scores = nn.ModuleList(TurnScore(config.attention_score, self.size) for _ in range(scored_heads))
        self.distance_penalty = nn.Parameter(torch.empty(heads)) if self.speaker_aware or self.fades else None
        self.dropout, self.turn_dropout = nn.Dropout(config.dropout), config.turn_dropout
        features = self.size * max(heads, 1)
        if config.residual:
            features += self.size + utterance_size if self.dense is None else self.size
        self.interaction = nn.Linear(features, config.interaction_size) if config.interaction_size else None
        self.output_size = features + (config.interaction_size or 0)

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.initial_hidden)
        if self.distance_penalty is not None:
            initial = (INITIAL_FADING if self.fades else INITIAL_PENALTY) * (1 + self.speaker_aware)
            initialization.copy_(self.distance_penalty, torch.tensor(initial))

    def initial_state(self, dialogs: int) -> SernState:
        hidden = self.initial_hidden.expand(dialogs, -1)
        return SernState(hidden, hidden.new_zeros(dialogs, 0, self.size), hidden.new_zeros(dialogs, 0).long())

    def forward(
        self, utterances: Tensor, speaker_ids: Tensor, hidden: Tensor, memory: Tensor, memory_speaker_ids: Tensor
    ) -> tuple[Tensor, ...]:
        """Continue dialogs by some turns: `utterances` is (dialogs, turns, size), `speaker_ids` ABSENT in padding.

        Takes the fields of a `SernState`. Returns features (dialogs, turns, size), the attention paid to the turn k
        steps back (dialogs, turns, k), and the fields of the state after each dialog's last real turn.
        """
        utterances, states = self._encode(utterances, hidden)
        keys = torch.cat([memory, states], 1)  # (dialogs, slots + turns, size)
        key_speakers = torch.cat([memory_speaker_ids, speaker_ids], 1)
        places = torch.arange(keys.shape[1], device=keys.device)
        now = places[memory.shape[1] :, None]
        distance = now - places  # (turns, slots + turns)
        visible = (distance >= 0) & (key_speakers != ABSENT)[:, None]
        if self.window is not None:
            visible = visible & (distance <= self.window)
        if self.training and self.turn_dropout:
            visible = visible & ((torch.rand_like(keys[:, None, :, 0]) >= self.turn_dropout) | (distance == 0))

        weights = self._attend(states, keys, visible, distance, speaker_ids[:, :, None] == key_speakers[:, None])
        output = self._features(utterances, states, keys, weights)

        attention = torch.stack(weights).sum(0).detach() if weights else visible.to(output.dtype)
        lags = places if self.window is None else places[: self.window + 1]
        by_lag = attention.gather(2, (now - lags).clamp(min=0).expand(attention.shape[0], -1, -1)) * (lags <= now)
        by_lag = by_lag / by_lag.sum(-1, keepdim=True).clamp(min=1)
        return output, by_lag, *self._next_state(hidden, states, keys, key_speakers, speaker_ids)

    def step(
        self, utterance: Tensor, speaker_id: Tensor, hidden: Tensor, memory: Tensor, memory_speaker_ids: Tensor
    ) -> tuple[Tensor, ...]:
        """`forward` for a live turn, where nothing is padded or out of sight, in a third of the operations.

        Returns its features, and the memory and its speakers with the turn added.
        """
        utterance, state = self._encode(utterance, hidden)
        keys, key_speakers = torch.cat([memory, state], 1), torch.cat([memory_speaker_ids, speaker_id], 1)
        distance = torch.arange(memory.shape[1], -1, -1, device=keys.device)
        visible = torch.ones(1, 1, 1, dtype=torch.bool, device=keys.device)
        weights = self._attend(state, keys, visible, distance, speaker_id == key_speakers)
        return self._features(utterance, state, keys, weights)[0], keys, key_speakers

    def _encode(self, utterances: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """The utterances as the layers see them, and the dialog state at each."""
        states = utterances = self.standardiser(utterances)  # (dialogs, turns, size)
        if self.dense is not None:
            states = self.dropout(nn.functional.gelu(self.dense(self.dropout(utterances)))).to(hidden.dtype)
        if self.gru is not None:
            states = self.gru(utterances, hidden[None].contiguous())[0]  # equations 1 to 3
        return utterances, states

    def _attend(self, states: Tensor, keys: Tensor, visible: Tensor, distance: Tensor, own: Tensor) -> list[Tensor]:
        """Equation 12, for each head."""
        if self.distance_penalty is None:
            return [masked_softmax(score(states, keys), visible) for score in self.scores]
        penalties = nn.functional.softplus(self.distance_penalty)
        masks = [visible & own, visible & ~own] if self.speaker_aware else [visible]
        if self.fades:
            masks = [mask for mask in masks for _ in INITIAL_FADING]
            faded = [torch.exp(-penalties[head] * distance.abs()) * mask for head, mask in enumerate(masks)]
            # Some weight goes to no turn at all, so that a single or distant turn counts for less than a run of them.
            return [weights / (weights.sum(-1, keepdim=True) + 0.5) for weights in faded]
        return [
            masked_softmax(self.scores[head](states, keys) - penalties[head] * distance, mask)
            for head, mask in enumerate(masks)
        ]

    def _features(self, utterances: Tensor, states: Tensor, keys: Tensor, weights: list[Tensor]) -> Tensor:
        parts = [head @ keys for head in weights] or [states]  # equation 13
        if self.residual:
            parts += [states, utterances] if self.dense is None else [states]
        features = torch.cat(parts, -1)
        if self.dense is None:  # or else the states have had their dropout
            features = self.dropout(features)
        if self.interaction is not None:
            features = torch.cat([features, self.dropout(nn.functional.gelu(self.interaction(features)))], -1)
        return features

    def _next_state(
        self, hidden: Tensor, states: Tensor, keys: Tensor, key_speakers: Tensor, speaker_ids: Tensor
    ) -> SernState:
        added = (speaker_ids != ABSENT).sum(1, keepdim=True)  # (dialogs, 1)
        hidden = take_steps(torch.cat([hidden[:, None], states], 1), added)[:, 0]
        # Shift each dialog right by its padding, so that its newest turn is last.
        slots = torch.arange(keys.shape[1], device=keys.device) - (states.shape[1] - added)
        if self.window is not None:
            slots = slots[:, -self.window :] if self.window else slots[:, :0]
        speakers = key_speakers.gather(1, slots.clamp(min=0)).masked_fill(slots < 0, ABSENT)
        return SernState(hidden, take_steps(keys, slots.clamp(min=0)), speakers)


class DialogClassifier(DialogContext):
    def __init__(self, config: SernConfig, utterance_size: int) -> None:
        super().__init__(config, utterance_size)
        self.main_head = config.main_head
        self.classifier = nn.Linear(self.output_size, config.num_labels)
        self.heads = NamedHeads(config, self.output_size)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:  # type: ignore[override]
        """The main head's logits in place of the features, and at the end those of the named heads."""
        features, *rest = super().forward(*inputs)
        return on_scale(self.main_head, self.classifier(features)), *rest, self.heads(features)

    def step(self, *inputs: Tensor) -> tuple[Tensor, ...]:  # type: ignore[override]
        """The logits of all heads, side by side, in place of the features."""
        features, *rest = super().step(*inputs)
        return torch.cat([on_scale(self.main_head, self.classifier(features)), self.heads(features)], -1), *rest
