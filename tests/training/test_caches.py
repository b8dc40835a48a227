import os

from huggingface_hub import constants
from training.small_runs import small_recipe, write_table

from hf_sern.training.caches import cache_folder, remove_unused
from hf_sern.training.recipe import load_recipe
from hf_sern.training.run import train


def test_no_vectors_or_scores_of_a_users_text_are_cached(encoder_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "cache"))
    table, fields = write_table(tmp_path / "chats.csv", groups=10), {"epochs": 1, "static_int8": False}
    train(small_recipe(table, tmp_path / "teacher", encoder=encoder_folder, freeze="encoder", **fields))
    train(small_recipe(table, tmp_path / "student", teacher=tmp_path / "teacher", **fields))
    assert not (tmp_path / "cache").exists()


def test_those_of_a_published_corpus_are_their_owners_and_go_after_a_week(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path))
    folder = cache_folder("text_vectors", load_recipe("sern-meld"))
    for name in ("old", "new"):
        (folder / name).touch()
    os.utime(folder / "old", (0, 0))
    remove_unused()
    assert [file.name for file in folder.iterdir()] == ["new"] and folder.stat().st_mode & 0o777 == 0o700
