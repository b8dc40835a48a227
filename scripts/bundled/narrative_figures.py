"""The narrative models' figures, through their pipelines. `split` is validation or test."""

from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import torch

from hf_sern.corpora.schema import RATINGS, SENTIMENTS
from hf_sern.evaluation.metrics import one_label_scores, person_correlations

from .behaviour import cases
from .lines import Line, flat
from .narrative_mix import Diary, diaries, worry_essays
from .narrative_sequence import levels

Results = list[dict[str, Any]]
Read = Callable[[list[Any]], Any]

DIMENSIONS = ("valence", "arousal")
RESAMPLES = 200
CONFIDENT = 0.7


def sentiment_figures(sentiment: Read, data_dir: Path, split: str) -> dict[str, dict[str, float]]:
    corpora = {
        "Ecological Essays whose valence is not 0": flat(diaries(data_dir, split, "published")),
        "Real World Worry": worry_essays(data_dir, split),
    }
    found = {}
    for name, lines in corpora.items():
        lines = [line for line in lines if line.valence]
        predicted = [SENTIMENTS.index(result["label"]) for result in sentiment([line.text for line in lines])]
        scores = one_label_scores(predicted, [int(line.valence > 0) for line in lines], SENTIMENTS)
        recalls = {f"recall of {label}": scores["per_class"][label]["recall"] for label in SENTIMENTS}
        found[name] = {"UAR": scores["uar"], **recalls, "narratives": len(lines)}
    return found


def mind_figures(mind: Read, data_dir: Path, split: str) -> dict[str, dict[str, Any]]:
    """The shared task's score for both dimensions, and the UAR of the label."""

    def read(people: list[Diary], baselines: list[str] | None = None) -> Results:
        given = zip_longest(people, baselines or [])
        answers = mind([{"narratives": [line.text for line in each], "baseline": y0} for each, y0 in given])
        return [result for results in answers for result in results]

    people, typed = diaries(data_dir, split, "published"), diaries(data_dir, split)
    later, firsts = [diary[1:] for diary in people], [RATINGS[level] for level in _levels([each[0] for each in people])]
    whole, alone = read(people), read([[line] for line in flat(people)])
    without, given = read(later), read(later, firsts)
    return {
        "each diary in order": _scores(whole, people),
        "the same, with punctuation as people type it": _scores(read(typed), typed),
        "each entry alone": _scores(alone, people),
        "gain from earlier entries": _gain(whole, alone, people),
        "from the second entry on": _scores(without, later),
        "the same, with the first rating as baseline": _scores(given, later),
        "gain from the baseline": _gain(given, without, later),
    }


def narrative_outcomes(sentiment: Read) -> dict[str, list[bool]]:
    """Whether each behaviour case came out right.

    A neutral entry scores from 0.3 to 0.7, and grief, loss and despair at most 0.7 for positive.
    """

    def is_right(group: str, result: dict[str, Any]) -> bool:
        if group == "neutral":
            return bool(result["score"] <= CONFIDENT)
        if group.startswith(("calm", "loss")):
            return bool(result["scores"]["positive"] <= CONFIDENT)
        return bool(result["label"] == SENTIMENTS[group.endswith("positive")])

    return {group: [is_right(group, each) for each in sentiment(texts)] for group, texts in cases("narrative").items()}


def _levels(lines: list[Line]) -> list[int]:
    return levels(torch.tensor([line.valence for line in lines])).tolist()


def _by_person(results: Results, people: list[Diary]) -> list[np.ndarray]:
    """For each entry: the valence, arousal and label that it got, and then those that it was rated with."""
    lines = flat(people)
    rows = [
        (result["valence"], result["arousal"], RATINGS.index(result["label"]), line.valence, line.arousal, level)
        for result, line, level in zip(results, lines, _levels(lines), strict=True)
    ]
    return np.split(np.array(rows), np.cumsum([len(diary) for diary in people])[:-1])


def _figures(people: list[np.ndarray]) -> np.ndarray:
    rows, owners = np.concatenate(people), np.repeat(range(len(people)), [len(each) for each in people]).tolist()
    composites = [person_correlations(rows[:, at], rows[:, at + 3], owners)["pearson_composite"] for at in (0, 1)]
    return np.array([*composites, one_label_scores(rows[:, 2].astype(int), rows[:, 5].astype(int), RATINGS)["uar"]])


def _scores(results: Results, people: list[Diary]) -> dict[str, float]:
    return dict(zip((*DIMENSIONS, "UAR of the label"), _figures(_by_person(results, people)).tolist(), strict=True))


def _gain(better: Results, worse: Results, people: list[Diary]) -> dict[str, str]:
    """With a 95% interval, from resampling the people."""
    sides = _by_person(better, people), _by_person(worse, people)
    draws = [range(len(people)), *np.random.default_rng(0).integers(len(people), size=(RESAMPLES, len(people)))]
    gain, *gains = [np.subtract(*(_figures([side[at] for at in draw]) for side in sides)) for draw in draws]
    cells = zip((*DIMENSIONS, "UAR of the label"), gain, *np.quantile(gains, [0.025, 0.975], axis=0), strict=True)
    return {name: f"{middle:+.3f} ({low:+.3f} to {high:+.3f})" for name, middle, low, high in cells}
