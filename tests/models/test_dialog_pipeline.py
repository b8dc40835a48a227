import itertools
import json

import numpy as np
import pandas as pd
import pytest
import torch
from datasets import Dataset
from tiny import tiny_han, tiny_sern
from transformers import pipeline

TEXTS = ["I got the job!", "No way, really?", "Thank you."]


@pytest.fixture(scope="module")
def emotions(sern_folder):
    return pipeline("dialog-emotion", model=sern_folder)


def scores(results):
    return np.array([list(result["scores"].values()) for result in results])


def test_results_are_the_models_probabilities_as_plain_json(emotions):
    results = emotions(TEXTS)
    with torch.no_grad():
        expected = emotions.model(**emotions.tokenizer.encode_dialogs([TEXTS])).logits[0].softmax(-1)
    np.testing.assert_allclose(scores(results), expected, atol=1e-6)
    assert json.loads(json.dumps(results)) == results
    assert [list(result) for result in results] == [["speaker", "text", "label", "score", "scores"]] * 3
    assert [result["speaker"] for result in results] == ["A", "B", "A"]


@pytest.mark.parametrize(
    "dialog",
    [
        tuple(TEXTS),
        np.array(TEXTS),
        pd.Series(TEXTS),
        [{"speaker": name, "text": text} for name, text in zip(["Ana", "Bo", "Ana"], TEXTS, strict=True)],
        [{"role": role, "content": text} for role, text in zip(["user", "assistant", "user"], TEXTS, strict=True)],
        [{"content": [{"type": "image", "url": "cat.png"}, {"type": "text", "text": text}]} for text in TEXTS],
    ],
)
def test_every_form_of_a_dialog_gives_the_same_scores(emotions, dialog):
    np.testing.assert_allclose(scores(emotions(dialog)), scores(emotions(TEXTS)), atol=1e-6)


def test_who_speaks_matters_to_a_speaker_aware_model(emotions):
    monologue = emotions([{"speaker": "Ana", "text": text} for text in TEXTS])
    assert np.abs(scores(monologue)[1] - scores(emotions(TEXTS))[1]).max() > 1e-3


def test_system_and_tool_messages_are_no_part_of_the_dialog(emotions):
    call = {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]}
    dialog = [{"role": "system", "content": "Be sad."}, TEXTS[0], call, {"role": "tool", "content": "42"}, *TEXTS[1:]]
    results = emotions(dialog, explain=True)
    assert [result["label"] is None for result in results] == [True, False, True, True, False, False]
    np.testing.assert_allclose(scores([results[1], *results[4:]]), scores(emotions(TEXTS)), atol=1e-6)
    assert [seen["turn"] for seen in results[5]["attention"]] == [1, 4, 5]


def test_empty_and_bare_inputs(emotions):
    assert emotions([]) == []
    assert emotions([[], []]) == [[], []]
    assert list(emotions(iter([]))) == []
    assert emotions("Thank you.") == emotions(["Thank you."])
    assert [result["label"] in emotions.labels for result in emotions(["", "  ", "😭"])] == [True] * 3


def test_streams_and_dataset_columns_are_read_lazily(emotions):
    endless = emotions((TEXTS for _ in itertools.count()), batch_size=2)
    np.testing.assert_allclose(scores(next(endless)), scores(emotions(TEXTS)), atol=1e-6)
    column = emotions(Dataset.from_dict({"dialog": [TEXTS, TEXTS[:1]]})["dialog"])
    assert [len(next(column)), len(next(column))] == [3, 1]


@pytest.mark.parametrize(
    "inputs", [iter(TEXTS), Dataset.from_dict({"text": TEXTS})["text"], pd.DataFrame({"text": TEXTS})]
)
def test_a_stream_of_bare_strings_or_a_table_points_to_annotate(emotions, inputs):
    with pytest.raises(TypeError, match="annotate"):
        emotions(inputs)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (None, "not NoneType"),
        ({"Hi", "Bye"}, "not set"),
        (["Hi", None], "turn 1 is missing"),
        ([["Hi"], ["Hi", {"text": float("nan")}]], "turn 1 of dialog 1 is missing"),
        ([["Hi"], None], "Dialog 1"),
        (["Hi", b"Bye"], "turn 1 is a bytes"),
        (["Hi", ["Bye"]], "turn 1 is a list"),
        ([{"speaker": "Ana", "message": "Hi"}], "no 'text' or 'content' in turn 0"),
        ([{"speaker": ["Ana"], "text": "Hi"}], "speaker of turn 0"),
        (["\ud83d"], "turn 0 holds half of a surrogate pair"),
    ],
)
def test_bad_input_gets_an_error_that_names_the_turn(emotions, inputs, message):
    with pytest.raises((TypeError, ValueError), match=message):
        emotions(inputs)


def test_unknown_arguments_are_refused(emotions, sern_folder):
    with pytest.raises(TypeError, match="no argument topk"):
        emotions(TEXTS, topk=2)
    with pytest.raises(TypeError, match="no argument max_length"):
        pipeline("dialog-emotion", model=sern_folder, max_length=128)
    with pytest.raises(ValueError, match="batch_size is 0"):
        emotions(TEXTS, batch_size=0)


def test_a_model_for_another_task_is_refused():
    model, tokenizer = tiny_han()
    with pytest.raises(ValueError, match="one for narrative-sentiment"):
        pipeline("dialog-emotion", model=model, tokenizer=tokenizer)


def test_a_model_left_in_training_mode_answers_without_dropout():
    model, tokenizer = tiny_sern()
    emotions = pipeline("dialog-emotion", model=model, tokenizer=tokenizer)
    expected = emotions(TEXTS)
    model.train()
    assert emotions(TEXTS) == expected


def test_text_that_the_model_cannot_read_is_flagged(emotions):
    chinese, emoji, accents = emotions(["我今天很难过 ok", "😭😭", "Thank you, José, 谢"])
    assert "CJK" in chinese["warning"]
    assert chinese["score"] < 0.27
    assert "none of these" in emoji["warning"]
    assert "warning" not in accents


@pytest.mark.parametrize("make_table", [lambda rows: pd.DataFrame(rows, index=[9, 9, 2, 1]), Dataset.from_dict])
def test_annotate_groups_interleaved_rows_and_keeps_the_users_columns(emotions, make_table):
    rows = {
        "Conversation ID": ["007", "7", "007", "007"],
        "Speaker": ["Ana", "Cy", "Bo", "Ana"],
        "Message": [TEXTS[0], "Fine", TEXTS[1], TEXTS[2]],
        "label": ["w", "x", "y", "z"],
    }
    table = make_table(rows)
    annotated = emotions.annotate(table)
    first, second = emotions([TEXTS, ["Fine"]])
    expected = [first[0], second[0], first[1], first[2]]
    assert type(annotated) is type(table)
    assert {name: list(annotated[name]) for name in rows} == rows
    assert list(annotated["predicted_label"]) == [result["label"] for result in expected]
    assert list(annotated["score"]) == pytest.approx([result["score"] for result in expected], abs=1e-6)
    assert table.shape == (4, 4)
