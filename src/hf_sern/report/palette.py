"""A colour and a short code for each label, so that colour never stands alone."""

from collections.abc import Iterable
from itertools import chain, count, cycle
from typing import NamedTuple

from hf_sern.report.valence import label_words

# The Okabe-Ito colours, as named in page.css, with the words that get each one first.
_USUAL = {
    "sky": "surprise surprised excited excitement positive",
    "orange": "frustrated frustration annoyed annoyance powerful low",
    "green": "disgust disgusted peaceful calm",
    "purple": "fear fearful scared afraid anxious anxiety",
    "blue": "sad sadness high",
    "yellow": "joy joyful happy happiness",
    "vermillion": "anger angry mad negative",
    "grey": "neutral none other others medium",
}
_COLOUR_OF_WORD = {word: colour for colour, words in _USUAL.items() for word in words.split()}


class Swatch(NamedTuple):
    colour: str
    code: str


def swatches(labels: Iterable[str]) -> dict[str, Swatch]:
    """Codes are all different; so are the colours, up to eight labels."""
    labels = list(dict.fromkeys(labels))
    colours: dict[str, str] = {}
    for label in labels:
        usual = _COLOUR_OF_WORD.get(" ".join(label_words(label)))
        if usual and usual not in colours.values():
            colours[label] = usual
    spare = chain([colour for colour in _USUAL if colour not in colours.values()], cycle(_USUAL))

    by_code: dict[str, str] = {}
    numbers = map(str, count(1))
    for label in labels:
        letters = "".join(filter(str.isalnum, label))
        pairs = [(letters[0] + letter).capitalize() for letter in letters[1:]] or [letters.upper() or "?"]
        by_code[next(code for code in chain(pairs, numbers) if code not in by_code)] = label
    return {label: Swatch(colours.get(label) or next(spare), code) for code, label in by_code.items()}
