"""More English text for the released model to label: lines with some words dropped, or taken from another line."""

import random

from .lines import Line

COUNT, LONGEST, REPLACED, DROPPED = 45_000, 18, 0.15, 0.1


def variations(lines: list[Line]) -> list[Line]:
    rng, sentences = random.Random(0), [words for line in lines if 1 < len(words := line.text.split()) <= LONGEST]

    def varied(words: list[str], other: list[str]) -> list[str]:
        if rng.random() < 0.35:
            return words[: rng.randint(1, len(words) - 1)] + other[rng.randint(1, len(other) - 1) :]
        kept = [word for word in words if rng.random() > DROPPED]
        return [rng.choice(other) if rng.random() < REPLACED else word for word in kept]

    texts = (" ".join(varied(*rng.choices(sentences, k=2))) for _ in range(COUNT))
    return [Line(text) for text in dict.fromkeys(texts) if text]
