"""A narrative cut into sentences and words, shaded by attention."""

from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

from hf_sern.report.shapes import Result

FAINTEST_SHADE = 0.15  # fainter words stay plain text, which keeps a long narrative's page small


class Piece(NamedTuple):
    text: str
    weight: float = 0.0
    shade: float = 0.0


class Sentence(NamedTuple):
    pieces: list[Piece]
    weight: float
    shade: float


def shaded_sentences(narrative: Result) -> Iterator[Sentence]:
    """Sentences whose pieces add up to the whole text, including what lies between the model's spans."""
    text, sentences = narrative["text"], narrative["sentences"]
    strongest = max(sentence["weight"] for sentence in sentences) or 1
    cuts = [0, *(sentence["start"] for sentence in sentences[1:]), len(text)]
    for sentence, start, end in zip(sentences, cuts, cuts[1:], strict=False):
        shade = sentence["weight"] / strongest
        # The root, as in Yang et al.'s figures, keeps a strong word of a weak sentence visible.
        yield Sentence(_pieces(text, start, end, sentence["words"], sqrt(shade)), sentence["weight"], shade)


def _pieces(text: str, cursor: int, stop: int, words: list[Result], sentence_shade: float) -> list[Piece]:
    strongest = max((word["weight"] for word in words), default=0) or 1
    pieces = []
    for word in words:
        start, end = max(word["start"], cursor), min(word["end"], stop)
        shade = sentence_shade * word["weight"] / strongest
        if start < end and shade >= FAINTEST_SHADE:
            pieces += [Piece(text[cursor:start]), Piece(text[start:end], word["weight"], shade)]
            cursor = end
    return [*pieces, Piece(text[cursor:stop])]
