"""sern-finetune and han-finetune on small tables, from a tiny encoder whose random vectors tell words apart."""

import json
import logging
import random

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.linear_model import LogisticRegression, Ridge
from tiny import SENTENCES, tiny_han, tiny_mind, tiny_sern
from training.small_runs import CUES, flat_results, rich_table, weights, write_table
from transformers import AutoConfig, pipeline

from hf_sern.corpora.documents import Document
from hf_sern.models import modeling_encoder
from hf_sern.models.engine_heads import NUMBER, SEVERAL_LABELS, Head
from hf_sern.runtime.calibration import calibrate
from hf_sern.training import fast_path, linear
from hf_sern.training.recipe import load_recipe
from hf_sern.training.run import train
from hf_sern.training.solving import folds_of
from hf_sern_cli import main

VALENCE = {"valence": {"problem_type": NUMBER}}
SHAPES = {
    "dialog-emotion": (tiny_sern, {"residual": True, "window": 4}),
    "narrative-sentiment": (tiny_han, {"sentence_encoder": "fc"}),
    "state-of-mind": (tiny_mind, {"sentence_encoder": "fc", "residual": True, "baseline_dropout": 0.5}),
}


def start_folder(folder, task="dialog-emotion"):
    make, shape = SHAPES[task]
    for part in make(pretrained=True, heads=VALENCE, **shape):
        part.save_pretrained(folder / "start")
    return folder / "start"


def tuned(table, folder, task="dialog-emotion", **fields):
    fields = {"task": task, "data_dir": table, "output_dir": folder / "out", "static_int8": False} | fields
    start = {} if "encoder" in fields else {"init_from": start_folder(folder, task)}
    return train(load_recipe("sern-finetune", progress=False, precision="fp32", **start, **fields))


@pytest.mark.parametrize(
    "head", [Head(labels="abc"), Head(SEVERAL_LABELS, "abc"), Head(NUMBER)], ids=lambda h: h.problem_type
)
def test_the_solver_agrees_with_scikit_learn_on_all_rows_and_on_each_fold(head, monkeypatch):
    for name in ("PENALTIES", "NUMBER_PENALTIES"):
        monkeypatch.setattr(linear, name, (2.0, 2.0))
    rng = np.random.default_rng(0)
    features, folds = rng.normal(1, 1, size=(90, 6)).astype(np.float32), np.arange(90) % 3
    raw = (features - 1) @ rng.normal(size=(6, head.size)) + rng.normal(size=(90, head.size))
    targets = (
        raw
        if head.problem_type == NUMBER
        else raw > 0
        if head.problem_type == SEVERAL_LABELS
        else raw == raw.max(1)[:, None]
    )
    known, targets = np.arange(90) >= 10, targets.astype(np.float32)
    given = np.where(known[:, None], targets, np.nan)
    solved, held_out = linear.cross_validated(head, features, given, folds, np.eye(6), [np.zeros((6, head.size))])

    def expected(rows):
        x, y = features[rows & known], targets[rows & known]
        if head.problem_type == NUMBER:
            return Ridge(2.0).fit(x, y).predict(features).reshape(-1, 1)
        if head.problem_type == SEVERAL_LABELS:
            return np.stack([LogisticRegression(C=0.5).fit(x, each).predict_proba(features)[:, 1] for each in y.T], 1)
        return LogisticRegression(C=0.5).fit(x, y.argmax(1)).predict_proba(features)

    np.testing.assert_allclose(head.predictions(solved(features)), expected(folds >= 0), atol=0.02)
    np.testing.assert_allclose(head.predictions(held_out)[folds == 1], expected(folds != 1)[folds == 1], atol=0.02)


def test_a_person_and_a_repeated_text_stay_in_one_fold():
    people = [Document("", ["0"], [f"Day {n}"], {"label": ["a"]}, person=f"p{n % 10}") for n in range(30)]
    repeats = [Document("", ["0"], [f"Day {n % 10}"], {"label": ["a"]}, person=f"p{n}") for n in range(30)]
    for documents in (people, repeats):
        folds = folds_of(documents, seed=0).reshape(3, 10)
        assert (folds == folds[0]).all() and np.bincount(folds[0]).tolist() == [2] * 5


@pytest.mark.parametrize("task", SHAPES)
def test_a_small_table_changes_the_main_head_alone(task, tmp_path, caplog):
    caplog.set_level(logging.INFO, "hf_sern")
    outcomes = tuned(write_table(tmp_path / "table.csv", task, groups=40), tmp_path, task)
    before, after = weights(tmp_path / "start"), weights(tmp_path / "out")
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert changed and all("classifier" in name or name == "sequence.weight_ih_l0" for name in changed)

    scores, test = outcomes["validation"].scores, outcomes["test"]
    assert (len(outcomes["validation"].documents), scores["folds"]) == (36, 5)
    assert f"cross-validation: {scores['macro_f1']:.3f}. The starting point knows none" in caplog.messages[-1]
    assert scores["macro_f1"] > scores["compared"]["commonest"] + 0.1
    results = flat_results(task, tmp_path / "out", test.documents)
    found = [list(result["scores"].values()) for result in results]
    np.testing.assert_allclose(found, Head(labels=list(CUES)).predictions(test.logits), atol=1e-4)
    assert all("valence" in result for result in results)


@pytest.mark.parametrize(("task", "label"), [("dialog-emotion", "tags"), ("narrative-sentiment", "rating")])
def test_a_plain_encoder_gives_useful_heads_of_every_kind(task, label, encoder_folder, tmp_path):
    table, named = rich_table(tmp_path / "table.csv", task), sorted({"mood", "rating", "tags"} - {label})
    scores = tuned(table, tmp_path, task, encoder=encoder_folder, label_column=label, head_columns=",".join(named))[
        "test"
    ].scores
    scores = {label: scores, **scores["heads"]}
    assert min(scores["mood"]["accuracy"], scores["rating"]["pearson"], scores["tags"]["micro_f1"]) > 0.7


def test_known_labels_keep_what_the_starting_model_learned(tmp_path):
    """Three examples of each label could never teach a random network's answers."""
    pipe, rng = pipeline("dialog-emotion", model=start_folder(tmp_path), backend="torch"), random.Random(0)
    texts = [" ".join(rng.choices(" ".join(SENTENCES).split(), k=3)) for _ in range(400)]
    table = pd.DataFrame({"text": texts, "label": [answer[0]["label"] for answer in pipe([[text] for text in texts])]})
    (tmp_path / "data").mkdir()
    table.groupby("label").head(6).to_csv(tmp_path / "data/train.csv", index=False)
    table.tail(200).to_csv(tmp_path / "data/test.csv", index=False)
    outcomes = tuned(tmp_path / "data", tmp_path, rare_label_boost=0)
    assert outcomes["validation"].scores["compared"]["starting_point"] == 1
    assert outcomes["test"].scores["accuracy"] > 0.6


def only_glum(folder):
    table = pd.read_csv(write_table(folder / "table.csv", groups=60))
    table.assign(label=table["label"].where(table["label"] == "glum")).to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


def test_a_table_that_marks_only_a_new_label_adds_it(tmp_path, capsys):
    test = tuned(only_glum(tmp_path), tmp_path)["test"]
    assert list(test.scores["per_class"]) == ["(other)", "glum"] and test.scores["uar"] > 0.75
    old, new = (flat_results("dialog-emotion", tmp_path / name, test.documents) for name in ("start", "out"))
    for before, after in zip(old, new, strict=True):
        rest = 1 - after["scores"].pop("glum")
        assert after["scores"] == pytest.approx(
            {label: rest * score for label, score in before["scores"].items()}, abs=1e-4
        )
        assert after["valence"] == pytest.approx(before["valence"], abs=1e-5)
    assert main(["evaluate", str(tmp_path / "out"), "--data_dir", str(tmp_path / "table.csv"), "--json"]) == 0
    assert list(json.loads(capsys.readouterr().out)["per_class"]) == ["(other)", "glum"]


def test_a_single_label_that_cannot_be_added_is_refused_with_advice(encoder_folder, tmp_path):
    with pytest.raises(ValueError, match="Label rows that are something else too"):
        tuned(only_glum(tmp_path), tmp_path, encoder=encoder_folder)


@pytest.mark.parametrize(("rate", "is_tuned"), [(3e-3, True), (3.0, False)])
def test_with_enough_examples_the_encoder_learns_unless_that_is_worse(rate, is_tuned, tmp_path, monkeypatch):
    monkeypatch.setattr(linear, "PENALTIES", (10.0,))  # or the solved heads would leave nothing to learn
    fields = {"encoder_learning_rate": rate, "learning_rate": max(rate, 0.01), "epochs": 4, "keep_heads": False}
    tuned(write_table(tmp_path / "table.csv", groups=60), tmp_path, tune_from=100, **fields)
    before, after = weights(tmp_path / "start"), weights(tmp_path / "out")
    assert any(not torch.equal(before[name], after[name]) for name in before if ".layer." in name) == is_tuned


@pytest.mark.parametrize(("allowed", "precision"), [(1.0, "static scales"), (1e-7, "a scale for each token")])
def test_static_scales_stay_only_if_validation_bears_them(allowed, precision, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "hf_sern")
    monkeypatch.setattr(fast_path, "MAX_CHANGE", allowed)
    tuned(write_table(tmp_path / "table.csv"), tmp_path, static_int8=True)
    assert precision in pipeline("dialog-emotion", model=tmp_path / "out").backend
    assert (AutoConfig.from_pretrained(tmp_path / "out").activation_ranges is None) == (allowed < 1)
    assert "move a score on validation by" in caplog.text


def test_the_starting_models_scales_are_not_measured_again():
    model, tokenizer = tiny_sern(pretrained=True)
    calibrate(model, [each.ids for each in tokenizer.encode_texts(SENTENCES)])
    ranges, documents = model.config.activation_ranges, [Document("", ["0"], SENTENCES[:1], {}, ["Ana"])]
    fast_path.settle_int8(model, tokenizer, documents, documents)
    assert model.config.activation_ranges is ranges


def test_a_long_dialog_keeps_no_more_activations_than_the_budget_and_gets_the_same_gradients(monkeypatch):
    model, tokenizer = tiny_sern(pretrained=True, window=4)
    batch = tokenizer.encode_dialogs([[{"text": text, "label": 1} for text in SENTENCES * 20]])
    for module in model.train().modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0

    def step():
        sizes = []
        with torch.autograd.graph.saved_tensors_hooks(
            lambda each: sizes.append(each.numel()) or each, lambda each: each
        ):
            loss = model(**batch).loss
        return sum(sizes), torch.autograd.grad(loss, model.get_input_embeddings().weight)[0]

    whole, expected = step()
    monkeypatch.setattr(modeling_encoder, "KEPT_TOKENS", 256)
    kept, found = step()
    assert kept < whole / 5
    torch.testing.assert_close(found, expected)


def test_damaged_starting_weights_are_refused(tmp_path):
    model, tokenizer = tiny_sern()
    model.context.classifier.weight.data[0, 0] = float("nan")
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "start")
    fields = {"data_dir": write_table(tmp_path / "table.csv"), "output_dir": tmp_path / "out"}
    with pytest.raises(ValueError, match=r"damaged\. context\.classifier\.weight"):
        train(load_recipe("sern-finetune", init_from=tmp_path / "start", **fields))
