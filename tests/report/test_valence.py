import pytest

from hf_sern.report.valence import negativity, valence_of


@pytest.mark.parametrize(
    ("negative", "others"),
    [
        ("anger disgust fear sadness", "joy neutral surprise"),
        ("angry frustrated sad", "excited happy neutral"),
        ("Mad Sad Scared", "Joyful Neutral Peaceful Powerful"),
        ("NEGATIVE very_negative VeryNegative 1-negative low_valence", "positive non-negative not_angry low high"),
        ("worried Disappointed", "no_emotion nomad LABEL_0 怒"),
    ],
)
def test_negativity_is_the_probability_of_negative_labels(negative, others):
    scores = {label: 0.5**rank for rank, label in enumerate(f"{negative} {others}".split(), 1)}
    assert negativity(scores) == 1 - 0.5 ** len(negative.split())


def test_labels_that_are_not_known_count_as_not_negative():
    assert negativity({"low": 0.9, "high": 0.1}) == 0


@pytest.mark.parametrize(
    ("result", "valence"),
    [
        ({"label": "joy", "scores": {"joy": 0.9}, "valence": -0.25}, -0.25),
        ({"label": "joy", "scores": {"joy": 0.5, "neutral": 0.25, "anger": 0.125, "fear": 0.125}}, 0.25),
        ({"label": "anger", "scores": {"anger": 0.9, "annoyance": 0.9}}, -1),
        ({"label": "high", "scores": {"high": 1.0}, "valence": "low"}, -1),
        ({"value": 3.0, "valence": 7}, 7),
        ({"value": 3.0}, None),
        ({"label": "low", "scores": {"low": 0.9, "high": 0.1}}, None),
        ({"label": "anger", "scores": {"anger": 1.0}, "valence": -1.0, "warning": "Unreadable."}, None),
    ],
)
def test_valence_is_the_models_own_or_follows_from_its_labels(result, valence):
    assert valence_of(result) == valence
