import json
import re

import numpy as np
import pytest
from bundled import written
from bundled.behaviour import cases, dialog_outcomes
from bundled.lines import flat
from transformers import pipeline

from hf_sern.tasks import PRETRAINED, TASKS

CHATS = [dialog for group, each in cases("dialog").items() if group != "context" for dialog, _ in each]


@pytest.fixture(scope="module")
def emotions():
    return pipeline("dialog-emotion", device="cpu")


def probabilities(results):
    return np.array([list(result["scores"].values()) for result in results])


@pytest.fixture(scope="module")
def outcomes(emotions):
    return dialog_outcomes(emotions)


# The card names this failure. The mark is strict, so it must go when a better model ships.
WEAK = pytest.mark.xfail(reason="the bundled model gets under three in four right", strict=True)
MARKS = {"polite frustration": WEAK}
GROUPS = [*cases("dialog"), "one furious sentence after ten"]


@pytest.mark.parametrize("group", [pytest.param(group, marks=MARKS.get(group, ())) for group in GROUPS])
def test_typed_chats_carry_their_meaning(outcomes, group):
    assert np.mean(outcomes[group]) >= 0.75


def test_no_case_is_in_the_written_training_text():
    def plain(text):
        return " ".join(re.findall(r"\w+", text.lower()))

    lines = flat(written.plain_chats() + written.rated_chats() + written.support_chats()) + written.remarks()
    lines += written.plain_diaries() + written.rated_diaries() + written.rated_diaries("hard")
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


@pytest.mark.parametrize("task", TASKS)
def test_no_model_learned_from_a_corpus_that_is_for_measuring_only(task):
    origins = json.dumps(json.loads((PRETRAINED / task / "config.json").read_bytes())["origins"])
    assert "GoEmotions" in origins and not re.search("IEMOCAP|DailyDialog|EmoryNLP|MAIA", origins)
