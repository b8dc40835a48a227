"""A recipe: one flat YAML file, any field of which a flag can override."""

import difflib
from dataclasses import dataclass, field, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin

import yaml
from transformers import PreTrainedConfig

from ..corpora.documents import corpora_of
from ..models.engine_sentences import Splitting
from ..tasks import DIALOG_EMOTION, TASKS

_PACKAGE = Path(__file__).parents[1]
RECIPES = _PACKAGE / "recipes" if (_PACKAGE / "recipes").is_dir() else _PACKAGE.parents[1] / "recipes"

# Training works these out from the data and the encoder.
DERIVED_CONFIG_FIELDS = {
    "format_version",
    "vocab_size",
    "encoder_config",
    "prefix_ids",
    "suffix_ids",
    "scripts",
    "head",
    "heads",
    "activation_ranges",
}
STARTS = ("init_from", "encoder", "word_vectors")  # each gives the starting weights
# They say where a run goes, not what it learns.
RUN_FIELDS = {"data_dir", "output_dir", "overwrite", "progress", "push_to_hub", "public", "skip_test"}


@dataclass(frozen=True)
class Recipe:
    """docs/training.md describes the fields."""

    task: str = DIALOG_EMOTION.name
    corpus: str = "table"
    data_dir: str | None = None
    output_dir: str | None = None
    overwrite: bool = False
    skip_test: bool = False
    progress: bool = True
    push_to_hub: str | None = None
    public: bool = False

    init_from: str | None = None
    encoder: str | None = None
    encoder_layers: int | None = None
    encoder_dropout: float | None = None
    max_vocabulary: int | None = None
    chat_tokens: bool = False
    min_word_frequency: int = 5
    word_vectors: str | None = None
    freeze: Literal["nothing", "embeddings", "encoder"] = "nothing"
    keep_heads: bool = True

    solve_heads: bool = False
    tune_from: int = 0
    add_labels: bool = False

    seed: int = 0
    epochs: int = 20
    batch_size: int = 20
    learning_rate: float = 1e-3
    encoder_learning_rate: float = 5e-5
    schedule: Literal["constant", "linear"] = "constant"
    weight_decay: float = 0.0
    clip_norm: float | None = None
    clip_value: float | None = None
    class_weights: bool = False
    teacher: str | None = None
    teacher_weight: float = 0.5
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    eval_steps: int | None = None
    select_by: str | None = None
    patience: int | None = None
    calibrate: bool = False
    rare_label_boost: float = 0.0
    store_half: bool = False
    static_int8: bool = True

    # The remaining keys of the file, sorted by who reads them.
    model: dict[str, Any] = field(default_factory=dict)
    splitting: dict[str, Any] = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.task not in TASKS:
            raise ValueError(f"task is {self.task!r}; it must be one of {', '.join(TASKS)}.")
        counts = "epochs", "batch_size", "eval_steps", "patience", "min_word_frequency", "encoder_layers"
        for name in counts:
            if (value := getattr(self, name)) is not None and value < 1:
                raise ValueError(f"{name} is {value}; it must be at least 1.")
        for name in ("teacher_weight", "rare_label_boost"):
            if not 0 <= (value := getattr(self, name)) <= 1:
                raise ValueError(f"{name} is {value}; it must be from 0 to 1.")
        starts = [name for name in STARTS if getattr(self, name)]
        if len(starts) > 1:
            raise ValueError(f"{' and '.join(starts)} each give the starting weights; set all but one to none.")

    def settings(self) -> dict[str, Any]:
        """The flat form, without the fields that do not affect the weights."""
        own = {name: getattr(self, name) for name in _own_types() if name not in RUN_FIELDS}
        return own | self.data | self.splitting | self.model


def load_recipe(source: str | Path, **overrides: Any) -> Recipe:
    """Read a recipe, for `train`.

    Args:
        source: A YAML file, or the bare name of one that ships with the package.
        overrides: Fields that replace the file's.

    Returns:
        The recipe, checked.

    >>> load_recipe("sern-finetune", seed=1).init_from
    'bundled'
    """
    values = _read(Path(source), [])
    if any(str(overrides.get(name)).lower() not in ("none", "null") for name in STARTS):  # it replaces the file's
        values |= dict.fromkeys(STARTS)
    values |= overrides
    own = {name: _convert(name, values.pop(name), kind) for name, kind in _own_types().items() if name in values}
    head = Recipe(**own)
    is_dialog, corpora = TASKS[head.task].reads_dialogs, corpora_of(head.task)
    if head.corpus not in corpora:
        raise ValueError(f"The task {head.task} has no corpus {head.corpus!r}. Choose from {', '.join(corpora)}.")
    inherited = {each.name for each in fields(PreTrainedConfig)} | DERIVED_CONFIG_FIELDS
    config_fields = fields(TASKS[head.task].model_class.config_class)
    groups: dict[str, dict[str, Any]] = {
        "model": {each.name: each.type for each in config_fields if each.name not in inherited},
        "splitting": {} if is_dialog else dict(Splitting.__annotations__),
        "data": {name: Any if values else str | None for name, values in corpora[head.corpus].choices.items()},
    }
    for group, types in groups.items():
        own[group] = {name: _convert(name, values.pop(name), kind) for name, kind in types.items() if name in values}
    for name in values:
        close = difflib.get_close_matches(
            name, [*_own_types(), *(key for types in groups.values() for key in types)], 1
        )
        hint = f" Did you mean {close[0]}?" if close else ""
        raise ValueError(f"A {head.task} recipe on the corpus {head.corpus} has no field {name}.{hint}")
    return Recipe(**own)


def _own_types() -> dict[str, Any]:
    return {each.name: each.type for each in fields(Recipe) if each.name not in ("model", "splitting", "data")}


def _read(path: Path, children: list[Path]) -> dict[str, Any]:
    if not path.is_file():
        shipped = {file.stem: file for file in sorted(RECIPES.glob("*.yaml"))}
        name = path.name.removesuffix(".yaml")
        if name not in shipped or path.parent not in (Path(), Path("recipes")):
            raise FileNotFoundError(f"There is no recipe {path}. These ship with hf_sern: {', '.join(shipped)}.")
        path = shipped[name]
    if path.resolve() in children:
        raise ValueError(f"The recipe {path} extends itself.")
    try:
        with path.open("rb") as file:
            values = yaml.safe_load(file)
    except yaml.YAMLError as error:
        raise ValueError(f"The recipe {path} is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise ValueError(f"The recipe {path} must hold lines of the form `field: value`.")
    values = {str(name): value for name, value in values.items()}
    if parent := values.pop("extends", None):
        beside = path.parent / str(parent)
        return {**_read(beside if beside.is_file() else Path(str(parent)), [*children, path.resolve()]), **values}
    return values


def _convert(name: str, value: Any, kind: Any) -> Any:
    """`value` as the annotated type. Flags are text, and YAML too reads 5e-3 as text."""
    if kind is Any:
        return value
    text = str(value).lower()
    if get_origin(kind) is Literal:
        for choice in get_args(kind):
            if text == choice.lower():
                return choice
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(get_args(kind))}.")
    if isinstance(kind, UnionType):
        if text in ("none", "null"):
            return None
        (kind,) = set(get_args(kind)) - {NoneType}
    if kind is not bool and isinstance(value, bool):
        raise ValueError(f"{name} needs a value.")
    try:
        return {"true": True, "yes": True, "false": False, "no": False}[text] if kind is bool else kind(str(value))
    except KeyError, ValueError:
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise ValueError(f"{name} is {value!r}; it must be {wanted}.") from None
