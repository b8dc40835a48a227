"""Diarists' own ratings are few and noisy. A regression on both teachers' vectors smooths them, and rates more text."""

import random
from pathlib import Path

import numpy as np
from sklearn.kernel_ridge import KernelRidge

from .lines import SENTENCE_END, Line
from .teachers import meanings, released_vectors

OWN_SHARE, NEW_LISTS = 0.5, 3000
RIDGE, GAMMA = 1.0, 0.25


def smoothed(essays: list[Line], work_dir: Path) -> tuple[list[Line], list[Line]]:
    """The essays with smoothed ratings; and their sentences and new lists of their feeling words, model-labelled."""
    parts = _parts(essays)
    texts = [line.text for line in essays] + parts
    known = meanings(work_dir, texts), released_vectors(work_dir, texts)
    features = np.hstack([_standardised(np.array([each[text] for text in texts], np.float32)) for each in known])
    own = np.array([(line.valence, line.arousal) for line in essays])
    regression = KernelRidge(RIDGE, kernel="rbf", gamma=GAMMA).fit(features[: len(own)], own - own.mean(0))
    ratings = regression.predict(features) + own.mean(0)
    ratings[: len(own)] += OWN_SHARE * (own - ratings[: len(own)])
    lines = [
        line._replace(valence=valence, arousal=arousal, released=known[1][line.text])
        for line, (valence, arousal) in zip([*essays, *map(Line, parts)], ratings.tolist(), strict=True)
    ]
    return lines[: len(own)], lines[len(own) :]


def _parts(essays: list[Line]) -> list[str]:
    rng = random.Random(0)
    lists = [words for line in essays for words in [line.text.split(",")] if all(len(w.split()) < 3 for w in words)]
    pools = (rng.choice(lists) + rng.choice(lists)[: rng.randint(0, 3)] for _ in range(NEW_LISTS))
    new_lists = [", ".join(word.strip() for word in rng.sample(pool, rng.randint(1, len(pool)))) for pool in pools]
    sentences = [part for line in essays for parts in [SENTENCE_END.split(line.text)] if parts[1:] for part in parts]
    return list(dict.fromkeys(new_lists + sentences))


def _standardised(vectors: np.ndarray) -> np.ndarray:
    """Centred, with a mean squared length of 1."""
    centred = vectors - vectors.mean(0)
    return centred / np.sqrt(np.square(centred).sum(1).mean())
