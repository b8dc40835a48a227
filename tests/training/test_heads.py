"""Several labels, numbers and named heads, from a table to the saved model's answers."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file
from sklearn import metrics
from tiny import tiny_sern
from training.small_runs import (
    CUES,
    flat_results,
    largest_difference,
    rich_table,
    small_recipe,
    train_in_processes,
    write_table,
)

from hf_sern.corpora.documents import all_targets
from hf_sern.training.run import train
from hf_sern.training.trainer import RecipeTrainer
from hf_sern_cli import main


def pairs(documents, name, answers):
    return zip(
        *(pair for pair in zip(all_targets(documents, name), answers, strict=True) if pair[0] is not None), strict=True
    )


@pytest.mark.parametrize(
    ("task", "label"), [("dialog-emotion", "tags"), ("narrative-sentiment", "rating"), ("state-of-mind", "mood")]
)
def test_every_kind_of_head_is_learned_scored_and_evaluated(task, label, tmp_path, capsys):
    table, named = rich_table(tmp_path / "table.csv", task), sorted({"mood", "rating", "tags"} - {label})
    fields = {
        "task": task,
        "label_column": label,
        "head_columns": ",".join(named),
        "epochs": 10,
        "eval_steps": 20,
        "select_by": "loss",
    }
    documents = train(small_recipe(table, tmp_path / "out", **fields))["test"].documents
    results, saved = (
        flat_results(task, tmp_path / "out", documents),
        json.loads((tmp_path / "out/test_results.json").read_text()),
    )
    saved = {label: {key.removeprefix("test_"): value for key, value in saved.items()}, **saved["test_heads"]}

    def scored(column, main_key):
        return pairs(
            documents,
            "label" if column == label else column,
            [each[main_key if column == label else column] for each in results],
        )

    assert saved["mood"]["accuracy"] == pytest.approx(metrics.accuracy_score(*scored("mood", "label")))
    true, given = scored("rating", "value")
    assert saved["rating"]["mae"] == pytest.approx(metrics.mean_absolute_error(true, given), abs=1e-2)
    assert saved["rating"]["pearson"] == pytest.approx(np.corrcoef(true, given)[0, 1], abs=1e-3)
    assert min(given) < -85 and max(given) <= 0  # -100 is a rating like any other
    true, given = ([[tag in each for tag in ["asked", *CUES]] for each in side] for side in scored("tags", "labels"))
    assert saved["tags"]["micro_f1"] == pytest.approx(metrics.f1_score(true, given, average="micro"))
    assert saved["tags"]["macro_f1"] == pytest.approx(metrics.f1_score(true, given, average="macro"))
    assert min(saved["mood"]["accuracy"], saved["rating"]["pearson"], saved["tags"]["micro_f1"]) > 0.8
    assert f"{saved['rating']['rmse']:.3f}" in (tmp_path / "out/README.md").read_text()

    capsys.readouterr()
    command = ["evaluate", str(tmp_path / "out"), "--data_dir", str(table), "--as_split", "test"]
    assert main([*command, "--json", "-o", str(tmp_path / "rows.csv")]) == 0
    assert sorted(json.loads(capsys.readouterr().out)["heads"]) == named
    assert {f"true_{name}" for name in named} < set(pd.read_csv(tmp_path / "rows.csv"))
    assert main([*command, "-o", str(tmp_path / "page.html")]) == 0
    assert "rmse" in capsys.readouterr().out


def test_two_processes_give_the_weights_of_one_with_several_heads(tmp_path):
    table = rich_table(tmp_path / "table.csv", "dialog-emotion", groups=26)
    one = small_recipe(table, tmp_path / "one", label_column="mood", head_columns="rating,tags", batch_size=3)
    two = replace(one, output_dir=str(tmp_path / "two"))
    train(one)
    assert train_in_processes(two, two) == [0, 0]
    assert largest_difference(tmp_path / "one", tmp_path / "two") < 1e-4


def test_a_label_that_only_the_test_split_has_changes_no_weight_and_counts_as_missed(tmp_path):
    for name, label in (("plain", "calm"), ("odd", "4.5; odd")):
        (tmp_path / name).mkdir()
        write_table(tmp_path / name / "train.csv")
        (tmp_path / name / "test.csv").write_text(f"dialog,text,label\n1,Fine.,{label}\n")
        scores = train(small_recipe(tmp_path / name, tmp_path / f"{name}-out"))["test"].scores
    assert largest_difference(tmp_path / "plain-out", tmp_path / "odd-out") == 0
    assert (scores["accuracy"], scores["per_class"]["4.5; odd"]["support"]) == (0, 1)


def test_a_select_by_that_the_data_lacks_is_refused_before_training(tmp_path):
    with pytest.raises(ValueError, match=r"select_by is 'pearson'.* accuracy"):
        train(small_recipe(write_table(tmp_path / "chats.csv"), tmp_path / "out", select_by="pearson"))
    assert not list(tmp_path.rglob("*.safetensors"))


def test_named_heads_without_targets_keep_to_the_starting_models_answers(tmp_path):
    for part in tiny_sern(heads={"valence": {"problem_type": "regression"}}, dropout=0.0, embedding_dropout=0.0):
        part.save_pretrained(tmp_path / "start")
    fields = {"init_from": tmp_path / "start", "embedding_size": 6, "word_hidden_size": 5, "min_word_frequency": 999}
    recipe = small_recipe(write_table(tmp_path / "chats.csv", groups=80), tmp_path / "out", epochs=10, **fields)
    documents = train(recipe)["test"].documents
    before, after = (
        [each["valence"] for each in flat_results("dialog-emotion", tmp_path / name, documents)]
        for name in ("start", "out")
    )
    assert largest_difference_below_heads(tmp_path) > 0.1
    assert np.abs(np.subtract(before, after)).mean() < 0.15


def largest_difference_below_heads(folder):
    start, out = (
        load_file(folder / name / "model.safetensors")["context.gru.weight_ih_l0"] for name in ("start", "out")
    )
    return (start - out).abs().max()


def test_weights_that_are_views_of_one_buffer_are_saved(tmp_path, monkeypatch):
    """cuDNN lays out a recurrent layer like this."""
    start = RecipeTrainer.__init__

    def flattened(self, recipe, folder, arguments, model, *rest):
        weights = list(model.context.gru.parameters())
        buffer = torch.cat([weight.detach().flatten() for weight in weights])
        for weight, view in zip(weights, buffer.split([weight.numel() for weight in weights]), strict=True):
            weight.data = view.view_as(weight)
        start(self, recipe, folder, arguments, model, *rest)

    recipe = small_recipe(write_table(tmp_path / "chats.csv"), tmp_path / "plain")
    train(recipe)
    monkeypatch.setattr(RecipeTrainer, "__init__", flattened)
    train(replace(recipe, output_dir=str(tmp_path / "flat")))
    assert largest_difference(tmp_path / "plain", tmp_path / "flat") < 1e-5
