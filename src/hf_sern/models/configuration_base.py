"""The settings that SERN and HAN share: the stored format and the text encoder."""

from dataclasses import fields
from typing import Any, ClassVar, Literal, get_args, get_origin

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from .sharing import PrivateByDefault

Encoder = Literal["fc", "gru", "bigru", "bilstm"]
Pooling = Literal["attention", "last", "mean"]


class TextModelConfig(PrivateByDefault, PreTrainedConfig):
    """
    Args:
        word_encoder: Reads the words of a turn or sentence. Unused when there is an `encoder_config`.
        word_hidden_size: Its size in each direction.
        word_pooling: `last` takes each direction's final state, or the mean where the encoder is not recurrent.
        encoder_config: The config of a pretrained encoder, which then replaces the embeddings and `word_encoder`.
        prefix_ids, suffix_ids: The special tokens that the pretrained encoder expects around a text.
        piece_tokens: Longer texts are read in pieces of this many tokens.
        scripts: The Unicode scripts of the training text. Text in any other is flagged as unreadable.
    """

    sub_configs_defaults: ClassVar = {"encoder_config": SubConfigSpec(AutoConfig, model_type="bert", optional=True)}
    newest_format: ClassVar = 1

    format_version: int = 1
    vocab_size: int = 2
    embedding_size: int = 50
    embedding_dropout: float = 0.5
    word_encoder: Encoder = "bilstm"
    word_hidden_size: int = 25
    word_pooling: Pooling = "last"
    dropout: float = 0.5
    encoder_config: Any = None
    prefix_ids: list[int] | None = None
    suffix_ids: list[int] | None = None
    piece_tokens: int = 512
    scripts: list[str] | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > self.newest_format:
            raise ValueError(
                f"This checkpoint has format version {self.format_version}, and this release of hf_sern reads up to "
                f"version {self.newest_format}. Upgrade hf_sern."
            )
        self.format_version = self.newest_format  # the fields that an older format lacks default to what it meant
        super().__post_init__(**kwargs)
        self.check()

    def check(self) -> None:
        """Refuse settings that make no model. Runs again when one is built, since fields can be set afterwards."""
        for field in fields(self):
            value = getattr(self, field.name, None)
            if get_origin(field.type) is Literal and value not in get_args(field.type):
                raise ValueError(f"{field.name} is {value!r}; it must be one of {', '.join(get_args(field.type))}.")
            if field.name.endswith(("_size", "_tokens")) and isinstance(value, int) and value < 1:
                raise ValueError(f"{field.name} is {value}; it must be at least 1.")

    @property
    def labels(self) -> list[str]:
        return [self.id2label[index] for index in range(self.num_labels)]
