"""Word-for-word translation out of English, by a dictionary that is read off the 12-layer encoder's word vectors.

The result is no good prose, but it carries every English label to each language's own words.
"""

import json
import random
import re
from pathlib import Path

import numpy as np
import wordfreq

from .languages import LANGUAGES, UNSPACED
from .teachers import meanings

FUNCTION_WORDS = Path(__file__).with_name("function_words.txt")
WORDS, CHOICES = 7_000, 4
LEAST_SIMILARITY, MARGIN = 0.65, 0.05
ENGLISH_WORD = re.compile(r"[A-Za-z]+(?:'[a-z]+)?")
CONTRACTION = re.compile(
    r"\b(?:can'?t|cannot|won'?t|(?:do|does|did)n'?t)\b|n't\b|'m\b|'re\b|'ve\b|'ll\b|\b(?:it|that)'s\b", re.I
)
SPELT_OUT = {"cant": "not can", "cannot": "not can", "wont": "not will", "nt": " not", "m": " am", "re": " are"}
SPELT_OUT |= {"ve": " have", "ll": " will", "its": "it is", "thats": "that is"}

Dictionary = dict[str, tuple[list[str], list[float]]]  # an English word's translations, and how often to choose each


def word_vectors(work_dir: Path) -> dict[str, dict[str, np.ndarray]]:
    """Each language's commonest words."""
    words = {language: wordfreq.top_n_list(language, WORDS) for language in LANGUAGES}
    known = meanings(work_dir, (word for each in words.values() for word in each), "words")
    return {language: {word: known[word] for word in each} for language, each in words.items()}


def dictionaries(work_dir: Path) -> dict[str, Dictionary]:
    """The vectors of function words say little, so those come from a model-written table."""
    path = work_dir / "dictionaries.json"
    if not path.exists():
        vectors = word_vectors(work_dir)
        (_, *english), *rows = [row.split("|") for row in FUNCTION_WORDS.read_text(encoding="utf-8").splitlines()]
        found = {}
        for language, *cells in rows:
            given = {word: cell.split("/") for word, cell in zip(english, cells, strict=True)}
            found[language] = _induced(vectors["en"], vectors[language], language)
            found[language] |= {word: (each, [1.0] * len(each)) for word, each in given.items()}
        path.write_text(json.dumps(found), encoding="utf-8")
    return json.loads(path.read_bytes())


def _induced(english: dict[str, np.ndarray], foreign: dict[str, np.ndarray], language: str) -> Dictionary:
    """Near neighbours that are about as common as the English word, and not much nearer to another one."""
    ours, theirs = wordfreq.get_frequency_dict("en"), wordfreq.get_frequency_dict(language)
    words = [word for word in foreign if theirs[word] > ours.get(word, 0) and not word.isdigit()]
    similarity = _unit(list(english.values())) @ _unit([foreign[word] for word in words]).T
    nearest, commonness = similarity.max(0), np.log([theirs[word] for word in words])
    found: Dictionary = {}
    for word, row in zip(english, similarity, strict=True):
        gap = np.abs(commonness - np.log(ours[word]) + 0.3)
        scores = np.where((row > LEAST_SIMILARITY) & (row > nearest - 0.12) & (gap < 3.5), row - 0.04 * gap, 0)
        best = np.argpartition(scores, -CHOICES)[-CHOICES:]
        if places := [place for place in best if scores[place] > max(scores.max() - MARGIN, 0)]:
            found[word] = [words[place] for place in places], np.exp(25 * scores[places]).tolist()
        elif ours[word] > 1e-3:
            found[word] = [""], [1.0]
    return found


def word_for_word(text: str, dictionary: Dictionary, language: str, rng: random.Random, share: float = 1.0) -> str:
    """`share` of the words that the dictionary knows are replaced."""

    def translate(match: re.Match[str]) -> str:
        word = match[0].lower()
        if rng.random() > share:
            return match[0]
        if word in ("the", "a", "an") or word not in dictionary:  # many languages have no articles
            return match[0] * (len(word) > 3)
        chosen = rng.choices(*dictionary[word])[0]
        return chosen.upper() if len(word) > 2 and match[0].isupper() else chosen

    text = CONTRACTION.sub(
        lambda match: SPELT_OUT.get(match[0].lower().replace("'", ""), "not"), text.replace("’", "'")
    )
    text = ENGLISH_WORD.sub(translate, text)
    return re.sub(r"(?<![A-Za-z]) +| +(?![A-Za-z])", "", text) if language in UNSPACED else text


def _unit(vectors: list[np.ndarray]) -> np.ndarray:
    centred = np.array(vectors, np.float32)
    centred -= centred.mean(0)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)
