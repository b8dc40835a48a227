import numpy as np
import pytest
from bundled.behaviour import cases
from bundled.narrative_figures import narrative_outcomes
from transformers import pipeline

CASES = cases("narrative")
SOMBRE = [text for group, texts in CASES.items() if group.startswith(("calm", "loss", "angry")) for text in texts]
PLAIN_DAY = "Went to work, had lunch, came home."


@pytest.fixture(scope="module")
def sentiment():
    return pipeline("narrative-sentiment", device="cpu")


@pytest.fixture(scope="module")
def mind():
    return pipeline("state-of-mind", device="cpu")


def numbers(results):
    return np.array([[*result["scores"].values(), result["valence"], result["arousal"]] for result in results])


@pytest.fixture(scope="module")
def outcomes(sentiment):
    return narrative_outcomes(sentiment)


@pytest.mark.parametrize("group", CASES)
def test_diary_entries_get_their_sentiment_and_neutral_ones_score_near_a_half(outcomes, group):
    assert np.mean(outcomes[group]) >= 0.8


@pytest.mark.parametrize("texts", [CASES["angry ending"], SOMBRE], ids=["angry", "sombre"])
def test_bad_days_are_not_confidently_high_even_after_good_ones(mind, texts):
    results = mind([{"baseline": "high", "narratives": [*CASES["positive"][:5], text]} for text in texts])
    assert [text for text, each in zip(texts, results, strict=True) if each[-1]["scores"]["high"] > 0.7] == []


def test_the_label_never_disagrees_with_the_valence(sentiment):
    results = [each for each in sentiment(CASES["positive"] + CASES["negative"]) if abs(each["valence"]) > 0.01]
    assert [each["label"] == "positive" for each in results] == [each["valence"] > 0 for each in results]


def test_arousal_tells_tiredness_from_excitement(mind):
    tired, excited = (mind({"narratives": [text]})[0] for text in ("Sleepy and slow.", "So excited, full of energy!"))
    assert 0 <= tired["arousal"] < excited["arousal"] - 0.3 <= 0.7


def test_an_entry_is_read_after_the_earlier_ones_and_before_the_later(mind):
    good, bad = (mind({"narratives": [*CASES[kind][:6], PLAIN_DAY]}) for kind in ("positive", "negative"))
    assert good[-1]["valence"] > bad[-1]["valence"] + 0.02
    np.testing.assert_allclose(numbers(mind({"narratives": CASES["positive"][:3]})), numbers(good[:3]), atol=1e-3)


def test_a_baseline_is_optional_and_pulls_its_way(mind):
    low, none, high = (mind({"baseline": y0, "narratives": [PLAIN_DAY]})[0] for y0 in ("low", None, "high"))
    assert low["valence"] < none["valence"] < high["valence"]


def test_entry_1000_is_read_as_an_early_one(mind):
    entries = [text for kind in ("positive", "negative", "neutral") for text in CASES[kind][:10]]
    rounds = numbers(mind({"narratives": entries * 35})).reshape(35, len(entries), -1)
    assert np.abs(rounds[-1] - rounds[2]).max() < 0.05


def test_spaced_out_punctuation_changes_nothing(sentiment):
    typed, spaced = sentiment(
        ["I'm tired, but it's been good. Really!", "I ' m tired , but it ' s been good . Really !"]
    )
    assert abs(typed["valence"] - spaced["valence"]) < 0.05


def test_the_word_and_the_sentence_with_the_feeling_weigh_most(sentiment):
    result = sentiment("I took the bus to work. The meeting left me miserable. I had soup.", explain=True)
    sentence = max(result["sentences"], key=lambda each: each["weight"])
    assert max(sentence["words"], key=lambda word: word["weight"])["text"].startswith("miserable")


def test_the_fast_path_is_close_to_fp32(sentiment, mind):
    texts = [text for each in CASES.values() for text in each[::2]]
    for pipe, inputs in ((sentiment, texts), (mind, {"narratives": texts})):
        exact = pipeline(pipe.task_name, device="cpu", backend="torch")
        assert 1e-5 < np.abs(numbers(pipe(inputs)) - numbers(exact(inputs))).max() < 0.05


def test_the_last_of_5000_sentences_can_change_the_result(sentiment):
    plain = "The bus leaves at nine. " * 4999
    glad, sad = sentiment([plain + "I have never been so happy!", plain + "I have never been so miserable!"])
    assert glad["scores"]["positive"] > sad["scores"]["positive"] + 1e-3


def test_a_plainly_good_day_is_positive(sentiment):
    texts = ["It was a wonderful day.", "We drove to the coast. It was a wonderful day.", "It was a lovely day."]
    assert [result["label"] for result in sentiment(texts)] == ["positive"] * 3
