"""The first four invariants of the design, through the pipeline, on each kind of dialog model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import FADING, WORDS, tiny_sern
from transformers import pipeline

from hf_sern.models import engine_dialog
from hf_sern.models.engine_turns import MAX_SPEAKERS, MAX_TURN_CHARACTERS

NAMES = ["Ana", "Bo", "A", 7]
texts = st.lists(st.sampled_from([*WORDS, "😭", "!", "zebra"]), max_size=25).map(" ".join)
turns = st.one_of(
    st.fixed_dictionaries({"speaker": st.sampled_from(NAMES), "text": texts}),
    texts,
    st.just({"role": "system", "content": "Be kind."}),
)
dialogs = st.lists(turns, max_size=9)


KINDS = {
    "paper": {},
    "pretrained": {"pretrained": True, "speaker_aware": True, "residual": True, "window": 3},
    "fading": FADING,
}


@pytest.fixture(scope="module", params=[f"{kind} {backend}" for kind in KINDS for backend in ("torch", "onnx")])
def emotions(request):
    kind, backend = request.param.split()
    model, tokenizer = tiny_sern(**KINDS[kind])
    return pipeline("dialog-emotion", model=model, tokenizer=tokenizer, backend=backend)


def numbers(results):
    scores = [value for result in results for value in (result["scores"] or {}).values()]
    return scores + [seen[key] for result in results for seen in result.get("attention", []) for key in seen]


def assert_same(results, expected):
    assert [result["text"] for result in results] == [result["text"] for result in expected]
    np.testing.assert_allclose(numbers(results), numbers(expected), atol=1e-4)


@given(dialog=dialogs, later=dialogs)
def test_a_turn_never_depends_on_later_turns(emotions, dialog, later):
    assert_same(emotions(dialog + later)[: len(dialog)], emotions(dialog))


@given(batch=st.lists(dialogs, min_size=1, max_size=5), batch_size=st.sampled_from([None, 1, 2]))
def test_a_dialog_never_depends_on_its_company(emotions, batch, batch_size):
    for dialog, results in zip(batch, emotions(batch, batch_size=batch_size, explain=True), strict=True):
        assert_same(results, emotions(dialog, explain=True))


@given(dialog=dialogs)
def test_live_equals_whole_even_when_saved_after_every_turn(emotions, dialog):
    chat, live = emotions.conversation(), []
    for turn in dialog:
        live.append(chat.add(turn, explain=True))
        chat = emotions.conversation(chat.to_bytes())
    whole = emotions(dialog, explain=True)
    assert_same(live, whole)
    assert [result["speaker"] for result in live] == [result["speaker"] for result in whole]


@given(pairs=st.lists(st.tuples(dialogs, dialogs), min_size=1, max_size=4))
def test_conversations_of_different_ages_advance_as_one_batch(emotions, pairs):
    chats = [emotions.conversation() for _ in pairs]
    emotions.advance(zip(chats, [past for past, _ in pairs], strict=True))
    answers = emotions.advance(zip(chats, [new for _, new in pairs], strict=True), explain=True)
    for (past, new), results in zip(pairs, answers, strict=True):
        assert_same(results, emotions(past + new, explain=True)[len(past) :])


def test_dialogs_longer_than_a_batch_are_read_in_parts(emotions, monkeypatch):
    batch = [WORDS[:3], WORDS[3:20], [], WORDS[:5], WORDS[::-1]]
    expected = emotions(batch, explain=True)
    monkeypatch.setattr(engine_dialog, "TURNS_IN_BATCH", 5)
    for results, whole in zip(emotions(batch, explain=True), expected, strict=True):
        assert_same(results, whole)


@given(dialog=dialogs, new_names=st.permutations(["Bo", "B", "unnamed 0", 0]))
def test_names_are_not_evidence(emotions, dialog, new_names):
    renamed = [
        {**turn, "speaker": new_names[NAMES.index(turn["speaker"])]}
        if isinstance(turn, dict) and "speaker" in turn
        else turn
        for turn in dialog
    ]
    assert_same(emotions(renamed), emotions(dialog))


@given(dialog=st.lists(st.text(max_size=30), max_size=6))
def test_every_turn_gets_its_output(emotions, dialog):
    results = emotions(dialog)
    assert [result["text"] for result in results] == dialog
    for result in results:
        assert sum(result["scores"].values()) == pytest.approx(1, abs=1e-5)
        assert result["score"] == result["scores"][result["label"]] == max(result["scores"].values())


@pytest.mark.parametrize("template", ["{} " + "fine " * 1100, "fine " * 1100 + "{}"], ids=["first", "last"])
def test_either_end_of_a_long_turn_counts(emotions, template):
    sad, happy = (numbers(emotions(template.format(f"{word} " * 3))) for word in ("sad", "happy"))
    assert np.abs(np.subtract(sad, happy)).max() > 1e-5


def test_past_the_limits_the_refusal_names_the_turn(emotions):
    with pytest.raises(ValueError, match=r"turn 1 of dialog 0 has 100,001 characters; the limit is 100,000"):
        emotions([["Hi", "x" * (MAX_TURN_CHARACTERS + 1)]])
    with pytest.raises(ValueError, match="10,001 speakers"):
        emotions([{"speaker": number, "text": "Hi"} for number in range(MAX_SPEAKERS + 1)])
