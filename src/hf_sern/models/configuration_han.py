"""HAN's settings. The defaults are the paper's AttBiGRU."""

from dataclasses import replace
from typing import ClassVar, Literal

from .configuration_base import Encoder, Pooling, TextModelConfig
from .engine_base import Settings
from .engine_heads import ONE_LABEL


class HanConfig(TextModelConfig):
    """A model of one narrative. It has no notion of a narrative's position, which can give sentiment away.

    It also has the fields of `TextModelConfig`.

    Args:
        sentence_encoder, sentence_hidden_size, sentence_pooling: As for words, one level up.
        standardise: Centre and scale each dimension of the sentence vectors, by statistics of the training text.

    >>> HanConfig(num_labels=1, problem_type="regression", head={"mean": 3, "deviation": 1.2}).main_head.mean
    3
    """

    model_type = "han"
    keys_to_ignore_at_inference: ClassVar = ["head_logits", "word_attentions", "sentence_attentions"]
    newest_format: ClassVar = 2
    first_format_with_heads: ClassVar = 2

    embedding_size: int = 40
    embedding_dropout: float = 0.0
    dropout: float = 0.0
    word_encoder: Encoder = "bigru"
    word_hidden_size: int = 50
    word_pooling: Pooling = "attention"
    sentence_encoder: Encoder = "bigru"
    sentence_hidden_size: int = 50
    sentence_pooling: Pooling = "attention"
    standardise: bool = False

    def copies(self) -> tuple[int, int]:
        """How many copies of each encoder, and of each attention layer, the model holds."""
        return 1, 1


class HanStateOfMindConfig(HanConfig):
    """A model of one person's narratives, in order. It also has the fields of `HanConfig`.

    Args:
        sequence_layer: The GRU over the narratives, calibrated with the baseline y0 (equation 6).
        sequence_hidden_size: Its size.
        positions: The number of narratives, each with a classifier of its own (equation 7). With `None`, one
            classifier serves any number, which needs `sharing="SEA"`.
        sharing: What the positions share: encoders (`SE`), attention (`SA`), both or `none`. Embeddings and a
            pretrained encoder are always shared.
        baseline_residual: y0 also reaches the classifier directly, so that training starts from copying it.
        baseline_dropout: The share of people whose y0 training hides. Above 0, the model also works without one.
        residual: The heads see the narrative's own vector beside the state of the sequence layer.

    >>> HanStateOfMindConfig(num_labels=3, baseline_dropout=0.5).needs_baseline
    False
    """

    model_type = "han-state-of-mind"

    sequence_layer: bool = True
    sequence_hidden_size: int = 50
    positions: int | None = None
    sharing: Literal["none", "SE", "SA", "SEA"] = "SEA"
    baseline_residual: bool = False
    baseline_dropout: float = 0.0
    residual: bool = False

    def check(self) -> None:
        super().check()
        if self.positions is None and self.sharing != "SEA":
            raise ValueError(f"sharing={self.sharing!r} keeps weights for each position, so it needs `positions`.")
        if not 0 <= self.baseline_dropout <= 1:
            raise ValueError(f"baseline_dropout is {self.baseline_dropout}; it must be from 0 to 1.")

    @property
    def needs_baseline(self) -> bool:
        """A baseline is one of the main head's labels, so a model of another kind reads none."""
        return self.main_head.problem_type == ONE_LABEL and not self.baseline_dropout

    def engine_settings(self, task: str) -> Settings:
        return replace(
            super().engine_settings(task),
            positions=self.positions,
            reads_by_position=max(self.copies()) > 1,
            needs_baseline=self.needs_baseline,
        )

    def copies(self) -> tuple[int, int]:
        positions = self.positions or 1
        return (1 if self.sharing in ("SE", "SEA") else positions), (1 if self.sharing in ("SA", "SEA") else positions)
