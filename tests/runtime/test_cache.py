import pickle
import shutil
import stat

import pytest
from tiny import SENTENCES, tiny_sern
from transformers import pipeline

from hf_sern.runtime import cache, export, loading
from hf_sern.runtime.loading import load_engine


@pytest.fixture(autouse=True)
def exports(tmp_path, monkeypatch):
    """Has an entry for each export that is made, into a cache of its own."""
    made, original = [], export.export_model
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(export, "export_model", lambda *arguments: made.append(1) or original(*arguments))
    return made


def save(folder, **settings):
    for part in tiny_sern(**settings):
        part.save_pretrained(folder)
    return str(folder)


def test_a_checkpoint_is_exported_once_and_then_loads_without_pytorch(exports, tmp_path, monkeypatch):
    folder = save(tmp_path / "model", pretrained=True, window=3)
    first = load_engine(folder)
    expected, chat = first(SENTENCES), first.conversation()
    chat.add(SENTENCES[0])
    assert pipeline("dialog-emotion", model=folder)(SENTENCES) == expected
    monkeypatch.delattr(loading, "load_pipeline")
    again = load_engine(str(shutil.copytree(folder, tmp_path / "copy")))
    assert again(SENTENCES) == expected and len(exports) == 1
    assert again.conversation(chat.to_bytes()).add(SENTENCES[1])["scores"] == pytest.approx(
        expected[1]["scores"], abs=1e-3
    )
    (entry,) = (tmp_path / "cache").iterdir()
    assert stat.S_IMODE(entry.stat().st_mode) == 0o700


@pytest.mark.parametrize("change", [{"seed": 1}, {"window": 1}, {"id2label": dict(enumerate("wxyz"))}])
def test_changed_files_never_meet_the_old_export(change, tmp_path):
    before = load_engine(save(tmp_path / "model"))(SENTENCES)
    folder = save(tmp_path / "model", **change)
    expected = pipeline("dialog-emotion", model=folder, backend="torch")(SENTENCES)[-1]["scores"]
    for _ in range(2):
        assert load_engine(folder)(SENTENCES)[-1]["scores"] == pytest.approx(expected, abs=1e-5)
    assert before[-1]["scores"] != pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["settings.json", "dialog.onnx"])
def test_a_damaged_export_is_made_again(name, exports, tmp_path, caplog):
    folder = save(tmp_path / "model")
    expected = load_engine(folder)(SENTENCES)
    next(tmp_path.glob(f"cache/*/{name}")).write_bytes(b"{")
    assert [load_engine(folder)(SENTENCES) for _ in range(2)] == [expected] * 2
    assert len(exports) == 2 and "damaged" in caplog.text


def test_only_the_last_few_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "KEPT", 2)
    for seed in range(4):
        load_engine(save(tmp_path / "model", seed=seed))
    assert len(list((tmp_path / "cache").iterdir())) == 2


def test_a_cache_that_cannot_be_written_is_reported_and_done_without(tmp_path, caplog):
    (tmp_path / "cache").write_text("a file")
    assert len(load_engine(save(tmp_path / "model"))(SENTENCES)) == len(SENTENCES)
    assert "not cached" in caplog.text


def test_an_unusable_device_is_named(sern_folder):
    with pytest.raises(ValueError, match="Cannot use the device 'cuda:99'"):
        load_engine(str(sern_folder), device="cuda:99")


def test_an_engine_outlives_its_entry_in_the_cache(sern_folder):
    load_engine(str(sern_folder))
    engine = load_engine(str(sern_folder))
    before = engine("I got the job!")
    shutil.rmtree(cache.cache_folder())
    assert pickle.loads(pickle.dumps(engine))("I got the job!") == before
