"""Fits the tables of `hf_sern.models.engine_languages.Detector`."""

import base64
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit
from tokenizers import Tokenizer

from hf_sern.models import engine_languages as detecting

from .legibility_texts import MADE_UP, READ, ROMANISED, SPACED, Text

BUCKETS, SPELLING_STEP, SCREEN_STEP = 2**18, 0.04, 0.25
LEXICON_BITS = 2**23
BATCH, EPOCHS = 4096, 2
LEAST_ODDS, TOKEN_COST = 0.05, 0.4
BACKGROUND = (0.5, 0.4, 0.1)  # the shares of unread, made-up and read languages in what a token is compared with
SCRIPT_STARTS = (0x400, 0x600, 0x900, 0xA00)  # Cyrillic, Arabic, Devanagari, and Latin again
SETTINGS = {
    "languages": SPACED,
    "ignored": " ".join(Path(__file__).with_name("legibility_slang.txt").read_text(encoding="utf-8").split()),
    "bias": 6.0,
    "token_weight": 0.8,
    "spelling_weight": SPELLING_STEP,
    "least_for_token": round(float(np.log(LEAST_ODDS)) - TOKEN_COST, 3),
    "least_for_word": -6.0,
    "borrowing_costs": [3.0 if language == "en" else 8.0 for language in SPACED],
    "priors": [3.0 if language == "en" else 0.0 for language in SPACED],
    # Slang, jargon and names mostly look like English, and romanised Hindi has no list.
    "unlisted_costs": [0.0 if language in ("en", ROMANISED) else 5.0 for language in SPACED],
    "screen_threshold": 2.5 / SCREEN_STEP,
}
FLAGGED = 0.007  # of the read texts that look most like one language
ENGLISH_THRESHOLD = -1.0  # far below its quantile, since jargon, names and bad typos mostly look like English


class Examples:
    """The features of the fitting texts, worked out once for every fold. `lists` are word frequencies."""

    def __init__(self, texts: Sequence[Text], lists: Mapping[str, Mapping[str, float]], tokenizer: Tokenizer) -> None:
        spellings = [(detecting.spelling(detecting.prose(text.text)), text.language) for text in texts]
        spellings = [(spelled, language) for spelled, language in spellings if spelled.strip()]
        spellings = [spellings[index] for index in np.random.default_rng(0).permutation(len(spellings))]
        self.languages = np.array([language for _, language in spellings])
        self.is_read = np.isin(self.languages, READ)
        self.lengths = np.array([len(spelled) for spelled, _ in spellings])
        letters = Counter("".join(spelled for spelled, language in spellings if language in READ))
        self.alphabet = "".join(sorted(letter for letter, count in letters.items() if count >= 60))

        split = [spelled.split() for spelled, _ in spellings]
        numbers = {word: number for number, word in enumerate(dict.fromkeys(chain(*split, *lists.values())))}
        words = _rows([[numbers[word] for word in text] for text in split], len(numbers))
        word_tokens = _rows([detecting.word_tokens(tokenizer, word) for word in numbers], tokenizer.get_vocab_size())
        word_buckets = _ones(detecting.word_hashes(list(numbers)) % BUCKETS, np.ones(len(numbers), int), BUCKETS)
        self.tokens = words @ word_tokens
        self.spelling = [
            *self._grams("".join(spelled for spelled, _ in spellings)),
            words @ word_buckets * detecting.WORD_WEIGHT,
        ]
        self.pieces = [str(tokenizer.id_to_token(number)) for number in range(tokenizer.get_vocab_size())]

        self.shares = {}
        for language in np.unique(self.languages):
            rows = self.tokens[self.languages == language]
            counts = np.asarray(rows.sum(0), float).ravel() / words[self.languages == language].sum()
            if listed := lists.get(language):
                counts += word_tokens[[numbers[word] for word in listed]].T @ np.array(list(listed.values()))
            self.shares[language] = counts / counts.sum()

    def _grams(self, end_to_end: str) -> list[sparse.csr_matrix]:
        letters = detecting.letter_numbers(self.alphabet).take(detecting.code_points(end_to_end), mode="clip")
        left = np.repeat(self.lengths.cumsum(), self.lengths) - np.arange(len(letters))
        return [
            _ones(hashes[left[: len(hashes)] > extra] % BUCKETS, np.maximum(self.lengths - extra, 0), BUCKETS)
            for extra, hashes in enumerate(detecting.gram_hashes(letters))
        ]

    def fit(self, without: Collection[str] = ()) -> dict[str, Any]:
        """A detector that has seen nothing of the languages `without`. It still lacks its lexicon and thresholds."""
        rows = np.flatnonzero(~np.isin(self.languages, list(without)))
        spelling, per_letter = _regression(self.spelling, self.lengths, self.is_read, rows, 4, 0.07)
        screen, per_token = _regression([self.tokens], self.tokens.sum(1).A1, self.is_read, rows, 1, 0.7)
        screen += per_token * np.array([bool(re.search(detecting.LETTER, piece)) for piece in self.pieces])
        screen[[bool(re.search(detecting.UNSPACED, piece)) for piece in self.pieces]] = 3
        return SETTINGS | {
            "alphabet": self.alphabet,
            "letter_weight": round(per_letter, 5),
            "screen": packed(screen / SCREEN_STEP),
            "spelling": packed(spelling / SPELLING_STEP),
            "profiles": packed(self._profiles(without)),
        }

    def _profiles(self, without: Collection[str]) -> np.ndarray:
        """How much likelier each token is in each read language than in other text of its script, in nats."""
        scripts = np.digitize([ord(piece[-1]) for piece in self.pieces], SCRIPT_STARTS) % len(SCRIPT_STARTS)
        read = np.stack([self.shares[language] for language in SPACED], 1)
        unread = sum(shares for name, shares in self.shares.items() if name not in (*READ, MADE_UP, *without))
        background = np.full(len(scripts), 2e-7)
        for part, shares, unseen in zip(
            BACKGROUND, (unread, self.shares[MADE_UP], read.sum(1)), (0.5, 0, 0), strict=True
        ):
            background += part * shares / (np.bincount(scripts, shares)[scripts] + unseen)
        return np.log(np.maximum(read / background[:, None] / LEAST_ODDS, 1))


def lexicon(words: Iterable[str]) -> str:
    """A bit for each word, also as it is typed without accents, or with Romanian's older ones."""
    written = " ".join(words)
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", written)).replace("ł", "l").replace("ı", "i")
    forms = {*detecting.lexicon_words(" ".join([written, bare, written.replace("ș", "ş").replace("ț", "ţ")]))}
    bits = np.zeros(LEXICON_BITS, bool)
    bits[detecting.word_hashes(list(forms)) % LEXICON_BITS] = True
    return _encoded(np.packbits(bits, bitorder="little"))


def with_thresholds(fitted: dict[str, Any], tokenizer: Tokenizer, read: Sequence[Text]) -> dict[str, Any]:
    """A threshold for each language, from `read` texts that were not fitted on."""
    detector = detecting.Detector(fitted, tokenizer)
    likeliest, scores = np.array([detector.score(detecting.prose(text.text)) for text in read]).T
    groups = [scores[(likeliest == number) & np.isfinite(scores)] for number in range(len(SPACED))]
    own = np.array([np.quantile(group, FLAGGED, method="lower") for group in groups])
    is_uncertain = np.array([len(group) for group in groups]) < 1 / FLAGGED  # too few texts for their quantile
    own[is_uncertain] = np.minimum(own[is_uncertain], np.quantile(own, 0.25))
    own[SPACED.index("en")] = ENGLISH_THRESHOLD
    return fitted | {"thresholds": own.round(3).tolist()}


def packed(table: np.ndarray) -> str:
    return _encoded(table.round().clip(-127, 127).astype(np.int8))


def _encoded(table: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(table.tobytes(), 9)).decode()


def _regression(
    features: Sequence[sparse.csr_matrix],
    lengths: np.ndarray,
    truth: np.ndarray,
    rows: np.ndarray,
    scale: float,
    rate: float,
) -> tuple[np.ndarray, float]:
    """Logistic, by AdaGrad, on sums over the root of the length. Gives the features' weights, and the length's."""
    weights, squares = np.zeros(features[0].shape[1], np.float32), np.ones(features[0].shape[1], np.float32)
    per_length, length_squares = 0.0, 1.0
    for batch in np.array_split(rows, len(rows) // BATCH + 1) * EPOCHS:
        parts, scales = [matrix[batch] for matrix in features], scale / np.sqrt(lengths[batch])
        logits = (sum(part @ weights for part in parts) + per_length * lengths[batch]) * scales
        errors = ((expit(logits) - truth[batch]) * scales).astype(np.float32)
        slopes, length_slope = sum(part.T @ errors for part in parts), float(errors @ lengths[batch])
        squares += slopes**2
        length_squares += length_slope**2
        weights -= rate * slopes / np.sqrt(squares)
        per_length -= rate * length_slope / length_squares**0.5
    return weights, per_length


def _rows(rows: Sequence[Sequence[int]], width: int) -> sparse.csr_matrix:
    return _ones(np.fromiter(chain.from_iterable(rows), np.int32), np.array([len(row) for row in rows]), width)


def _ones(columns: np.ndarray, counts: np.ndarray, width: int) -> sparse.csr_matrix:
    """A row for each of `counts`, with a one in so many of `columns`."""
    starts = np.concatenate([[0], counts.cumsum()])
    return sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), (len(counts), width))
