"""SERN's settings. The defaults are the paper's model."""

from typing import ClassVar, Literal

from .configuration_base import TextModelConfig


class SernConfig(TextModelConfig):
    """
    Args:
        dialog_encoder: The GRU over the turns. With `none`, attention reads the utterance vectors (BiLSTM_att).
        attention_score: The score function of equation 11. With `none` there is no attention.
        window: A turn attends to itself and this many earlier turns; `None` means all of them.
        speaker_aware: One attention head reads the speaker's own turns and one reads the others', each with a learned
            penalty for distance.
        residual: The classifier also sees the turn's own utterance vector and dialog state.
    """

    model_type = "sern"
    keys_to_ignore_at_inference: ClassVar = ["state", "attentions"]

    dialog_encoder: Literal["gru", "none"] = "gru"
    dialog_hidden_size: int = 50
    attention_score: Literal["dot", "general", "concat", "none"] = "dot"
    window: int | None = None
    speaker_aware: bool = False
    residual: bool = False

    def check(self) -> None:
        super().check()
        if self.window is not None and self.window < 0:
            raise ValueError(f"window is {self.window}; it counts earlier turns, so it must be 0 or more, or None.")
        if self.speaker_aware and self.attention_score == "none":
            raise ValueError("speaker_aware works through attention, so attention_score cannot be 'none'.")

    @property
    def remembered_turns(self) -> int | None:
        """How many earlier turns the state keeps; `None` means all."""
        return 0 if self.attention_score == "none" else self.window
