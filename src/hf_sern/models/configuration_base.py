"""The settings that SERN and HAN share: the stored format, the text encoder and the heads."""

from dataclasses import fields
from typing import Any, ClassVar, Literal, get_args, get_origin

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from .engine_base import Settings
from .engine_heads import NUMBER, ONE_LABEL, RESERVED_KEYS, Head
from .installed import PrivateByDefault

Encoder = Literal["fc", "gru", "bigru", "bilstm"]
Pooling = Literal["attention", "last", "mean"]


class TextModelConfig(PrivateByDefault, PreTrainedConfig):
    """The fields that every config has, besides those of transformers such as `id2label` and `problem_type`.

    Args:
        vocab_size, embedding_size: The shape of the word embeddings.
        embedding_dropout, dropout: On those, and in the layers above the text encoder.
        word_encoder: Reads the words of a turn or sentence. Unused when there is an `encoder_config`.
        word_hidden_size: Its size in each direction.
        word_pooling: `last` takes each direction's final state, or the mean where the encoder is not recurrent.
        encoder_config: The config of a pretrained encoder, which then replaces the embeddings and `word_encoder`.
        prefix_ids, suffix_ids: The special tokens that the pretrained encoder expects around a text.
        piece_tokens: Longer texts are read in pieces of this many tokens.
        scripts: The Unicode scripts of the training text. Text in any other is flagged as unreadable.
        head: More about the main head, which `id2label` and `problem_type` describe: any other field of `Head`.
        heads: The fields of a `Head` for each named head.
        activation_ranges: What static int8 needs, as `hf_sern.runtime.calibration` measured it.

    >>> SernConfig(heads={"urgency": {"problem_type": "regression", "bounds": [0, 5]}}).named_heads["urgency"].bounds
    [0, 5]
    """

    sub_configs_defaults: ClassVar = {"encoder_config": SubConfigSpec(AutoConfig, model_type="bert", optional=True)}
    newest_format: ClassVar[int]
    first_format_with_heads: ClassVar[int]

    format_version: int | None = None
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
    head: dict[str, Any] | None = None
    heads: dict[str, dict[str, Any]] | None = None
    activation_ranges: dict[str, Any] | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        self.format_version = self.format_version or self.newest_format
        if self.format_version < self.first_format_with_heads:
            self.problem_type = None  # whatever it said, the model was trained for one label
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
        if taken := sorted(RESERVED_KEYS & self.named_heads.keys()):
            raise ValueError(f"A head cannot be named {taken[0]!r}: every result may have that key already.")
        if self.main_head.size != self.num_labels:
            raise ValueError(f"problem_type {NUMBER!r} gives one number, and num_labels is {self.num_labels}.")

    @property
    def labels(self) -> list[str]:
        return [self.id2label[index] for index in range(self.num_labels)]

    @property
    def main_head(self) -> Head:
        kind = self.problem_type or (NUMBER if self.num_labels == 1 else ONE_LABEL)  # as in transformers
        return _head(
            "the main head",
            {"problem_type": kind, "labels": [] if kind == NUMBER else self.labels, **(self.head or {})},
        )

    @property
    def named_heads(self) -> dict[str, Head]:
        ordered = sorted((self.heads or {}).items(), key=lambda item: item[1].get("order", len(self.heads or {})))
        return {name: _head(f"the head {name!r}", head) for name, head in ordered}

    def to_dict(self) -> dict[str, Any]:
        stored = super().to_dict()
        if self.heads:  # config.json is written with sorted keys
            stored["heads"] = {name: self.heads[name] | {"order": at} for at, name in enumerate(self.named_heads)}
        return stored

    def engine_settings(self, task: str) -> Settings:
        return Settings(task, self.main_head, self.named_heads, self.piece_tokens, self.scripts)


def _head(name: str, stored: dict[str, Any]) -> Head:
    values = {key: value for key, value in stored.items() if key != "order"}
    if unknown := sorted(values.keys() - Head.__dataclass_fields__.keys()):
        raise ValueError(
            f"{name.capitalize()} has no field {unknown[0]}; a head has {', '.join(Head.__dataclass_fields__)}."
        )
    return Head(**values)
