import inspect
import json
import re
import shutil
from dataclasses import fields, replace

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, recall_score
from training.small_runs import CUES, ROOT, largest_difference, small_recipe, write_table
from transformers import pipeline

from hf_sern import HanStateOfMindConfig, SernConfig
from hf_sern.corpora.documents import all_labels, all_targets, load_documents
from hf_sern.models.engine_sentences import Splitting
from hf_sern.training.recipe import DERIVED_CONFIG_FIELDS, Recipe
from hf_sern.training.run import train
from hf_sern.training.run_folder import RunFolder
from hf_sern.training.targets import label_rarity
from hf_sern_cli import main


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    recipe = small_recipe(write_table(folder / "chats.csv"), folder / "out")
    train(recipe)
    return recipe


@pytest.fixture
def copied(finished, tmp_path):
    return replace(finished, output_dir=str(shutil.copytree(finished.output_dir, tmp_path / "out")))


@pytest.mark.parametrize("task", ["dialog-emotion", "narrative-sentiment", "state-of-mind"])
def test_the_results_are_those_of_the_saved_model(task, tmp_path):
    table = write_table(tmp_path / "table.csv", task, groups=80)
    recipe = small_recipe(table, tmp_path / "out", task=task, epochs=10, calibrate=True, store_half=True)
    documents = train(recipe)["test"].documents

    pipe = pipeline(task, model=recipe.output_dir)
    answers = pipe([document.pipeline_input() for document in documents])
    predicted = [each["label"] for answer in answers for each in (answer if isinstance(answer, list) else [answer])]
    true = all_targets(documents)
    results = json.loads((tmp_path / "out/test_results.json").read_text())
    assert pipe.labels == list(CUES)
    assert results["test_accuracy"] == pytest.approx(accuracy_score(true, predicted))
    assert results["test_weighted_f1"] == pytest.approx(f1_score(true, predicted, average="weighted"))
    assert results["test_macro_f1"] == pytest.approx(f1_score(true, predicted, average="macro"))
    assert results["test_uar"] == pytest.approx(recall_score(true, predicted, average="macro"))
    assert results["test_accuracy"] > 0.7
    assert not (tmp_path / "out/checkpoints").exists()


@pytest.mark.parametrize("task", ["dialog-emotion", "narrative-sentiment", "state-of-mind"])
def test_the_boost_moves_each_labels_odds_by_a_power_of_its_rarity(task, tmp_path):
    table = write_table(tmp_path / "table.csv", task)
    plain, boosted = (
        train(small_recipe(table, tmp_path / f"{boost}", task=task, epochs=1, rare_label_boost=boost))["test"].logits
        for boost in (0, 0.5)
    )
    documents = load_documents(task, "table", table, ["train"])[0]["train"]
    counts = np.bincount(all_labels(documents, list(CUES)))
    assert counts.min() < counts.max()
    np.testing.assert_allclose(np.exp(boosted - plain) * counts**0.5, counts.max() ** 0.5, rtol=1e-4)


def test_a_label_that_was_never_taught_gets_no_boost():
    targets = np.array([[1, 0, 0], [1, 0, 0], [0, 0, 1], [np.nan] * 3])
    assert label_rarity(targets) == pytest.approx([0, 0, np.log(2)])


def test_a_finished_run_is_not_overwritten_unasked(finished, copied, capsys):
    flags = ["--data_dir", copied.data_dir, "--output_dir", copied.output_dir]
    assert main(["train", "sern-finetune", *flags]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert largest_difference(finished.output_dir, copied.output_dir) == 0


def test_overwriting_drops_the_old_results_and_keeps_other_files(finished, copied, tmp_path):
    for name in ("notes.txt", ".gitignore"):
        (tmp_path / "out" / name).write_text("mine")
    train(replace(copied, overwrite=True, skip_test=True, seed=1))
    assert largest_difference(finished.output_dir, copied.output_dir) > 0.01
    assert not (tmp_path / "out/test_results.json").exists()
    assert (tmp_path / "out/notes.txt").read_text() == (tmp_path / "out/.gitignore").read_text() == "mine"


def test_leave_to_overwrite_does_not_pass_to_another_run(finished, copied, tmp_path):
    RunFolder(tmp_path / "out").claim("a run with --overwrite that died before its first checkpoint")
    with pytest.raises(FileExistsError, match="--overwrite"):
        train(replace(copied, seed=1))
    assert largest_difference(finished.output_dir, copied.output_dir) == 0


def test_checkpoints_of_another_program_are_never_removed(finished, tmp_path):
    (tmp_path / "checkpoints/epoch-1").mkdir(parents=True)
    with pytest.raises(FileExistsError, match="not hf_sern's"):
        train(replace(finished, output_dir=str(tmp_path), overwrite=True))
    assert (tmp_path / "checkpoints/epoch-1").exists()


def test_skip_test_leaves_the_test_file_unread(tmp_path):
    (tmp_path / "data").mkdir()
    for seed, split in enumerate(["train", "validation"]):
        write_table(tmp_path / f"data/{split}.csv", groups=10, seed=seed)
    (tmp_path / "data/test.csv").write_bytes(b"\xff\0 no table")
    assert list(train(small_recipe(tmp_path / "data", tmp_path / "out", skip_test=True))) == ["validation"]


def test_the_docs_name_every_field():
    pages = "".join((ROOT / "docs" / page).read_text(encoding="utf-8") for page in ("training.md", "models.md"))
    documented = set(re.findall(r"`(\w+)`", pages))
    configs = [config for config in (*SernConfig.__mro__, *HanStateOfMindConfig.__mro__) if "hf_sern" in repr(config)]
    names = {name for config in configs for name in inspect.get_annotations(config)} - DERIVED_CONFIG_FIELDS
    names |= {field.name for field in fields(Recipe)} | set(Splitting._fields)
    constants = {"sub_configs_defaults", "keys_to_ignore_at_inference", "newest_format", "first_format_with_heads"}
    assert names - documented == {"model", "splitting", "data"} | constants


@pytest.mark.parametrize(
    ("fields", "message"), [({"learning_rate": 1e30}, "diverged"), ({"embedding_size": -1}, "at least 1")]
)
def test_settings_that_make_no_model_save_none(tmp_path, fields, message):
    with pytest.raises(ValueError, match=message):
        train(small_recipe(write_table(tmp_path / "chats.csv", groups=20), tmp_path / "out", **fields))
    assert not (tmp_path / "out/model.safetensors").exists()


def test_a_split_without_labels_is_refused_before_training(tmp_path):
    rows = ["1,Hi,joy,train", "2,No,anger,train", "3,Hi,joy,dev", "4,Hi,,test"]
    (tmp_path / "chats.csv").write_text("\n".join(["dialog,text,label,split", *rows]))
    with pytest.raises(ValueError, match="The test split has no labelled example"):
        train(small_recipe(tmp_path / "chats.csv", tmp_path / "out"))
    assert not (tmp_path / "out").exists()
