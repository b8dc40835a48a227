"""SERN: Partaourides et al., "A Self-Attentive Emotion Recognition Network" (2019)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput, can_return_tuple

from .configuration_sern import SernConfig
from .engine_batching import ABSENT
from .engine_context import TURNS_AT_ONCE
from .modeling_base import Part, TextModel
from .modeling_context import DialogClassifier, DialogContext, SernState
from .modeling_encoder import TextEncoder, unpad_texts
from .modeling_heads import Count, by_head, heads_loss
from .modeling_layers import Standardiser, scatter_rows
from .pipeline_dialog import DialogEmotionPipeline


@dataclass
class SernModelOutput(ModelOutput):
    """
    Args:
        last_hidden_state: (dialogs, turns, size), each turn in the light of the earlier ones.
        state: Pass it to the next call to continue the dialogs.
        attentions: (dialogs, turns, k), the weight on the turn k steps back. Column 0 is the turn itself.
    """

    last_hidden_state: Tensor | None = None
    state: SernState | None = None
    attentions: Tensor | None = None


@dataclass
class SernOutput(ModelOutput):
    """
    Args:
        logits: (dialogs, turns, labels), of the main head.
        state, attentions: As in `SernModelOutput`.
        head_logits: The same as `logits`, for each named head.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    state: SernState | None = None
    attentions: Tensor | None = None
    head_logits: dict[str, Tensor] | None = None


class SernModel(TextModel):
    """SERN's body: a vector for each turn of a dialog, from that turn and the ones before it.

    Args:
        config: A `SernConfig`.

    >>> tokenizer = SernTokenizer.from_texts(["Hi!", "Oh, you again."], min_frequency=1)
    >>> model = SernModel(SernConfig(vocab_size=len(tokenizer)))
    >>> model(**tokenizer.encode_dialogs([["Hi!", "Oh, you again."]])).last_hidden_state.shape
    torch.Size([1, 2, 50])
    """

    config_class = SernConfig
    context_class: ClassVar[type[DialogContext]] = DialogContext

    def __init__(self, config: SernConfig) -> None:
        super().__init__(config)
        self.text_encoder = TextEncoder(config)
        self.context = self.context_class(config, self.text_encoder.output_size)
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        text_lengths: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        state: SernState | None = None,
        text_vectors: Tensor | None = None,
        attention_mask: Tensor | None = None,
        output_attentions: bool = False,
    ) -> SernModelOutput:
        """
        Args:
            input_ids: (dialogs, tokens), each dialog's turns end to end, as from `tokenizer.encode_dialogs`.
            text_lengths: (dialogs, turns), the tokens in each turn, -1 in padding. Without it each row is one turn,
                as long as `attention_mask` says.
            speaker_ids: (dialogs, turns). Only whether two are equal matters.
            state: From the call that read the earlier turns.
            text_vectors: (dialogs, turns, size), utterance vectors in place of `input_ids`.
            attention_mask: (dialogs, tokens), for rows of one turn, as from `tokenizer(texts)`.
            output_attentions: Also return the attention paid to earlier turns.

        Returns:
            `last_hidden_state` (dialogs, turns, size); the `state` that continues the dialogs; and perhaps `attentions`
            (dialogs, turns, k), the weight on the turn k steps back.
        """
        turns = self._utterances(input_ids, text_lengths, speaker_ids, state, text_vectors, attention_mask)
        (features,), attentions, state = self._read_turns(*turns, state, output_attentions)
        return SernModelOutput(last_hidden_state=features, state=state, attentions=attentions)

    def _utterances(
        self,
        input_ids: Tensor | None,
        text_lengths: Tensor | None,
        speaker_ids: Tensor | None,
        state: SernState | None,
        text_vectors: Tensor | None,
        attention_mask: Tensor | None,
    ) -> tuple[Tensor, Tensor]:
        """A vector and a speaker for each turn."""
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
            text_vectors = scatter_rows(self.text_encoder(*unpad_texts(input_ids, text_lengths))[0], is_turn)
        return text_vectors, speaker_ids.masked_fill(~is_turn, ABSENT)

    def _read_turns(
        self, utterances: Tensor, speaker_ids: Tensor, state: SernState | None, output_attentions: bool
    ) -> tuple[list[Tensor], Tensor | None, SernState]:
        """What the context gives for each turn, its attention and the next state, a block of turns at a time."""
        state = self.context.initial_state(len(utterances)) if state is None else state
        utterances = utterances.to(state.hidden.dtype)
        outputs, attentions = [], []
        for start in range(0, utterances.shape[1], TURNS_AT_ONCE):
            block = slice(start, start + TURNS_AT_ONCE)
            output, attention, hidden, memory, speakers, *more = self.context(
                utterances[:, block], speaker_ids[:, block], *state
            )
            state = SernState(hidden, memory, speakers)
            outputs.append([output, *more])
            if output_attentions:
                attentions.append(attention)
        attentions = [nn.functional.pad(part, (0, attentions[-1].shape[2] - part.shape[2])) for part in attentions]
        return (
            [torch.cat(blocks, 1) for blocks in zip(*outputs, strict=True)],
            torch.cat(attentions, 1) if attentions else None,
            state,
        )

    @torch.no_grad()
    def standardise_on(self, input_ids: Tensor, text_lengths: Tensor, **_: Any) -> None:
        """Take the statistics for `standardise` from a batch of training dialogs.

        Args:
            input_ids, text_lengths: As from `tokenizer.encode_dialogs(dialogs)`.
        """
        if not isinstance(self.context.standardiser, Standardiser):
            raise ValueError("This model has no statistics to set: its config has standardise=False.")
        was_training, batch = self.training, unpad_texts(input_ids.to(self.device), text_lengths.to(self.device))
        self.context.standardiser.fit(self.eval().text_encoder(*batch)[0])
        self.train(was_training)


class SernForTokenClassification(SernModel):
    """SERN with its heads: labels or numbers for each turn of a dialog.

    Args:
        config: A `SernConfig`.

    >>> tokenizer = SernTokenizer.from_texts(["Hi!", "Oh, you again."], min_frequency=1)
    >>> config = SernConfig(vocab_size=len(tokenizer), num_labels=3, heads={"urgency": {"problem_type": "regression"}})
    >>> output = SernForTokenClassification(config)(**tokenizer.encode_dialogs([["Hi!", "Oh, you again."]]))
    >>> output.logits.shape, output.head_logits["urgency"].shape
    (torch.Size([1, 2, 3]), torch.Size([1, 2, 1]))
    """

    context_class = DialogClassifier
    pipeline_class = DialogEmotionPipeline

    @can_return_tuple
    def forward(  # type: ignore[override]
        self,
        input_ids: Tensor | None = None,
        text_lengths: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        state: SernState | None = None,
        labels: Tensor | None = None,
        text_vectors: Tensor | None = None,
        attention_mask: Tensor | None = None,
        output_attentions: bool = False,
        targets: Mapping[str, Tensor] | None = None,
        num_items_in_batch: Count | Mapping[str, Count] | None = None,
    ) -> SernOutput:
        """
        Args:
            labels: The main head's targets: (dialogs, turns) for one label or a number, and (dialogs, turns, labels)
                for several. -100 or NaN stands where there is none.
            targets: The same for named heads.
            num_items_in_batch: From `Trainer`: the number of targets on all processes.
            input_ids, text_lengths, speaker_ids, state, text_vectors, attention_mask, output_attentions: As for the
                body.

        Returns:
            `logits` (dialogs, turns, labels); `head_logits`, the same for each named head; `loss`, if
            there are targets; and what the body returns beside `last_hidden_state`.
        """
        turns = self._utterances(input_ids, text_lengths, speaker_ids, state, text_vectors, attention_mask)
        (logits, named), attentions, state = self._read_turns(*turns, state, output_attentions)
        head_logits = by_head(self.config, named)
        loss = heads_loss(self.config, logits, head_logits, labels, targets, num_items_in_batch)
        return SernOutput(loss=loss, logits=logits, state=state, attentions=attentions, head_logits=head_logits)

    def parts(self) -> dict[str, nn.Module]:
        return {"text_encoder": self.text_encoder.reader, "dialog": self.context, "turn": Part(self.context.step)}
