import json
import signal
from dataclasses import replace
from pathlib import Path

import pytest
from training.small_runs import largest_difference, small_recipe, train_in_processes, write_table

from hf_sern.training.run import train
from hf_sern.training.run_folder import RunFolder
from hf_sern.training.trainer import RecipeTrainer

STEPS = 12  # three epochs of four batches, with a checkpoint after every third batch


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("resume")
    table = write_table(folder / "chats.csv")
    recipe = small_recipe(table, folder / "out", epochs=3, eval_steps=3, dropout=0.3, embedding_dropout=0.3)
    assert train_in_processes(recipe) == [0]
    return recipe


@pytest.fixture
def steps(monkeypatch):
    """Counts the batches that this process trains on."""
    monkeypatch.setenv("ACCELERATE_USE_CPU", "1")
    taken, step = [], RecipeTrainer.training_step
    monkeypatch.setattr(RecipeTrainer, "training_step", lambda *args: taken.append(1) or step(*args))
    return taken


def killed(recipe, folder, *kill):
    recipe = replace(recipe, output_dir=str(folder))
    assert train_in_processes(recipe, kill=kill) == [-signal.SIGKILL]
    return recipe


@pytest.mark.parametrize(
    ("moment", "count", "kept_steps"),
    [("step", 2, 0), ("step", 8, 6), ("weights", 2, 3), ("last file", 4, 9), ("cleaning", 3, 9), ("publishing", 5, 12)],
)
def test_a_killed_run_resumes_to_the_same_weights(moment, count, kept_steps, unbroken, steps, tmp_path):
    recipe = killed(unbroken, tmp_path, moment, count)
    train(recipe)
    assert len(steps) == STEPS - kept_steps
    assert largest_difference(unbroken.output_dir, tmp_path) == 0
    for name in ("test_results.json", "README.md"):
        assert (tmp_path / name).read_text() == Path(unbroken.output_dir, name).read_text()


def test_early_stopping_and_the_best_weights_survive_a_kill_and_a_move(unbroken, steps, tmp_path):
    recipe = replace(unbroken, epochs=30, eval_steps=None, patience=2, select_by="accuracy", schedule="constant")
    train(replace(recipe, output_dir=str(tmp_path / "unbroken")))
    epochs = len(steps) // 4
    assert 3 <= epochs < 30
    killed(recipe, tmp_path / "killed", "last file", epochs)
    steps.clear()
    train(replace(recipe, output_dir=str((tmp_path / "killed").rename(tmp_path / "moved"))))
    assert len(steps) == 4
    assert largest_difference(tmp_path / "unbroken", tmp_path / "moved") == 0


def test_two_processes_resume_too(unbroken, tmp_path):
    whole, broken = (replace(unbroken, output_dir=str(tmp_path / name)) for name in ("whole", "broken"))
    assert train_in_processes(whole, whole) == [0, 0]
    assert train_in_processes(broken, broken, kill=("weights", 3))[0] == -signal.SIGKILL
    state = json.loads((tmp_path / "broken/checkpoints/checkpoint-6/trainer_state.json").read_text())
    assert state["global_step"] == 6
    assert train_in_processes(broken, broken, kill=("step", 7)) == [0, 0]  # only six steps are left
    assert largest_difference(whole.output_dir, broken.output_dir) == 0


def test_other_settings_or_data_do_not_resume_a_run(unbroken, tmp_path):
    recipe = killed(unbroken, tmp_path / "out", "step", 5)
    other_table = str(write_table(tmp_path / "chats.csv", seed=1))
    for other in (replace(recipe, learning_rate=0.01), replace(recipe, data_dir=other_table)):
        with pytest.raises(FileExistsError, match="unfinished run with other settings or data"):
            train(other)
    assert (tmp_path / "out/checkpoints/checkpoint-3/model.safetensors").exists()


@pytest.mark.parametrize("name", ["model.safetensors", "optimizer.pt", "trainer_state.json", "rng_state.pth", "whole"])
def test_a_damaged_checkpoint_is_named_and_not_used(name, unbroken, monkeypatch, tmp_path, caplog):
    recipe = replace(unbroken, output_dir=str(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(RunFolder, "publish", lambda _: None)
        train(recipe)
    for file in tmp_path.glob(f"checkpoints/checkpoint-*/{name}"):
        file.write_bytes(file.read_bytes()[:-9] + b"\xff" * 9)
    train(recipe)
    assert "is damaged" in caplog.text
    assert largest_difference(unbroken.output_dir, tmp_path) == 0


def test_a_second_run_in_the_same_folder_is_refused(unbroken, monkeypatch, tmp_path):
    recipe, publish, codes = replace(unbroken, output_dir=str(tmp_path)), RunFolder.publish, []

    def publish_after_another_run(folder):
        codes.extend(train_in_processes(replace(recipe, seed=1, overwrite=True)))
        with pytest.raises(FileExistsError, match="Another run is training"):
            train(recipe)
        publish(folder)

    monkeypatch.setattr(RunFolder, "publish", publish_after_another_run)
    train(recipe)
    assert codes == [1]
    assert largest_difference(unbroken.output_dir, tmp_path) == 0
