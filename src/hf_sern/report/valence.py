"""How pleasant a result is: the model's own valence, or else what its labels say."""

import re
from collections.abc import Mapping
from functools import lru_cache

from hf_sern.report.shapes import Result, is_number, is_read

_ANGRY = """
    ang anger angry annoyance annoyed contempt enraged furious hate hatred hostile irritated irritation mad rage
    fru frustrated frustration impatient
"""
_NEGATIVE = """
    dis disapproval disgust disgusted disgusting
    afraid anxiety anxious apprehensive fea fear fearful nervous nervousness panic scared stress stressed terrified
    worried worry
    depressed depression despair devastated disappointed disappointment distress distressed grief hopeless hurt
    loneliness lonely pessimism sad sadness sorrow unhappy upset
    ashamed embarrassed embarrassment envy guilt guilty jealous jealousy regret remorse shame
    abusive bad bored boredom complaint dissatisfaction dissatisfied neg negative rude toxic unpleasant unsatisfied
"""
_POSITIVE = """
    admiration amused amusement approval calm caring cheerful content delighted exc excited excitement glad good
    grateful gratitude hap happiness happy hopeful joy joyful love optimism peaceful pleasant pleased pos positive
    powerful praise pride proud relief relieved satisfaction satisfied thankful trust
"""
ANGRY_WORDS, POSITIVE_WORDS = frozenset(_ANGRY.split()), frozenset(_POSITIVE.split())
NEGATIVE_WORDS = ANGRY_WORDS.union(_NEGATIVE.split())
NEGATIONS = frozenset({"no", "non", "not"})


def label_words(label: str) -> list[str]:
    """The lower-case words of "very_negative", "Very negative" or "VeryNegative"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower())


@lru_cache(maxsize=4096)
def polarity(label: str) -> int:
    """-1 or 1 if an English label names a negative or a positive emotion. A bare "low" may be calm, so it is 0."""
    words = set(label_words(label))
    if words & NEGATIONS:
        return 0
    if words & NEGATIVE_WORDS or {"low", "valence"} <= words:
        return -1
    return int(bool(words & POSITIVE_WORDS or {"high", "valence"} <= words))


def is_negative(label: str) -> bool:
    return polarity(label) < 0


@lru_cache(maxsize=4096)
def is_angry(label: str) -> bool:
    return is_negative(label) and not ANGRY_WORDS.isdisjoint(label_words(label))


def anger_of(result: Result) -> float:
    """The probability of the labels that name anger or frustration; 0 if the model has none."""
    return min(1.0, float(sum(score for label, score in (result.get("scores") or {}).items() if is_angry(label))))


def negativity(scores: Mapping[str, float]) -> float:
    """The probability that `scores` gives to negative emotions; 0 when no label is known to be one."""
    return float(sum(score for label, score in scores.items() if is_negative(label)))


def valence_of(result: Result) -> float | None:
    """The result's `valence`; without one, the probability of positive labels less that of negative ones.

    None if the text was not read, or if nothing in the result says how pleasant it is.
    """
    if not is_read(result):
        return None
    own = result.get("valence")
    if isinstance(own, str):
        return float(polarity(f"{own} valence"))
    if is_number(own):
        return float(own)
    signed = [sign * score for label, score in (result.get("scores") or {}).items() if (sign := polarity(label))]
    # The probabilities of labels that can hold together may add up to more than 1.
    return max(-1.0, min(1.0, float(sum(signed)))) if signed else None
