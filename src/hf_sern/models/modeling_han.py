"""HAN: Stappen et al., "Context Modelling Using Hierarchical Attention Networks for Sentiment and Self-Assessed
Emotion Detection in Spoken Narratives" (2019)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from .collation import ABSENT
from .configuration_han import HanConfig, HanStateOfMindConfig
from .layers import Summariser
from .modeling_base import TextModel, label_loss
from .pipeline_narrative import NarrativeSentimentPipeline, StateOfMindPipeline
from .ragged import length_mask, read_in_groups, scatter_rows
from .text_encoder import TextEncoder, unpad_texts


@dataclass
class HanOutput(ModelOutput):
    """
    Args:
        logits: (narratives, labels), or for state of mind (people, narratives, labels).
        word_attentions: The weight of each token in its sentence, laid out like `input_ids`.
        sentence_attentions: The weight of each sentence in its narrative, laid out like `text_lengths`.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    word_attentions: Tensor | None = None
    sentence_attentions: Tensor | None = None


class HanPreTrainedModel(TextModel):
    """Words to sentences to one vector for each narrative."""

    def __init__(self, config: HanConfig) -> None:
        super().__init__(config)
        self.text_encoder = TextEncoder(config, *config.copies())
        self.narrative_encoder = Summariser(
            config.sentence_encoder,
            config.sentence_pooling,
            self.text_encoder.output_size,
            config.sentence_hidden_size,
            *config.copies(),
        )
        self.dropout = nn.Dropout(config.dropout)

    def read_narratives(
        self,
        input_ids: Tensor | None,
        text_vectors: Tensor | None,
        text_lengths: Tensor | None,
        narrative_lengths: Tensor | None,
        output_attentions: bool,
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Narrative vectors (rows, narratives, size), and on request the attention fields of `HanOutput`."""
        if text_lengths is None:
            raise ValueError("HAN needs text_lengths beside input_ids: pass all that its tokenizer returns.")
        is_sentence = text_lengths != ABSENT
        if narrative_lengths is None:
            narrative_lengths = is_sentence.sum(1, keepdim=True)
        is_narrative = narrative_lengths != ABSENT
        counts = narrative_lengths[is_narrative].cpu().numpy()
        positions = is_narrative.nonzero()[:, 1].cpu().numpy() if max(self.config.copies()) > 1 else None

        attentions = {}
        if text_vectors is None:
            assert input_ids is not None, "Give input_ids or text_vectors."
            sentences, word_weights = self.text_encoder(  # equations 1 and 3 to 5
                *unpad_texts(input_ids, text_lengths), None if positions is None else np.repeat(positions, counts)
            )
            if output_attentions:
                is_token = length_mask(text_lengths.clamp(min=0).sum(1), input_ids.shape[1])
                attentions["word_attentions"] = scatter_rows(word_weights, is_token)
        else:
            sentences = text_vectors[is_sentence]
        narratives, sentence_weights = read_in_groups(  # equation 2, and attention again
            self.narrative_encoder, self.dropout(sentences.to(self.dtype)), counts, positions, 16384, lambda n: 32 * n
        )
        if output_attentions:
            attentions["sentence_attentions"] = scatter_rows(sentence_weights, is_sentence)
        return self.dropout(scatter_rows(narratives, is_narrative)), attentions


class HanForSequenceClassification(HanPreTrainedModel):
    """One label for a narrative."""

    config_class = HanConfig
    pipeline_class = NarrativeSentimentPipeline

    def __init__(self, config: HanConfig) -> None:
        super().__init__(config)
        self.classifier = nn.Linear(self.narrative_encoder.output_size, config.num_labels)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        text_lengths: Tensor | None = None,
        labels: Tensor | None = None,
        text_vectors: Tensor | None = None,
        output_attentions: bool = False,
        **loss_kwargs: Any,
    ) -> HanOutput:
        """
        Args:
            input_ids: (narratives, tokens), each narrative's sentences end to end, as from `tokenizer(texts)`.
            text_lengths: (narratives, sentences), the tokens in each sentence, -1 in padding.
            labels: (narratives,)
            text_vectors: (narratives, sentences, size), sentence vectors in place of `input_ids`.
        """
        narratives, attentions = self.read_narratives(input_ids, text_vectors, text_lengths, None, output_attentions)
        logits = self.classifier(narratives[:, 0])  # equation 7
        loss = None if labels is None else label_loss(logits, labels, loss_kwargs.get("num_items_in_batch"))
        return HanOutput(loss=loss, logits=logits, **attentions)


class BaselineResidual(nn.Module):
    """Adds a learned vote for each baseline y0 to the logits. It starts as a vote for y0 itself."""

    def __init__(self, labels: int) -> None:
        super().__init__()
        self.votes = nn.Parameter(torch.empty(labels, labels))

    def reset_parameters(self) -> None:
        nn.init.eye_(self.votes)

    def forward(self, baseline: Tensor) -> Tensor:
        return baseline @ self.votes


class HanForStateOfMind(HanPreTrainedModel):
    """One label after each of a person's narratives, from their baseline and the narratives so far."""

    config_class = HanStateOfMindConfig
    pipeline_class = StateOfMindPipeline

    def __init__(self, config: HanStateOfMindConfig) -> None:
        super().__init__(config)
        size, labels = self.narrative_encoder.output_size, config.num_labels
        self.sequence = None
        if config.sequence_layer:
            self.sequence = nn.GRU(size + labels, config.sequence_hidden_size, batch_first=True)
            size = config.sequence_hidden_size
        self.classifiers = nn.ModuleList(nn.Linear(size, labels) for _ in range(config.positions or 1))
        self.baseline_classifier = BaselineResidual(labels) if config.baseline_residual else None
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        text_lengths: Tensor | None = None,
        narrative_lengths: Tensor | None = None,
        baseline: Tensor | None = None,
        labels: Tensor | None = None,
        text_vectors: Tensor | None = None,
        output_attentions: bool = False,
        **loss_kwargs: Any,
    ) -> HanOutput:
        """
        Args:
            input_ids, text_lengths, text_vectors: As for one narrative, with all of a person's sentences in one row.
            narrative_lengths: (people, narratives), the sentences in each narrative, -1 in padding.
            baseline: (people,), the label y0 that each person gave before the first narrative.
            labels: (people, narratives), -100 where there is none.
        """
        if narrative_lengths is None or baseline is None:
            raise ValueError("State of mind needs narrative_lengths and baseline: use tokenizer.encode_person.")
        count, positions = narrative_lengths.shape[1], self.config.positions
        if positions is not None and count > positions:
            raise ValueError(f"This model has weights for {positions} narratives a person, and got {count}.")
        states, attentions = self.read_narratives(
            input_ids, text_vectors, text_lengths, narrative_lengths, output_attentions
        )
        y0 = nn.functional.one_hot(baseline, self.config.num_labels).to(states.dtype)[:, None]  # (people, 1, labels)
        if self.sequence is not None:  # equation 6: y0 joins the first narrative, and zeros join the others
            states = self.sequence(torch.cat([states, nn.functional.pad(y0, (0, 0, 0, count - 1))], -1))[0]
        if positions is None:
            logits = self.classifiers[0](states)
        else:
            logits = torch.stack([self.classifiers[k](states[:, k]) for k in range(count)], 1)  # equation 7
        if self.baseline_classifier is not None:
            logits = logits + self.baseline_classifier(y0)
        loss = None if labels is None else label_loss(logits, labels, loss_kwargs.get("num_items_in_batch"))
        return HanOutput(loss=loss, logits=logits, **attentions)
