"""Tells text that a model cannot read: by its script and, if the checkpoint has a detector, by its language."""

import logging
import random
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from .engine_languages import Detector, prose

logger = logging.getLogger(__name__)

DETECTOR = "legibility"  # its key in tokenizer_config.json
SAMPLE = 20_000  # of a user's training texts
MOST_FLAGGED, MOST_CLEAR = 0.02, 0.001  # the shares of them that a detector may flag, and flag clearly
CLEAR = -1.5  # a margin that hardly any text in a read language has


class Doubt(NamedTuple):
    warning: str
    is_guess: bool = True  # the scores mean nothing, and are flattened


class Legibility:
    def __init__(self, scripts: list[str] | None, tokenizer: Tokenizer, tokenizer_config: Mapping[str, Any]) -> None:
        self.scripts, self.unknown_id = scripts, tokenizer.token_to_id(str(tokenizer_config.get("unk_token")))
        self.detector = Detector(stored, tokenizer) if (stored := tokenizer_config.get(DETECTOR)) else None

    def doubt(self, text: str, tokens: list[int]) -> Doubt | None:
        if self.detector:
            # Other scripts have no tokens, so the screen speaks only for a text without unknown ones.
            if self.unknown_id not in tokens and self.detector.passes(tokens):
                return None
            text = prose(text)
        if script := foreign_script(text, self.scripts):
            return Doubt(f"This model was not trained on the {script} script, so the label is a guess.")
        if self.detector and self.detector.margin(text) < 0:
            return Doubt("This text seems to be in a language that this model cannot read, so the label is a guess.")
        if tokens and all(token == self.unknown_id for token in tokens):
            return Doubt("This model knows none of these words or symbols.", is_guess=False)
        return None


def inherited_detector(
    tokenizer: Tokenizer, tokenizer_config: Mapping[str, Any], texts: Sequence[str]
) -> dict[str, Any]:
    """The tokenizer settings that pass a detector on to a model fine-tuned on `texts`, unless it flags their language.

    A few clear cases are enough, since a language may be a small part of the texts.
    """
    if not (stored := tokenizer_config.get(DETECTOR)):
        return {}
    detector = Detector(stored, tokenizer)
    sample = random.Random(0).sample(range(len(texts)), min(len(texts), SAMPLE))
    margins = np.array([detector.margin(prose(texts[index])) for index in sample])
    flagged = (margins < 0).sum()
    if flagged > MOST_FLAGGED * len(sample) or (margins < CLEAR).sum() > MOST_CLEAR * len(sample):
        logger.warning(
            "%d of %d training texts seem to be in a new language, so the new model will warn of unread scripts, "
            "but not of unread languages.",
            flagged,
            len(sample),
        )
        return {}
    return {DETECTOR: stored}


def script_counts(texts: Iterable[str]) -> Counter[str]:
    """Letters by script, which is the first word of their Unicode name: LATIN, CYRILLIC, CJK and so on."""
    characters: Counter[str] = Counter()
    for text in texts:
        characters.update(text)
    scripts: Counter[str] = Counter()
    for character, count in characters.items():
        if character.isalpha():
            scripts[unicodedata.name(unicodedata.normalize("NFKC", character)[0], "OTHER").split()[0]] += count
    return scripts


def common_scripts(texts: Iterable[str]) -> list[str]:
    """The scripts of at least one letter in a hundred."""
    counts = script_counts(texts)
    return sorted(script for script, count in counts.items() if count * 100 >= counts.total())


def foreign_script(text: str, known: list[str] | None) -> str | None:
    """The main script of `text`, if most of it is in scripts that are not `known`."""
    if not known or (text.isascii() and "LATIN" in known):
        return None
    counts = script_counts([text])
    # An ideograph or a syllable says about as much as three letters.
    foreign = {
        script: count * (3 if script in ("CJK", "HANGUL") else 1)
        for script, count in counts.items()
        if script not in known
    }
    if sum(foreign.values()) <= sum(counts[script] for script in known):
        return None
    return max(foreign, key=foreign.__getitem__)
