"""HAN: Stappen et al., "Context Modelling Using Hierarchical Attention Networks for Sentiment and Self-Assessed
Emotion Detection in Spoken Narratives" (2019)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput, can_return_tuple

from .configuration_han import HanConfig
from .engine_batching import ABSENT, SENTENCE_BUDGET
from .modeling_base import Part, TextModel
from .modeling_encoder import TextEncoder, unpad_texts
from .modeling_heads import Count, NamedHeads, by_head, heads_loss, on_scale
from .modeling_layers import Standardiser, Summariser, length_mask, read_in_groups, scatter_rows
from .pipeline_narrative import NarrativeSentimentPipeline


@dataclass
class HanModelOutput(ModelOutput):
    """
    Args:
        last_hidden_state: (narratives, size), or for state of mind (people, narratives, size).
        word_attentions: The weight of each token in its sentence, laid out like `input_ids`.
        sentence_attentions: The weight of each sentence in its narrative, laid out like `text_lengths`.
    """

    last_hidden_state: Tensor | None = None
    word_attentions: Tensor | None = None
    sentence_attentions: Tensor | None = None


@dataclass
class HanOutput(ModelOutput):
    """
    Args:
        logits: The main head's: (narratives, labels), or for state of mind (people, narratives, labels).
        word_attentions, sentence_attentions: As in `HanModelOutput`.
        head_logits: The same as `logits`, for each named head.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    word_attentions: Tensor | None = None
    sentence_attentions: Tensor | None = None
    head_logits: dict[str, Tensor] | None = None


class HanPreTrainedModel(TextModel):
    """Words to sentences to one vector for each narrative."""

    def __init__(self, config: HanConfig) -> None:
        super().__init__(config)
        self.text_encoder = TextEncoder(config, *config.copies())
        self.standardiser = Standardiser(self.text_encoder.output_size) if config.standardise else nn.Identity()
        self.narrative_encoder = Summariser(
            config.sentence_encoder,
            config.sentence_pooling,
            self.text_encoder.output_size,
            config.sentence_hidden_size,
            *config.copies(),
        )
        self.dropout = nn.Dropout(config.dropout)

    @torch.no_grad()
    def standardise_on(self, input_ids: Tensor, text_lengths: Tensor, **_: Any) -> None:
        """Take the statistics for `standardise` from a batch of training narratives.

        Args:
            input_ids, text_lengths: As from `tokenizer(texts, return_tensors="pt")`.
        """
        if not isinstance(self.standardiser, Standardiser):
            raise ValueError("This model has no statistics to set: its config has standardise=False.")
        was_training, batch = self.training, unpad_texts(input_ids.to(self.device), text_lengths.to(self.device))
        self.standardiser.fit(self.eval().text_encoder(*batch)[0])
        self.train(was_training)

    def summarise(self, sentences: Tensor, lengths: Tensor, position: int = 0) -> tuple[Tensor, Tensor]:
        """Padded sentence vectors to a vector for each narrative, and the weight of each sentence in it."""
        return self.narrative_encoder(self.standardiser(sentences), lengths, position)

    def read_narratives(
        self,
        input_ids: Tensor | None,
        text_vectors: Tensor | None,
        text_lengths: Tensor | None,
        narrative_lengths: Tensor | None,
        output_attentions: bool,
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Narrative vectors (rows, narratives, size), and on request the attention fields of an output."""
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
            sentences, word_weights = self.text_encoder(  # equations 1 and 3 to 5
                *unpad_texts(input_ids, text_lengths), None if positions is None else np.repeat(positions, counts)
            )
            if output_attentions and input_ids is not None:
                is_token = length_mask(text_lengths.clamp(min=0).sum(1), input_ids.shape[1])
                attentions["word_attentions"] = scatter_rows(word_weights, is_token)
        else:
            sentences = text_vectors[is_sentence]
        sentences = sentences.to(self.get_input_embeddings().weight.dtype)  # type: ignore[arg-type]
        # Equation 2, and attention again.
        narratives, sentence_weights = read_in_groups(
            self.narrative_encoder, self.dropout(self.standardiser(sentences)), counts, positions, SENTENCE_BUDGET
        )
        if output_attentions:
            attentions["sentence_attentions"] = scatter_rows(sentence_weights, is_sentence)
        return self.dropout(scatter_rows(narratives, is_narrative)), attentions

    def output(self, logits: Tensor, named: Tensor, attentions: dict[str, Tensor], *targets: Any) -> HanOutput:
        head_logits = by_head(self.config, named)
        loss = heads_loss(self.config, logits, head_logits, *targets)
        return HanOutput(loss=loss, logits=logits, head_logits=head_logits, **attentions)


class HanModel(HanPreTrainedModel):
    """HAN's body: a vector for each narrative.

    Args:
        config: A `HanConfig`.

    >>> tokenizer = HanTokenizer.from_texts(["We drove to the coast."], min_frequency=1)
    >>> model = HanModel(HanConfig(vocab_size=len(tokenizer)))
    >>> model(**tokenizer(["We drove. To the coast!"], return_tensors="pt")).last_hidden_state.shape
    torch.Size([1, 100])
    """

    config_class = HanConfig

    def __init__(self, config: HanConfig) -> None:
        super().__init__(config)
        self.add_heads()
        self.post_init()

    def add_heads(self) -> None:
        """A body has none."""

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        text_lengths: Tensor | None = None,
        text_vectors: Tensor | None = None,
        output_attentions: bool = False,
    ) -> HanModelOutput:
        """
        Args:
            input_ids: (narratives, tokens), each narrative's sentences end to end, as from `tokenizer(texts)`.
            text_lengths: (narratives, sentences), the tokens in each sentence, -1 in padding.
            text_vectors: (narratives, sentences, size), sentence vectors in place of `input_ids`.
            output_attentions: Also return the weight of each token and sentence.

        Returns:
            `last_hidden_state` (narratives, size), and perhaps `word_attentions` and `sentence_attentions`, laid out
            like `input_ids` and `text_lengths`.
        """
        narratives, attentions = self.read_narratives(input_ids, text_vectors, text_lengths, None, output_attentions)
        return HanModelOutput(last_hidden_state=narratives[:, 0], **attentions)


class HanForSequenceClassification(HanModel):
    """HAN with its heads: labels or numbers for a narrative.

    Args:
        config: A `HanConfig`.

    >>> tokenizer = HanTokenizer.from_texts(["We drove to the coast."], min_frequency=1)
    >>> model = HanForSequenceClassification(HanConfig(vocab_size=len(tokenizer), num_labels=3))
    >>> model(**tokenizer(["We drove. To the coast!"], return_tensors="pt")).logits.shape
    torch.Size([1, 3])
    """

    pipeline_class = NarrativeSentimentPipeline

    def add_heads(self) -> None:
        self.classifier = nn.Linear(self.narrative_encoder.output_size, self.config.num_labels)
        self.heads = NamedHeads(self.config, self.narrative_encoder.output_size)

    @can_return_tuple
    def forward(  # type: ignore[override]
        self,
        input_ids: Tensor | None = None,
        text_lengths: Tensor | None = None,
        labels: Tensor | None = None,
        text_vectors: Tensor | None = None,
        output_attentions: bool = False,
        targets: Mapping[str, Tensor] | None = None,
        num_items_in_batch: Count | Mapping[str, Count] | None = None,
    ) -> HanOutput:
        """
        Args:
            labels: The main head's targets: (narratives,) for one label or a number, and (narratives, labels) for
                several. -100 or NaN stands where there is none.
            targets: The same for named heads.
            num_items_in_batch: From `Trainer`: the number of targets on all processes.
            input_ids, text_lengths, text_vectors, output_attentions: As for the body.

        Returns:
            `logits` (narratives, labels); `head_logits`, the same for each named head; `loss`, if
            there are targets; and what the body returns beside `last_hidden_state`.
        """
        narratives, attentions = self.read_narratives(input_ids, text_vectors, text_lengths, None, output_attentions)
        return self.output(*self.classify(narratives[:, 0]), attentions, labels, targets, num_items_in_batch)

    def classify(self, narratives: Tensor) -> tuple[Tensor, Tensor]:
        return on_scale(self.config.main_head, self.classifier(narratives)), self.heads(narratives)  # equation 7

    def read_sentences(self, sentences: Tensor, lengths: Tensor, position: int = 0) -> tuple[Tensor, Tensor, Tensor]:
        narratives, weights = self.summarise(sentences, lengths, position)
        logits, named = self.classify(narratives)
        return logits, weights, named

    def parts(self) -> dict[str, nn.Module]:
        return {"text_encoder": self.text_encoder.reader, "narrative": Part(self.read_sentences)}
