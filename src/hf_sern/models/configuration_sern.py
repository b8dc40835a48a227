"""SERN's settings. The defaults are the paper's model."""

from dataclasses import replace
from typing import ClassVar, Literal

from .configuration_base import TextModelConfig
from .engine_base import Settings


class SernConfig(TextModelConfig):
    """A model of a dialog. It also has the fields of `TextModelConfig`.

    Args:
        standardise: Centre and scale each dimension of the utterance vectors, by statistics of the training text.
        dialog_encoder: The GRU over the turns. `fc` is a dense layer on each turn alone. With `none`, attention reads
            the utterance vectors (BiLSTM_att).
        dialog_hidden_size: Its size.
        attention_score: The score function of equation 11. With `distance`, a turn's weight fades with its distance
            alone, fast in one head and slowly in another. With `none` there is no attention.
        window: A turn attends to itself and this many earlier turns; `None` means all of them.
        speaker_aware: The speaker's own turns and the others' have attention heads of their own, each with a learned
            penalty for distance.
        turn_dropout: The share of earlier turns that training hides from attention.
        residual: The classifier also sees the turn's own utterance vector and dialog state.
        interaction_size: The classifier also sees a hidden layer of this size, which combines the turn with its past.

    >>> SernConfig(id2label={0: "calm", 1: "upset"}, window=20, speaker_aware=True).labels
    ['calm', 'upset']
    """

    model_type = "sern"
    keys_to_ignore_at_inference: ClassVar = ["head_logits", "state", "attentions"]
    newest_format: ClassVar = 3
    first_format_with_heads: ClassVar = 3

    standardise: bool = False
    dialog_encoder: Literal["gru", "fc", "none"] = "gru"
    dialog_hidden_size: int = 50
    attention_score: Literal["dot", "general", "concat", "distance", "none"] = "dot"
    window: int | None = None
    speaker_aware: bool = False
    turn_dropout: float = 0.0
    residual: bool = False
    interaction_size: int | None = None

    def check(self) -> None:
        super().check()
        if self.window is not None and self.window < 0:
            raise ValueError(f"window is {self.window}; it counts earlier turns, so it must be 0 or more, or None.")
        if not 0 <= self.turn_dropout <= 1:
            raise ValueError(f"turn_dropout is {self.turn_dropout}; it must be from 0 to 1.")
        if self.speaker_aware and self.attention_score == "none":
            raise ValueError("speaker_aware works through attention, so attention_score cannot be 'none'.")

    def engine_settings(self, task: str) -> Settings:
        return replace(
            super().engine_settings(task), speaker_aware=self.speaker_aware, remembered_turns=self.remembered_turns
        )

    @property
    def remembered_turns(self) -> int | None:
        """How many earlier turns the state keeps; `None` means all."""
        return 0 if self.attention_score == "none" else self.window
