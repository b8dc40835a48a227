"""What the three engines share: a model's settings, the back end that does its arithmetic, and reading texts."""

import math
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from tokenizers import Encoding, Tokenizer

from .engine_batching import Budget, cut_into_pieces, offsets, padded_groups
from .engine_heads import MAIN_KEYS, Head, Result, head_columns
from .engine_legibility import Doubt, Legibility

Arrays = Sequence[np.ndarray]


@dataclass(frozen=True)
class Settings:
    """What an engine must know of a model. The configs explain the fields."""

    task: str
    main_head: Head
    heads: dict[str, Head]
    piece_tokens: int
    scripts: list[str] | None = None
    speaker_aware: bool = False
    remembered_turns: int | None = None
    positions: int | None = None
    reads_by_position: bool = False
    needs_baseline: bool = False

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        values = {name: stored[name] for name in cls.__dataclass_fields__}
        values["main_head"] = Head(**stored["main_head"])
        values["heads"] = {name: Head(**head) for name, head in stored["heads"].items()}
        return cls(**values)


class BackendSource(Protocol):
    """What an engine holds, since a model's weights may change between its calls."""

    def current(self) -> "Backend":
        """The back end for the weights as they are now."""


class Backend(BackendSource, Protocol):
    """Runs the `parts` of one set of weights."""

    @property
    def description(self) -> str:
        """What runs, and why if that is a fallback."""

    @property
    def token_budget(self) -> Budget:
        """How much one call of the text encoder should read."""

    def run(self, part: str, *inputs: np.ndarray) -> Arrays:
        """The outputs of the part's PyTorch module."""

    def run_groups(self, part: str, groups: Sequence[tuple[np.ndarray, np.ndarray, int]]) -> Iterable[Arrays]:
        """The same for each (padded sequences, lengths, position), perhaps in parallel."""

    def initial_hidden(self) -> np.ndarray:
        """A dialog's state before its first turn."""

    def fingerprint(self) -> bytes:
        """Equal for two dialog models only if one can go on from the other's state."""


class Options(NamedTuple):
    explain: bool = False
    batch_size: int | None = None
    top_k: int | None = None


def read_options(
    explain: bool | None = None,
    batch_size: int | None = None,
    top_k: int | None = None,
    truncation: Any = None,
    **unknown: Any,
) -> Options:
    """`truncation` is accepted since every transformers user types it. Texts are read whole all the same."""
    if unknown:
        raise TypeError(f"There is no argument {', '.join(unknown)}; there are explain, top_k and batch_size.")
    for name, value in (("batch_size", batch_size), ("top_k", top_k)):
        if value is not None and (not isinstance(value, int | np.integer) or isinstance(value, bool) or value < 1):
            raise ValueError(f"{name} is {value!r}; it must be a whole number of at least 1.")
    return Options(bool(explain), batch_size, top_k)


@dataclass(eq=False)
class Engine:
    """Turns users' input into results, over any back end. `tokenizer_config` is what that file holds."""

    task_name: ClassVar[str]

    settings: Settings
    tokenizer: Tokenizer
    tokenizer_config: Mapping[str, Any]
    backend: BackendSource
    legibility: Legibility = field(init=False)

    def __post_init__(self) -> None:
        self.main_head, self.heads = self.settings.main_head, self.settings.heads
        self.labels = list(self.main_head.labels)
        self.result_keys = (*MAIN_KEYS[self.main_head.problem_type], *self.heads, "warning")
        self.legibility = Legibility(self.settings.scripts, self.tokenizer, self.tokenizer_config)
        self._main_columns, columns = slice(self.main_head.size), head_columns(self.heads, self.main_head.size)
        self._named_columns = {name: (head, columns[name]) for name, head in self.heads.items()}

    def __call__(self, inputs: Any, **options: Any) -> Any:
        raise NotImplementedError

    def text_vectors(
        self, backend: Backend, texts: Sequence[list[int]], positions: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """From token ids to a vector for each text, and the weight of each token in its text."""
        if len(texts) == 1 and 0 < len(texts[0]) <= self.settings.piece_tokens and positions is None:  # a live turn
            vectors, weights = backend.run(
                "text_encoder", np.array(texts, np.int64), np.array([len(texts[0])], np.int64)
            )
            return vectors, weights[0]
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        tokens = np.fromiter(chain.from_iterable(texts), np.int64, lengths.sum())
        pieces = cut_into_pieces(lengths, self.settings.piece_tokens)
        places = None if positions is None else positions[pieces.owners]
        vectors, weights = summarise(backend, "text_encoder", tokens, pieces.lengths, places, backend.token_budget)
        if len(pieces.owners) == len(texts):
            return vectors, weights
        vectors = np.add.reduceat(vectors * pieces.shares[:, None], offsets(np.bincount(pieces.owners)))
        return vectors, weights * np.repeat(pieces.shares, pieces.lengths)

    def results(self, logits: np.ndarray, doubts: Sequence[Doubt | None], top_k: int | None) -> list[Result]:
        """`logits` has a row for each text, with the main head's columns first."""
        results, main_head = [], self.main_head
        for row, doubt in zip(logits.tolist(), doubts, strict=True):
            if not math.isfinite(sum(row)):
                raise ValueError(
                    "The model's scores are no numbers: its weights are damaged, or its training diverged."
                )
            if doubt and doubt.is_guess:
                for head, columns in [(main_head, self._main_columns), *self._named_columns.values()]:
                    row[columns] = head.unsure(row[columns])
            result = main_head.main_result(row[self._main_columns], top_k)
            for name, (head, columns) in self._named_columns.items():
                result[name] = head.named_value(row[columns])
            if doubt:
                result["warning"] = doubt.warning
            results.append(result)
        return results


def summarise(
    backend: Backend, part: str, items: np.ndarray, lengths: np.ndarray, positions: np.ndarray | None, budget: Budget
) -> tuple[np.ndarray, np.ndarray]:
    """Sequences that lie end to end in `items` to a row for each, and a weight for each item.

    The part returns a row, the weights, and perhaps more columns for the row.
    """
    groups = padded_groups(lengths, positions, budget)
    items = np.concatenate([items, np.zeros((1, *items.shape[1:]), items.dtype)])
    outputs = backend.run_groups(part, [(items[cells], lengths[rows], position) for rows, cells, position in groups])
    rows, weights = [], np.empty(len(items), np.float32)
    for group, (row, group_weights, *more) in zip(groups, outputs, strict=True):
        rows.append(np.concatenate([row, *more], 1) if more else row)
        weights[group.cells] = group_weights
    return np.concatenate(rows)[np.argsort(np.concatenate([group.rows for group in groups]))], weights[:-1]


def encode_texts(tokenizer: Tokenizer, texts: list[str], with_offsets: bool = False) -> list[Encoding]:
    """Every text whole, whatever padding or truncation an earlier call has switched on."""
    if tokenizer.truncation or tokenizer.padding:
        tokenizer.no_truncation()
        tokenizer.no_padding()
    if not tokenizer.encode_special_tokens:  # "[SEP]" in a chat is text; saving and pickling lose this setting
        tokenizer.encode_special_tokens = True
    if len(texts) == 1:  # spares a live turn the thread pool
        return [tokenizer.encode(texts[0], add_special_tokens=False)]
    return (tokenizer.encode_batch if with_offsets else tokenizer.encode_batch_fast)(texts, add_special_tokens=False)


def is_lazy(inputs: object) -> bool:
    """Whether inputs are a stream or a view of a `Dataset`, which is read, and answered, bit by bit."""
    return not isinstance(inputs, Sized) or type(inputs).__module__.partition(".")[0] in ("datasets", "transformers")


def is_table(inputs: object) -> bool:
    return hasattr(inputs, "columns") or hasattr(inputs, "column_names")
