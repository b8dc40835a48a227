import pytest

from hf_sern.report.valence import negativity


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
