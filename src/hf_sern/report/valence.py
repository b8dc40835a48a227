"""Which labels name a negative emotion."""

import re
from functools import lru_cache

_NEGATIVE = """
    ang anger angry annoyance annoyed contempt enraged furious hate hatred hostile irritated irritation mad rage
    fru frustrated frustration impatient
    dis disapproval disgust disgusted disgusting
    afraid anxiety anxious apprehensive fea fear fearful nervous nervousness panic scared stress stressed terrified
    worried worry
    depressed depression despair devastated disappointed disappointment distress distressed grief hopeless hurt
    loneliness lonely pessimism sad sadness sorrow unhappy upset
    ashamed embarrassed embarrassment envy guilt guilty jealous jealousy regret remorse shame
    abusive bad bored boredom complaint dissatisfaction dissatisfied neg negative rude toxic unpleasant unsatisfied
"""
NEGATIVE_WORDS = frozenset(_NEGATIVE.split())
NEGATIONS = frozenset({"no", "non", "not"})


def label_words(label: str) -> list[str]:
    """The lower-case words of "very_negative", "Very negative" or "VeryNegative"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower())


@lru_cache(maxsize=4096)
def is_negative(label: str) -> bool:
    """Whether an English label names a negative emotion. A bare "low" does not: low arousal is merely calm."""
    words = set(label_words(label))
    return bool(words & NEGATIVE_WORDS or {"low", "valence"} <= words) and not words & NEGATIONS


def negativity(scores: dict[str, float]) -> float:
    """The probability that `scores` gives to negative emotions; 0 when no label is known to be one."""
    return float(sum(score for label, score in scores.items() if is_negative(label)))
