"""Readers for the corpora of single comments and lines that the bundled models' mixes draw on."""

from collections.abc import Iterator
from pathlib import Path

from .reading import read_lines


def read_goemotions(comments: Path, emotions: Path) -> Iterator[tuple[str, list[str]]]:
    """Each comment, with the names of its emotions."""
    names = [line for _, line in read_lines(emotions)]
    for _, line in read_lines(comments):
        text, numbers, _id = line.split("\t")
        yield text, [names[int(number)] for number in numbers.split(",")]


def read_xed(emotional: Path, neutral: Path) -> Iterator[tuple[int, str, str]]:
    """Each subtitle's line number, text and label codes. The columns of the neutral file are swapped."""
    for path in (emotional, neutral):
        for number, line in read_lines(path):
            text, codes = line.rsplit("\t", 1) if path == emotional else line.split("\t", 1)[::-1]
            yield number, text, codes
