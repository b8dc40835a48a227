"""Tells text that a model cannot read."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from tokenizers import Tokenizer


class Doubt(NamedTuple):
    warning: str
    is_guess: bool = True  # the scores mean nothing, and are flattened


class Legibility:
    def __init__(self, scripts: list[str] | None, tokenizer: Tokenizer, tokenizer_config: Mapping[str, Any]) -> None:
        self.scripts, self.unknown_id = scripts, tokenizer.token_to_id(str(tokenizer_config.get("unk_token")))

    def doubt(self, text: str, tokens: list[int]) -> Doubt | None:
        if script := foreign_script(text, self.scripts):
            return Doubt(f"This model was not trained on the {script} script, so the label is a guess.")
        if tokens and tokens.count(self.unknown_id) == len(tokens):
            return Doubt("This model knows none of these words or symbols.", is_guess=False)
        return None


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
