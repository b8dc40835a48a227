"""Finds the sentences of a narrative."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple, Self

import sentencex
from tokenizers import Encoding, Tokenizer

from .engine_base import encode_texts

CONJUNCTIONS = {
    "de": "und|aber|oder|denn|weil|sondern",
    "en": "and|but|or|because",
}


class Splitting(NamedTuple):
    """The tokenizer's settings. They are saved with it, so that training and use agree."""

    language: str = "en"
    split_at_conjunctions: bool = False
    max_sentences: int | None = None  # the paper's T and L; by default nothing is cut
    max_sentence_tokens: int | None = None

    @classmethod
    def from_config(cls, tokenizer_config: Mapping[str, Any]) -> Self:
        return cls(**{name: tokenizer_config[name] for name in cls._fields if name in tokenizer_config})


class SplitNarrative(NamedTuple):
    text: str
    spans: list[tuple[int, int]]
    sentences: list[Encoding]  # their offsets count from the start of the sentence
    cut_tokens: int


def split_narrative(text: str, tokenizer: Tokenizer, splitting: Splitting, with_offsets: bool) -> SplitNarrative:
    spans = sentence_spans(text, splitting.language, splitting.split_at_conjunctions)
    # A line break within a sentence is a space, which a byte-level vocabulary would read differently.
    texts = [text[start:end].replace("\r", " ").replace("\n", " ") for start, end in spans]
    sentences = encode_texts(tokenizer, texts, with_offsets)
    tokens = sum(map(len, sentences))
    sentences = sentences[: splitting.max_sentences]
    if splitting.max_sentence_tokens:
        for sentence in sentences:
            sentence.truncate(splitting.max_sentence_tokens)
    return SplitNarrative(text, spans[: len(sentences)], sentences, tokens - sum(map(len, sentences)))


def sentence_spans(text: str, language: str, at_conjunctions: bool) -> list[tuple[int, int]]:
    """Start and end of each sentence, without the space around it.

    With `at_conjunctions` a sentence also starts at each conjunction, which is how the paper cuts up speech that was
    transcribed without punctuation.

    >>> sentence_spans("Dr. Ruiz left. I cried", "en", False)
    [(0, 14), (15, 22)]
    """
    cuts = {0, len(text), *(found["start_index"] for found in sentencex.get_sentence_boundaries(language, text))}
    if at_conjunctions:
        if language not in CONJUNCTIONS:
            raise ValueError(f"Conjunctions are known for {' and '.join(CONJUNCTIONS)}, not for {language!r}.")
        words = CONJUNCTIONS[language]
        cuts.update(run.start() for run in re.finditer(rf"(?<=\s)(?:(?:{words})\s+)+", text, re.IGNORECASE))
    spans = []
    for start, end in pairwise(sorted(cuts)):
        if sentence := text[start:end].lstrip():
            spans.append((end - len(sentence), end - len(sentence) + len(sentence.rstrip())))
    return spans
