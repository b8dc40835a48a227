"""HAN for state of mind: a sequence layer over one person's narratives."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from transformers.utils import can_return_tuple

from .configuration_han import HanStateOfMindConfig
from .engine_batching import ABSENT
from .modeling_base import Part
from .modeling_han import HanModelOutput, HanOutput, HanPreTrainedModel
from .modeling_heads import Count, NamedHeads, on_scale
from .pipeline_narrative import StateOfMindPipeline


class BaselineResidual(nn.Module):
    """Adds a learned vote for each baseline y0 to the logits. It starts as a vote for y0 itself."""

    def __init__(self, labels: int) -> None:
        super().__init__()
        self.votes = nn.Parameter(torch.empty(labels, labels))

    def reset_parameters(self) -> None:
        nn.init.eye_(self.votes)

    def forward(self, baseline: Tensor) -> Tensor:
        return baseline @ self.votes


class HanStateOfMindModel(HanPreTrainedModel):
    """The body: a vector after each of a person's narratives, from their baseline and the narratives so far.

    Args:
        config: A `HanStateOfMindConfig`.

    >>> tokenizer = HanTokenizer.from_texts(["We drove to the coast."], min_frequency=1)
    >>> model = HanStateOfMindModel(HanStateOfMindConfig(vocab_size=len(tokenizer), num_labels=3))
    >>> model(**collate([tokenizer.encode_person(["We drove.", "The coast!"], baseline=0)])).last_hidden_state.shape
    torch.Size([1, 2, 50])
    """

    config_class = HanStateOfMindConfig

    def __init__(self, config: HanStateOfMindConfig) -> None:
        super().__init__(config)
        self.output_size = size = self.narrative_encoder.output_size
        self.sequence = None
        if config.sequence_layer:
            self.sequence = nn.GRU(size + config.num_labels, config.sequence_hidden_size, batch_first=True)
            self.output_size = config.sequence_hidden_size + size * config.residual
        self.add_heads()
        self.post_init()

    def add_heads(self) -> None:
        """A body has none."""

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        text_lengths: Tensor | None = None,
        narrative_lengths: Tensor | None = None,
        baseline: Tensor | None = None,
        text_vectors: Tensor | None = None,
        output_attentions: bool = False,
    ) -> HanModelOutput:
        """
        Args:
            input_ids, text_lengths, text_vectors: As for one narrative, with all of a person's sentences in one row.
            narrative_lengths: (people, narratives), the sentences in each narrative, -1 in padding.
            baseline: (people,), the label y0 that each person gave before the first narrative, or -1.
            output_attentions: Also return the weight of each token and sentence.

        Returns:
            `last_hidden_state` (people, narratives, size), and perhaps the attentions of `HanModel`.
        """
        baseline = self.checked_baseline(narrative_lengths, baseline)
        narratives, attentions = self.read_narratives(
            input_ids, text_vectors, text_lengths, narrative_lengths, output_attentions
        )
        return HanModelOutput(last_hidden_state=self.follow(narratives, baseline)[0], **attentions)

    def checked_baseline(self, narrative_lengths: Tensor | None, baseline: Tensor | None) -> Tensor:
        if narrative_lengths is None:
            raise ValueError("State of mind needs narrative_lengths: use tokenizer.encode_person.")
        count, positions = narrative_lengths.shape[1], self.config.positions
        if positions is not None and count > positions:
            raise ValueError(f"This model has weights for {positions} narratives a person, and got {count}.")
        if baseline is None:
            baseline = torch.full_like(narrative_lengths[:, 0], ABSENT)
        if self.config.needs_baseline and (baseline == ABSENT).any():
            raise ValueError("This model needs each person's baseline, since its baseline_dropout is 0.")
        if self.training and self.config.baseline_dropout:
            hidden = torch.rand(baseline.shape, device=baseline.device) < self.config.baseline_dropout
            baseline = baseline.masked_fill(hidden, ABSENT)
        return baseline

    def follow(self, narratives: Tensor, baseline: Tensor) -> tuple[Tensor, Tensor]:
        """The state after each narrative, and y0 as a one-hot vector (people, 1, labels), all zeros if it is absent."""
        y0 = (baseline[:, None, None] == torch.arange(self.config.num_labels, device=baseline.device)).to(
            narratives.dtype
        )
        if self.sequence is None:
            return narratives, y0
        is_first = torch.arange(narratives.shape[1], device=baseline.device)[:, None] == 0
        states = self.sequence(torch.cat([narratives, y0 * is_first], -1))[0]  # equation 6: y0 joins the first
        return torch.cat([states, narratives], -1) if self.config.residual else states, y0


class HanForStateOfMind(HanStateOfMindModel):
    """Labels or numbers after each of a person's narratives.

    Args:
        config: A `HanStateOfMindConfig`.

    >>> tokenizer = HanTokenizer.from_texts(["We drove to the coast."], min_frequency=1)
    >>> model = HanForStateOfMind(HanStateOfMindConfig(vocab_size=len(tokenizer), num_labels=3))
    >>> model(**collate([tokenizer.encode_person(["We drove.", "The coast!"], baseline=0)])).logits.shape
    torch.Size([1, 2, 3])
    """

    pipeline_class = StateOfMindPipeline

    def add_heads(self) -> None:
        config = self.config
        self.classifiers = nn.ModuleList(
            nn.Linear(self.output_size, config.num_labels) for _ in range(config.positions or 1)
        )
        self.baseline_classifier = BaselineResidual(config.num_labels) if config.baseline_residual else None
        self.heads = NamedHeads(config, self.output_size)

    @can_return_tuple
    def forward(  # type: ignore[override]
        self,
        input_ids: Tensor | None = None,
        text_lengths: Tensor | None = None,
        narrative_lengths: Tensor | None = None,
        baseline: Tensor | None = None,
        labels: Tensor | None = None,
        text_vectors: Tensor | None = None,
        output_attentions: bool = False,
        targets: Mapping[str, Tensor] | None = None,
        num_items_in_batch: Count | Mapping[str, Count] | None = None,
    ) -> HanOutput:
        """
        Args:
            labels: The main head's targets: (people, narratives) for one label or a number, and (people, narratives,
                labels) for several. -100 or NaN stands where there is none.
            targets: The same for named heads.
            num_items_in_batch: From `Trainer`: the number of targets on all processes.
            input_ids, text_lengths, narrative_lengths, baseline, text_vectors, output_attentions: As for the body.

        Returns:
            `logits` (people, narratives, labels); `head_logits`, the same for each named head; `loss`, if
            there are targets; and what the body returns beside `last_hidden_state`.
        """
        baseline = self.checked_baseline(narrative_lengths, baseline)
        narratives, attentions = self.read_narratives(
            input_ids, text_vectors, text_lengths, narrative_lengths, output_attentions
        )
        return self.output(*self.classify(narratives, baseline), attentions, labels, targets, num_items_in_batch)

    def classify(self, narratives: Tensor, baseline: Tensor) -> tuple[Tensor, Tensor]:
        states, y0 = self.follow(narratives, baseline)
        logits = self.classifiers[0](states)
        places = torch.arange(states.shape[1], device=states.device)[:, None]
        for position in range(1, len(self.classifiers)):  # equation 7: each position has its own classifier
            logits = torch.where(places == position, self.classifiers[position](states), logits)
        if self.baseline_classifier is not None:
            logits = logits + self.baseline_classifier(y0)
        return on_scale(self.config.main_head, logits), self.heads(states)

    def parts(self) -> dict[str, nn.Module]:
        return {
            "text_encoder": self.text_encoder.reader,
            "narrative": Part(self.summarise),
            "person": Part(self.classify),
        }
