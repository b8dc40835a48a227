import math

import numpy as np
import pytest
import torch
from tiny import HEADS, SENTENCES, tiny_han, tiny_mind, tiny_sern
from transformers import AutoConfig, AutoModelForTokenClassification, pipeline

from hf_sern import SernConfig, collate

NUMBER = {
    "problem_type": "regression",
    "id2label": {0: "stars"},
    "label2id": {"stars": 0},
    "head": {"mean": 3, "deviation": 2},
}
SEVERAL = {"problem_type": "multi_label_classification"}
MAKERS = {"dialog-emotion": tiny_sern, "narrative-sentiment": tiny_han, "state-of-mind": tiny_mind}


def read(task, backend, **settings):
    """The model's output and the pipeline's results, for the same texts."""
    model, tokenizer = MAKERS[task](**settings)
    pipe = pipeline(task, model=model, tokenizer=tokenizer, backend=backend)
    if task == "dialog-emotion":
        return model(**tokenizer.encode_dialogs([SENTENCES])), pipe(SENTENCES)
    if task == "narrative-sentiment":
        return model(**tokenizer(SENTENCES, return_tensors="pt")), pipe(SENTENCES)
    return model(**collate([tokenizer.encode_person(SENTENCES)])), pipe({"narratives": SENTENCES})


def rows(logits):
    return logits.detach().reshape(len(SENTENCES), -1)


@pytest.fixture(params=MAKERS)
def task(request):
    return request.param


@pytest.fixture
def optional(task):
    return {"baseline_dropout": 0.5, "residual": True} if task == "state-of-mind" else {}


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_named_heads_reach_the_results(task, optional, backend):
    output, results = read(task, backend, heads=HEADS, **optional)
    logits = {name: rows(each) for name, each in output.head_logits.items()}
    assert list(results[0])[-4:] == list(HEADS)
    assert [each["valence"] for each in results] == pytest.approx(
        logits["valence"][:, 0].clamp(-1, 1).tolist(), abs=1e-4
    )
    assert [each["Wait (min)"] for each in results] == pytest.approx(logits["Wait (min)"][:, 0].tolist(), abs=1e-3)
    assert [each["type"] for each in results] == [HEADS["type"]["labels"][at] for at in logits["type"].argmax(1)]
    for result, scores in zip(results, logits["feelings"].sigmoid().tolist(), strict=True):
        passed = {
            name: score
            for name, score, least in zip("abcd", scores, [0.1, 0.3, 0.6, 0.9], strict=True)
            if score >= least
        }
        assert result["feelings"] == pytest.approx(passed, abs=1e-4)
        assert list(result["feelings"]) == sorted(passed, key=passed.get, reverse=True)


def test_the_main_head_may_be_a_number(task):
    output, results = read(task, "onnx", **NUMBER)
    assert [each["value"] for each in results] == pytest.approx(rows(output.logits)[:, 0].tolist(), abs=1e-4)
    assert "label" not in results[0]
    standardised = rows(read(task, "torch", **NUMBER | {"head": None})[0].logits)
    assert torch.allclose(rows(output.logits), 3 + 2 * standardised)


def test_the_main_head_may_have_several_labels(task):
    output, results = read(task, "onnx", **SEVERAL)
    for result, scores in zip(results, rows(output.logits).sigmoid().tolist(), strict=True):
        assert list(result["scores"].values()) == pytest.approx(scores, abs=1e-4)
        assert set(result["labels"]) == {label for label, score in result["scores"].items() if score >= 0.5}
        assert result["score"] == max(result["scores"].values())


def test_a_live_turn_has_every_head():
    model, tokenizer = tiny_sern(heads=HEADS, window=2, speaker_aware=True)
    pipe = pipeline("dialog-emotion", model=model, tokenizer=tokenizer)
    chat = pipe.conversation()
    for live, whole in zip(map(chat.add, SENTENCES), pipe(SENTENCES), strict=True):
        assert list(live) == list(whole)
        assert all(live[key] == pytest.approx(whole[key], abs=1e-4) for key in live)
    assert chat.add({"role": "system", "content": "Be kind."})["valence"] is None


def test_the_loss_is_the_sum_of_each_heads_mean_over_the_targets_that_are_given():
    model, tokenizer = tiny_sern(heads=HEADS)
    first, second = (tokenizer.encode_dialog(SENTENCES[:count]) for count in (3, 2))
    first |= {
        "labels": [1, None, 0],
        "targets": {"Wait (min)": [50, math.nan, 20], "feelings": [None, [1, 0, math.nan, 1], None]},
    }
    second |= {"targets": {"Wait (min)": [None, 45]}}
    output = model(**collate([first, second]))
    main, wait, feelings = (
        each.detach().numpy() for each in (output.logits, *map(output.head_logits.get, ["Wait (min)", "feelings"]))
    )
    chances = np.exp(main[0]) / np.exp(main[0]).sum(1, keepdims=True)
    a, b, _, d = 1 / (1 + np.exp(-feelings[0, 1]))
    expected = (
        -np.log([chances[0, 1], chances[2, 0]]).mean()
        + np.mean(np.square([wait[0, 0, 0] - 50, wait[0, 2, 0] - 20, wait[1, 1, 0] - 45])) / 100
        - np.log([a, 1 - b, d]).mean()
    )
    assert output.loss.item() == pytest.approx(expected, rel=1e-4)
    output.loss.backward()
    assert all(weight.grad is not None and weight.grad.isfinite().all() for weight in model.parameters())


def test_heads_keep_their_order_and_weights_when_saved(tmp_path):
    model, tokenizer = tiny_sern(heads=HEADS)
    pipe = pipeline("dialog-emotion", model=model, tokenizer=tokenizer, backend="torch")
    pipe.save_pretrained(tmp_path)
    results = pipeline("dialog-emotion", model=tmp_path, backend="torch")(SENTENCES)
    for loaded, made in zip(results, pipe(SENTENCES), strict=True):
        assert list(loaded) == list(made)
        assert all(loaded[key] == pytest.approx(made[key], abs=1e-5) for key in made)

    more = {"type": HEADS["type"], "new": HEADS["valence"]}
    with pytest.raises(OSError, match=r"lacks the weights context\.heads\.new"):
        AutoModelForTokenClassification.from_pretrained(tmp_path, heads=more)
    other = AutoModelForTokenClassification.from_pretrained(tmp_path, heads=more, ignore_mismatched_sizes=True)
    assert torch.equal(other.head_layers()["type"].weight, model.head_layers()["type"].weight)


def test_an_unreadable_text_is_confident_in_no_head():
    model, tokenizer = tiny_sern(heads=HEADS)
    (result,) = pipeline("dialog-emotion", model=model, tokenizer=tokenizer, backend="torch")("Καλημέρα σας")
    assert "GREEK" in result["warning"] and result["feelings"] == {}
    assert (result["valence"], result["Wait (min)"]) == (pytest.approx(0, abs=0.1), pytest.approx(30, abs=1))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"heads": {"score": HEADS["valence"]}}, "cannot be named 'score'"),
        ({"heads": {"mood": {"problem_type": "ranking"}}}, "must be one of"),
        ({"heads": {"mood": {"problem_type": "regression", "bound": [0, 1]}}}, "has no field bound"),
        ({"heads": {"mood": {}}}, "needs labels"),
        ({"problem_type": "regression", "num_labels": 3}, "gives one number"),
        ({**SEVERAL, "num_labels": 3, "head": {"thresholds": [0.5]}}, "3 labels and 1 thresholds"),
    ],
)
def test_a_head_that_makes_no_sense_is_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        SernConfig(**settings)


def test_targets_for_an_unknown_head_are_refused():
    model, tokenizer = tiny_sern(heads=HEADS)
    with pytest.raises(ValueError, match=r"targets for \['valense'\]"):
        model(**tokenizer.encode_dialogs([["Hi"]]), targets={"valense": torch.zeros(1, 1)})


def test_an_older_checkpoint_gives_one_label_whatever_its_ignored_problem_type_says(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "sern", "format_version": 2, "problem_type": "multi_label_classification"}'
    )
    assert AutoConfig.from_pretrained(tmp_path).main_head.problem_type == "single_label_classification"


@pytest.mark.parametrize("backend", ["torch", "onnx"])
@pytest.mark.parametrize("damaged", ["embeddings.weight", "classifier", "heads."])
def test_weights_that_give_nan_are_refused(task, backend, damaged):
    model, tokenizer = MAKERS[task](heads=HEADS)
    with torch.no_grad():
        next(weight for name, weight in model.named_parameters() if damaged in name).fill_(math.nan)
    pipe = pipeline(task, model=model, tokenizer=tokenizer, backend=backend)
    for texts in (SENTENCES, SENTENCES[:1]):  # a lone turn takes the live path
        with pytest.raises(ValueError, match="weights are damaged"):
            pipe({"baseline": "low", "narratives": texts} if task == "state-of-mind" else texts)
