import json
import re

import numpy as np
import pytest
from bundled import written
from bundled.behaviour import cases, dialog_outcomes, narrative_outcomes
from bundled.lines import flat
from transformers import pipeline

from hf_sern.tasks import PRETRAINED

CHATS = [dialog for group, each in cases("dialog").items() if group != "context" for dialog, _ in each]


@pytest.fixture(scope="module")
def emotions():
    return pipeline("dialog-emotion", device="cpu")


@pytest.fixture(scope="module")
def sentiment():
    return pipeline("narrative-sentiment", device="cpu")


def probabilities(results):
    return np.array([list(result["scores"].values()) for result in results])


def weak_groups(outcomes, floor):
    return {group: np.mean(each) for group, each in outcomes.items() if np.mean(each) < floor}


def test_typed_chats_carry_their_meaning(emotions):
    assert weak_groups(dialog_outcomes(emotions), 0.75) == {}


def test_diary_entries_get_their_sentiment_and_neutral_ones_score_near_a_half(sentiment):
    assert weak_groups(narrative_outcomes(sentiment), 0.8) == {}


def test_no_case_is_in_the_written_training_text():
    def plain(text):
        return " ".join(re.findall(r"\w+", text.lower()))

    lines = flat(written.plain_chats() + written.rated_chats()) + written.plain_diaries() + written.rated_diaries()
    trained = {plain(line.text) for line in lines}
    asked = [chat[-1] for chat in CHATS] + [text for texts in cases("narrative").values() for text in texts]
    assert [text for text in asked if len(plain(text).split()) > 3 and plain(text) in trained] == []


def test_turn_1000_is_read_as_an_early_one(emotions):
    turns = [turn for chat in CHATS[::3] for turn in chat]
    turns = turns[: len(turns) // 2 * 2]  # so that each round has the same speakers
    rounds = probabilities(emotions(turns * (1000 // len(turns) + 2))).reshape(-1, len(turns), len(emotions.labels))
    assert np.abs(rounds[-1] - rounds[1]).max() < 0.01


def test_the_fast_path_is_close_to_fp32_and_alike_live(emotions):
    turns = [turn for chat in CHATS[::4] for turn in chat]
    fast = probabilities(emotions(turns))
    exact = probabilities(pipeline("dialog-emotion", device="cpu", backend="torch")(turns))
    assert 1e-5 < np.abs(fast - exact).max() < 0.05  # no difference at all would mean that int8 was turned down
    chat = emotions.conversation()
    assert np.abs(probabilities(map(chat.add, turns)) - fast).max() < 1e-3
    assert len(chat.to_bytes()) < 64_000


def test_the_fast_path_is_close_to_fp32_for_narratives(sentiment):
    texts = [text for each in cases("narrative").values() for text in each[::2]]
    exact = pipeline("narrative-sentiment", device="cpu", backend="torch")
    assert 1e-5 < np.abs(probabilities(sentiment(texts)) - probabilities(exact(texts))).max() < 0.05


def test_the_last_of_5000_sentences_can_change_the_result(sentiment):
    plain = "The bus leaves at nine. " * 4999
    glad, sad = sentiment([plain + "I have never been so happy!", plain + "I have never been so miserable!"])
    assert glad["scores"]["positive"] > sad["scores"]["positive"] + 1e-3


@pytest.mark.parametrize(("task", "megabytes"), [("dialog-emotion", 55), ("narrative-sentiment", 40)])
def test_size_and_origins(task, megabytes):
    sizes = [file.stat().st_size / 1e6 for file in (PRETRAINED / task).iterdir()]
    assert sum(sizes) <= megabytes and max(sizes) <= 50
    origins = json.dumps(json.loads((PRETRAINED / task / "config.json").read_bytes())["origins"])
    assert "GoEmotions" in origins and not re.search("IEMOCAP|DailyDialog|EmoryNLP", origins)
