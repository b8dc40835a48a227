import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny import SENTENCES, tiny_han, tiny_mind
from transformers import pipeline

from hf_sern.models.engine_turns import MAX_NARRATIVE_CHARACTERS

STORY = "  😀 We walked home.\r\n\r\nThat is awful, I'm so sorry. Zebras!"
stories = st.lists(st.sampled_from([*SENTENCES, "fine " * 30, "\n\n"]), max_size=6).map(" ".join)


def build(task, parts, **options):
    return pipeline(task, model=parts[0], tokenizer=parts[1], **options)


@pytest.fixture(scope="module", params=[False, True], ids=["paper", "pretrained"])
def sentiment(request):
    return build("narrative-sentiment", tiny_han(pretrained=request.param, word_pooling="attention"))


@pytest.fixture(scope="module")
def mind(mind_folder):
    return pipeline("state-of-mind", model=mind_folder)


def scores(results):
    return np.array([list(result["scores"].values()) for result in results])


def test_results_are_the_models_probabilities(sentiment):
    sentiment = build("narrative-sentiment", (sentiment.model, sentiment.tokenizer), backend="torch")
    with torch.no_grad():
        expected = sentiment.model(**sentiment.tokenizer([STORY, "Fine"], return_tensors="pt")).logits.softmax(-1)
    np.testing.assert_allclose(scores(sentiment([STORY, "Fine"])), expected, atol=1e-6)
    assert list(sentiment(STORY)) == ["label", "score", "scores"]
    assert next(sentiment(iter([STORY]))) == sentiment(STORY)
    assert sentiment([]) == []


@given(batch=st.lists(stories, min_size=1, max_size=4))
def test_a_narrative_never_depends_on_its_company(sentiment, batch):
    np.testing.assert_allclose(scores(sentiment(batch)), scores(map(sentiment, batch)), atol=1e-4)


def test_attention_maps_back_to_the_users_characters(sentiment):
    result = sentiment(["Thank you. Hello.", STORY], explain=True)[1]
    assert json.loads(json.dumps(result)) == result
    sentences = result["sentences"]
    assert [sentence["text"] for sentence in sentences] == [
        "😀 We walked home.",
        "That is awful, I'm so sorry.",
        "Zebras!",
    ]
    assert [word["text"] for word in sentences[2]["words"]] == ["Zebras", "!"]
    for spans in [sentences, *(sentence["words"] for sentence in sentences)]:
        assert [STORY[span["start"] : span["end"]] for span in spans] == [span["text"] for span in spans]
        assert sum(span["weight"] for span in spans) == pytest.approx(1, abs=1e-5)
    alone = sentiment(STORY, explain=True)["sentences"]
    assert [word["weight"] for word in sentences[1]["words"]] == pytest.approx(
        [word["weight"] for word in alone[1]["words"]], abs=1e-5
    )


def test_the_last_of_5000_sentences_is_read(sentiment):
    sad, happy = sentiment(["Fine. " * 4999 + ending for ending in SENTENCES[2:4]], explain=True)
    assert len(sad["sentences"]) == 5000
    assert sad["scores"] != happy["scores"]


def test_what_is_not_read_is_flagged(sentiment):
    assert "no text" in sentiment(" \n")["warning"]
    assert sentiment("")["score"] < 0.52
    assert "CYRILLIC" in sentiment("Мне очень грустно.")["warning"]
    limited = build("narrative-sentiment", tiny_han(splitting={"max_sentences": 1}))
    assert "3 tokens unread" in limited("Fine. Thank you.")["warning"]


def test_bad_narratives_are_named(sentiment):
    with pytest.raises(TypeError, match="narrative 1 is missing"):
        sentiment(["Fine.", None])
    with pytest.raises(ValueError, match="limit is 2,000,000"):
        sentiment("x" * (MAX_NARRATIVE_CHARACTERS + 1))


@given(told=st.lists(stories, max_size=6), later=stories)
def test_state_of_mind_is_causal_and_independent_of_other_people(mind, told, later):
    person, longer = {"baseline": "low", "narratives": told}, {"baseline": "low", "narratives": [*told, later]}
    alone, together = mind(person), mind([longer, person])
    assert len(alone) == len(told)
    np.testing.assert_allclose(scores(together[1]), scores(alone), atol=1e-4)
    np.testing.assert_allclose(scores(together[0][:-1]), scores(alone), atol=1e-4)


def test_the_baseline_is_one_of_the_labels_and_matters(mind):
    low, high = (mind({"baseline": name, "narratives": [STORY]}, explain=True) for name in ("low", " High"))
    assert np.abs(scores(low) - scores(high)).max() > 1e-3
    assert len(low[0]["sentences"]) == 3
    with pytest.raises(ValueError, match=r"'calm'; it must be one of \['low', 'medium', 'high'\]"):
        mind({"baseline": "calm", "narratives": [STORY]})
    with pytest.raises(TypeError, match="'baseline'"):
        mind(STORY)


def test_a_model_with_positions_refuses_more_narratives():
    with pytest.raises(ValueError, match="weights for 2 narratives a person, and the person has 3"):
        build("state-of-mind", tiny_mind(positions=2))({"baseline": "low", "narratives": ["Fine."] * 3})
