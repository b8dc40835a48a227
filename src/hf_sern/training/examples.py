"""Documents as a model's inputs, and their order in each epoch, which depends on the seed alone."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from ..corpora.documents import Document
from ..corpora.schema import MAIN
from ..models.engine_batching import ABSENT
from ..models.tokenization_collate import IGNORED
from ..models.tokenization_han import narrative_example

Example = dict[str, Any]
FILLER = -1  # the index of the example without targets that `with_filler` adds


class Split(NamedTuple):
    documents: list[Document]
    examples: list[Example]


def encode_documents(documents: Sequence[Document], tokenizer: Any, labels: Sequence[str]) -> tuple[list[Example], int]:
    """Model inputs for each document, and how many tokens the tokenizer's limits cut. A baseline is one of `labels`."""
    examples, cut_tokens = [], 0
    for document in documents:
        try:
            if document.speakers is not None:
                example = tokenizer.encode_dialog(document.pipeline_input())
            else:
                narratives = [tokenizer.split(text) for text in document.texts]
                cut_tokens += sum(narrative.cut_tokens for narrative in narratives)
                if document.baseline not in (None, *labels):
                    raise ValueError(f"the baseline {document.baseline!r} is none of the model's labels, {labels}.")
                baseline = ABSENT if document.baseline is None else labels.index(document.baseline)
                example = narrative_example(narratives, baseline if document.is_sequence else None)
        except ValueError as error:
            raise ValueError(f"In {document.name!r}: {error}") from None
        examples.append({key: np.array(values, np.int64) for key, values in example.items()})
    return examples, cut_tokens


def sampled(documents: Sequence[Document], entries: int) -> list[Document]:
    """Whole documents from all over the list, with about that many turns or narratives between them."""
    return list(documents[:: math.ceil(sum(len(document.ids) for document in documents) / entries) or 1])


def with_targets(examples: Sequence[Example], targets: Mapping[str, Sequence[np.ndarray]]) -> list[Example]:
    """`targets` has a matrix for each head and example."""

    def given(matrix: np.ndarray) -> np.ndarray:
        return np.where(matrix == IGNORED, np.nextafter(matrix, 0), matrix)  # or the loss would take it for missing

    return [
        example
        | {"labels": given(targets[MAIN][index])}
        | {"targets": {name: given(matrices[index]) for name, matrices in targets.items() if name != MAIN}}
        for index, example in enumerate(examples)
    ]


def with_filler(examples: list[Example]) -> list[Example]:
    shortest = min(examples, key=lambda example: example["text_lengths"].sum())
    named = {name: matrix * np.nan for name, matrix in shortest["targets"].items()}
    return [*examples, shortest | {"labels": shortest["labels"] * np.nan, "targets": named}]


class GlobalBatches(torch.utils.data.Sampler[int]):
    """Shuffles, then fills every batch up to `slots` with an example without targets.

    Accelerate would fill an uneven batch by repeating real examples, differently for each number of processes.
    """

    def __init__(self, examples: int, batch_size: int, slots: int, seed: int) -> None:
        self.examples, self.batch_size, self.slots, self.seed, self.epoch = examples, batch_size, slots, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return math.ceil(self.examples / self.batch_size) * self.slots

    def __iter__(self) -> Iterator[int]:
        order = np.random.default_rng([self.seed, self.epoch]).permutation(self.examples)
        for start in range(0, self.examples, self.batch_size):
            batch = order[start : start + self.batch_size].tolist()
            yield from batch + [FILLER] * (self.slots - len(batch))
