"""Rank dialogs by how low a speaker sank, how angrily, and how they ended: for the page, `--worst` and `--summary`."""

from collections.abc import Iterable
from heapq import nlargest, nsmallest
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

from hf_sern.report.shapes import Result, speaker_key
from hf_sern.report.valence import anger_of, valence_of

_TURNS_THAT_COUNT = 8


class Ranking(NamedTuple):
    """How a speaker's turns become one number. `scripts/score_triage.py` compares the choices."""

    decay: float = 0.7  # from the lowest turn up, or the last turn back, each counts this much of the one before
    ending_weight: float = 0.4
    anger_weight: float = 1.0  # an apology can sink as low as an outburst, but is not angry


RANKING = Ranking()


class Concern(NamedTuple):
    """How one speaker fared in one dialog. Lower is worse."""

    mood: float  # what dialogs are ranked by
    lowest: float  # a valence, as is the ending
    ending: float
    speaker: str  # as first spelled
    turn: int  # the index of their lowest turn, which is the reason
    result: Result  # that turn's result


def speaker_concerns(dialog: Iterable[Result], ranking: Ranking = RANKING) -> list[Concern]:
    """How each speaker of a dialog fared.

    Args:
        dialog: One dialog's results, in order.
        ranking: How much a speaker's lowest, last and angriest turns count.

    Returns:
        A `Concern` for each speaker who has a turn with a valence, in order of appearance.

    >>> dialog = [{"speaker": "Ana", "label": "anger", "valence": -0.8}, {"speaker": "Bo", "value": 1, "valence": 0.1}]
    >>> [(concern.speaker, concern.lowest) for concern in speaker_concerns(dialog)]
    [('Ana', -0.8), ('Bo', 0.1)]
    """
    speakers: dict[str, _Speaker] = {}
    for index, result in enumerate(dialog):
        if (valence := valence_of(result)) is not None:
            if (key := speaker_key(result["speaker"])) not in speakers:
                speakers[key] = _Speaker(index, result, valence)
            speakers[key].add(index, result, valence)
    return [speaker.concern(ranking) for speaker in speakers.values()]


def dialog_concern(dialog: Iterable[Result], ranking: Ranking = RANKING) -> Concern | None:
    """The concern of the speaker who fared worst; None if no turn has a valence."""
    return min(speaker_concerns(dialog, ranking), key=attrgetter("mood"), default=None)


def worst[Key](dialogs: Iterable[tuple[Key, Iterable[Result]]], count: int) -> list[tuple[Key, Concern]]:
    """The dialogs most in need of attention. Only `count` of them are held in memory.

    Args:
        dialogs: Pairs of anything that names a dialog, and its results.
        count: How many to return.

    Returns:
        Pairs of name and `Concern`, worst first; ties keep their order. Dialogs without a valence are left out.

    >>> calm, cross = ([{"speaker": "Ana", "label": "neutral", "valence": valence}] for valence in (0.2, -0.6))
    >>> [(name, concern.turn) for name, concern in worst([("calm", calm), ("cross", cross)], 1)]
    [('cross', 0)]
    """
    concerns = ((key, concern) for key, dialog in dialogs if (concern := dialog_concern(dialog)) is not None)
    return nsmallest(count, concerns, key=lambda pair: pair[1].mood)


class _Speaker:
    """Keeps one result and two numbers a turn, so that a very long dialog can stream through."""

    def __init__(self, index: int, result: Result, valence: float) -> None:
        self.name = str(result["speaker"])
        self.valences: list[float] = []
        self.angers: list[float] = []
        self.lowest, self.turn, self.result = valence, index, result

    def add(self, index: int, result: Result, valence: float) -> None:
        self.valences.append(valence)
        self.angers.append(anger_of(result))
        if valence < self.lowest:
            self.lowest, self.turn, self.result = valence, index, result

    def concern(self, ranking: Ranking) -> Concern:
        depth = _fading_mean(nsmallest(_TURNS_THAT_COUNT, self.valences), ranking.decay)
        ending = _fading_mean(self.valences[::-1][:_TURNS_THAT_COUNT], ranking.decay)
        anger = _fading_mean(nlargest(_TURNS_THAT_COUNT, self.angers), ranking.decay)
        mood = depth + ranking.ending_weight * (ending - depth) - ranking.anger_weight * anger
        return Concern(mood, self.lowest, ending, self.name, self.turn, self.result)


def _fading_mean(valences: list[float], decay: float) -> float:
    return fmean(valences, [decay**place for place in range(len(valences))])
