"""SERN: Partaourides et al., "A Self-Attentive Emotion Recognition Network" (2019)."""

import hashlib
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from .collation import ABSENT
from .configuration_sern import SernConfig
from .dialog_context import DialogContext, SernState
from .layers import Standardiser
from .modeling_base import TextModel, label_loss, weights_digest
from .pipeline_dialog import DialogEmotionPipeline
from .ragged import scatter_rows
from .text_encoder import TextEncoder, unpad_texts

TURNS_AT_ONCE = 128  # attention is quadratic in this; a longer dialog goes on from the state


@dataclass
class SernOutput(ModelOutput):
    """
    Args:
        logits: (dialogs, turns, labels)
        state: Pass it to the next call to continue the dialogs.
        attentions: (dialogs, turns, k), the weight on the turn k steps back. Column 0 is the turn itself.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    state: SernState | None = None
    attentions: Tensor | None = None


class SernForTokenClassification(TextModel):
    """One label for each turn of a dialog, from that turn and the ones before it."""

    config_class = SernConfig
    pipeline_class = DialogEmotionPipeline

    def __init__(self, config: SernConfig) -> None:
        super().__init__(config)
        self.text_encoder = TextEncoder(config)
        self.context = DialogContext(config, self.text_encoder.output_size)
        self._fingerprint: tuple[Any, bytes] = None, b""
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        text_lengths: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        state: SernState | None = None,
        labels: Tensor | None = None,
        text_vectors: Tensor | None = None,
        attention_mask: Tensor | None = None,
        output_attentions: bool = False,
        **loss_kwargs: Any,
    ) -> SernOutput:
        """
        Args:
            input_ids: (dialogs, tokens), each dialog's turns end to end, as from `tokenizer.encode_dialogs`.
            text_lengths: (dialogs, turns), the tokens in each turn, -1 in padding. Without it each row is one turn,
                as long as `attention_mask` says.
            speaker_ids: (dialogs, turns). Only whether two are equal matters.
            state: From the call that read the earlier turns.
            labels: (dialogs, turns), -100 where there is none.
            text_vectors: (dialogs, turns, size), utterance vectors in place of `input_ids`.
        """
        if text_lengths is None:
            if attention_mask is None:
                raise ValueError("SERN needs text_lengths beside input_ids: use tokenizer.encode_dialogs(dialogs).")
            text_lengths = attention_mask.sum(1, keepdim=True)
        is_turn = text_lengths != ABSENT
        if speaker_ids is None:
            if self.config.speaker_aware and (state is not None or is_turn.shape[1] > 1):
                raise ValueError("This model is speaker-aware and needs speaker_ids, as from tokenizer.encode_dialogs.")
            speaker_ids = torch.zeros_like(text_lengths)
        if text_vectors is None:
            assert input_ids is not None, "Give input_ids or text_vectors."
            text_vectors = scatter_rows(self.text_encoder(*unpad_texts(input_ids, text_lengths))[0], is_turn)

        speaker_ids = speaker_ids.masked_fill(~is_turn, ABSENT)
        logits, attentions, state = self.read_turns(text_vectors, speaker_ids, state, output_attentions)
        loss = None if labels is None else label_loss(logits, labels, loss_kwargs.get("num_items_in_batch"))
        return SernOutput(loss=loss, logits=logits, state=state, attentions=attentions)

    def read_turns(
        self, utterances: Tensor, speaker_ids: Tensor, state: SernState | None, output_attentions: bool
    ) -> tuple[Tensor, Tensor | None, SernState]:
        """Logits, attention and the next state from utterance vectors, a block of turns at a time."""
        state = self.context.initial_state(len(utterances)) if state is None else state
        utterances = utterances.to(state.hidden.dtype)
        logits, attentions = [], []
        for start in range(0, utterances.shape[1], TURNS_AT_ONCE):
            block = slice(start, start + TURNS_AT_ONCE)
            block_logits, attention, *fields = self.context(utterances[:, block], speaker_ids[:, block], *state)
            state = SernState(*fields)
            logits.append(block_logits)
            if output_attentions:
                attentions.append(attention)
        attentions = [nn.functional.pad(part, (0, attentions[-1].shape[2] - part.shape[2])) for part in attentions]
        return torch.cat(logits, 1), torch.cat(attentions, 1) if attentions else None, state

    @torch.no_grad()
    def standardise_on(self, input_ids: Tensor, text_lengths: Tensor, **_: Any) -> None:
        """Take the statistics for `standardise` from a batch of training dialogs."""
        if not isinstance(self.context.standardiser, Standardiser):
            raise ValueError("This model has no statistics to set: its config has standardise=False.")
        was_training, batch = self.training, unpad_texts(input_ids.to(self.device), text_lengths.to(self.device))
        self.context.standardiser.fit(self.eval().text_encoder(*batch)[0])
        self.train(was_training)

    def fingerprint(self) -> bytes:
        """Equal for two models only if one can go on from the other's state."""
        version = self.weights_version()
        if self._fingerprint[0] != version:
            self._fingerprint = version, hashlib.sha256(weights_digest(self) + b"%r" % self.config.window).digest()
        return self._fingerprint[1]
