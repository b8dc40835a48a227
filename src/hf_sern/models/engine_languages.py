"""Tells the languages that a model reads from all others. docs/languages.md explains the method."""

import base64
import re
import unicodedata
import zlib
from array import array
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from tokenizers import Tokenizer

EXCERPTS, EXCERPT_LENGTH = 10, 200  # a long text is judged by so many stretches of so many characters
LONGEST_GRAM, WORD_WEIGHT = 5, 3

LATIN = "A-Za-zÀ-ÖØ-öø-ʯḀ-ỿ"
LETTER = rf"[{LATIN}\u0300-\u036f\u0400-\u052f\u0620-\u065f\u066e-\u06d3\u06d5\u0750-\u077f\u0900-\u0963\u0971-\u097f]"
WORD = rf"{LETTER}+(?:'{LETTER}+)*|[.!?\n]"
STOPS = ".!?\n"
LATIN_RUN = rf"[!-~{LATIN}]+"
CODE = r"[\d_@#/\\=<>{}\[\]|$%^+`]|\w[.(]\w|[a-z][A-Z]|^:\w|^--\w"
NO_VOWEL = "[b-df-hj-np-tv-xz]{2,}"
UNWRITTEN = "[\u00ad\u0640\u064b-\u0652\u200b-\u200f\ufeff]"  # with Arabic's optional marks
REPEATS = r"(\S{1,3}?)\1{2,}"
UNSPACED = "[\u3040-\u30ff\u3400-\u9fff]"  # Chinese and Japanese


class Detector:
    """A quick screen of its tokens lets most text pass, and the words decide on the rest.

    `stored` is what scripts/bundled/legibility.py fitted. Tables are unpacked, and patterns compiled, on first use.
    """

    def __init__(self, stored: Mapping[str, Any], tokenizer: Tokenizer) -> None:
        self.stored, self.tokenizer = stored, tokenizer

    def passes(self, tokens: list[int]) -> bool:
        try:
            total = sum(map(self._screen.__getitem__, tokens))
        except IndexError:  # a token that was added after fitting
            return False
        return total >= self.stored["screen_threshold"] * len(tokens) ** 0.5

    def margin(self, text: str) -> float:
        """Below 0 if `text`, as `prose` gives it, is in an unread language."""
        language, score = self.score(text)
        return score - self.stored["thresholds"][language]

    def score(self, text: str) -> tuple[int, float]:
        """The number of the likeliest read language, and the evidence that the text is read at all."""
        words = [word for word in spelling(text).split() if word not in self._ignored]
        spelled, stored = f" {' '.join(words)} ", self.stored
        if len(spelled.strip()) <= 3 * len(re.findall(UNSPACED, text)):
            return 0, np.inf
        by_language = self._word_evidence(words).sum(0)
        grams = np.concatenate(gram_hashes(self._alphabet.take(code_points(spelled), mode="clip")))
        weights = self._spelling
        by_spelling = (
            weights[grams % len(weights)].sum() + WORD_WEIGHT * weights[word_hashes(words) % len(weights)].sum()
        )
        language = int((by_language + stored["priors"]).argmax())
        total = stored["token_weight"] * by_language[language] + stored["spelling_weight"] * by_spelling
        total -= stored["unlisted_costs"][language] * self._unlisted(spelled)
        return language, float(total + stored["bias"] + stored["letter_weight"] * len(spelled)) / len(spelled) ** 0.5

    def _word_evidence(self, words: Sequence[str]) -> np.ndarray:
        """The log odds of each word in each read language. A word may also be borrowed, or belong to none."""
        stored, tokens = self.stored, [word_tokens(self.tokenizer, word) for word in words]
        rows = self._profiles.take([token for word in tokens for token in word], 0, mode="clip")
        evidence = np.add.reduceat(rows + stored["least_for_token"], [0, *accumulate(map(len, tokens[:-1]))])
        borrowed = (evidence - stored["borrowing_costs"]).max(1, keepdims=True, initial=stored["least_for_word"])
        return np.maximum(evidence, borrowed)

    def _unlisted(self, spelled: str) -> int:
        """How many words are in no read language's list. A word's hash picks its bit of the lexicon."""
        lexicon = self._lexicon
        bits = (zlib.crc32(word.encode()) % (8 * len(lexicon)) for word in lexicon_words(spelled))
        return sum(not lexicon[bit // 8] >> bit % 8 & 1 for bit in bits)

    @cached_property
    def _lexicon(self) -> bytes:
        return unpacked(self.stored["lexicon"]).tobytes()

    @cached_property
    def _screen(self) -> Sequence[int]:
        return array("b", unpacked(self.stored["screen"]).tobytes())

    @cached_property
    def _spelling(self) -> np.ndarray:
        return unpacked(self.stored["spelling"])

    @cached_property
    def _profiles(self) -> np.ndarray:
        return unpacked(self.stored["profiles"]).reshape(-1, len(self.stored["languages"]))

    @cached_property
    def _ignored(self) -> set[str]:
        return set(self.stored["ignored"].split())

    @cached_property
    def _alphabet(self) -> np.ndarray:
        return letter_numbers(self.stored["alphabet"])


def prose(text: str) -> str:
    """A bounded part of `text`, without addresses, numbers and code."""
    if len(text) > EXCERPTS * EXCERPT_LENGTH:
        starts = (index * len(text) // EXCERPTS for index in range(EXCERPTS))
        text = " ".join(text[start : start + EXCERPT_LENGTH] for start in starts)
    text = re.sub(UNWRITTEN, "", unicodedata.normalize("NFKC", text.replace("’", "'")))
    is_code = re.compile(CODE).search
    return re.sub(LATIN_RUN, lambda run: " " if is_code(run[0]) else run[0], text)


def spelling(text: str) -> str:
    """The words that are no names or abbreviations, in lower case and between spaces.

    A word with a capital is taken for a name, unless it opens a sentence that goes on in lower case.
    "Noooo" and "hahaha" are cut short.
    """
    words = re.findall(WORD, _lower(text) if text.isupper() and text.count(" ") > 1 else text)
    is_abbreviation = re.compile(NO_VOWEL).fullmatch
    kept = [
        word
        for before, word, after in zip([".", *words], words, [*words[1:], "."], strict=False)
        if word not in STOPS
        and not is_abbreviation(word)
        and (not word[0].isupper() or (before in STOPS and after[0].islower()))
    ]
    return re.sub(REPEATS, r"\1\1", _lower(f" {' '.join(kept)} "))


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()


def lexicon_words(text: str) -> list[str]:
    """With no letter doubled, so that "cuute" is "cute"."""
    return re.sub(r"(.)(?=\1)", "", text.replace("'", " ").casefold()).split()


def word_tokens(tokenizer: Tokenizer, word: str) -> list[int]:
    """By the Unigram model alone, which added tokens leave as it is."""
    return [token.id for token in tokenizer.model.tokenize("▁" + word)]


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def letter_numbers(alphabet: str) -> np.ndarray:
    """By code point. All letters outside `alphabet` count as one, so that what is known of some holds for the rest."""
    numbers = np.ones(ord(max(alphabet)) + 2, np.uint32)
    numbers[code_points(alphabet)] = code_points(alphabet)
    return numbers


def gram_hashes(letters: np.ndarray) -> list[np.ndarray]:
    """For each length up to LONGEST_GRAM, a hash of the letters that start at each place."""
    hashes, state = [], np.zeros(len(letters), np.uint32)
    for start in range(LONGEST_GRAM):
        following = letters[start:]
        state = (state[: len(following)] + following) * np.uint32(0x9E3779B1)
        state ^= state >> 15
        hashes.append(state)
    return hashes


def word_hashes(words: Sequence[str]) -> np.ndarray:
    return np.array([zlib.crc32(word.encode()) for word in words], np.uint32)


def unpacked(table: str) -> np.ndarray:
    return np.frombuffer(zlib.decompress(base64.b64decode(table)), np.int8)
