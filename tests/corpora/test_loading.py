import multiprocessing
import runpy
import shutil
from os import utime
from pathlib import Path

import pytest
from datasets import config, load_dataset
from huggingface_hub import DatasetCard

from hf_sern.corpora import DIALOG_CORPORA, NARRATIVE_CORPORA, builder, load_dialogs, load_narratives
from hf_sern.corpora.friends import Meld

CORPORA = [(load_dialogs, *item) for item in DIALOG_CORPORA.items()]
CORPORA += [(load_narratives, *item) for item in NARRATIVE_CORPORA.items()]


@pytest.mark.parametrize(("load", "name", "corpus"), CORPORA)
@pytest.mark.parametrize("folder", ["", "absent"])
def test_a_wrong_folder_gets_directions(load, name, corpus, folder, tmp_path):
    with pytest.raises(FileNotFoundError) as error:
        load(name, tmp_path / folder)
    assert corpus.layout in str(error.value)
    assert (corpus.source.url or "") in str(error.value)


@pytest.mark.parametrize(
    ("corpus", "arguments", "message"),
    [
        ("mold", {}, "Unknown dialog corpus 'mold'. Choose from iemocap, meld"),
        ("meld", {"classes": 4}, "Unknown option classes for MELD. Its options: drop_unlabelled"),
        ("iemocap", {"classes": 7}, "classes must be one of 6, 5, 4, not 7"),
        ("meld", {"splits": ["dev"]}, "splits must be some of train, validation, test"),
    ],
)
def test_unknown_names_are_refused(corpus, arguments, message, meld):
    with pytest.raises(ValueError, match=message):
        load_dialogs(corpus, meld, **arguments)


def test_an_edit_that_keeps_size_and_time_is_noticed(meld, turns):
    load_dialogs("meld", meld)
    path = meld / "dev_sent_emo.csv"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"Tea", b"Pie"))
    utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Pie, then." in turns(load_dialogs("meld", meld)["validation"], "text")


def test_the_cache_serves_equal_content_until_our_code_changes(meld, monkeypatch):
    first = load_dialogs("meld", meld)
    copy = shutil.copytree(meld, meld.with_name("a::copy [1]"))
    monkeypatch.setattr(Meld, "read", lambda *_: 1 / 0)
    assert load_dialogs("meld", copy)["test"].to_list() == first["test"].to_list()
    monkeypatch.setattr(builder, "code_digest", lambda: "newer")
    with pytest.raises(ZeroDivisionError):
        load_dialogs("meld", meld)


def test_a_file_edited_during_reading_is_not_cached(meld):
    pending = Meld(meld)
    shutil.copy(meld / "test_sent_emo.csv", meld / "old.csv")
    (meld / "test_sent_emo.csv").write_bytes((meld / "old.csv").read_bytes().replace(b"Tea", b"Pie"))
    with pytest.raises(OSError, match="changed while it was being read"):
        pending.load()


def test_numbers_are_logged_and_kept(write, caplog):
    data = load_dialogs("table", write("test.csv", "dialog,text,label\n1,Hello,joy\n2,Well,\n"), splits=["test"])
    assert "dialogs with no labelled turn, kept: 1" in caplog.text
    assert "dialogs with no labelled turn, kept: 1" in data["test"].info.description


def test_no_copy_of_a_users_text_is_kept_and_a_corpus_is_its_owners_alone(write, meld):
    load_dialogs("table", write("test.csv", "dialog,text,label\n1,My secret,joy\n"), splits=["test"])
    load_narratives("table", write("test.csv", "text,label\nMy secret,joy\n"), splits=["test"])
    load_dialogs("meld", meld)
    cache = Path(config.HF_DATASETS_CACHE)
    contents = {path: path.read_bytes() for path in cache.rglob("*") if path.is_file()}
    assert not any(b"My secret" in content for content in contents.values())
    holders = {path.relative_to(cache).parts[0] for path, content in contents.items() if b"Tea, then." in content}
    assert [(cache / name).stat().st_mode & 0o777 for name in holders] == [0o700]


def test_a_split_that_is_not_asked_for_is_not_opened(meld):
    (meld / "test_sent_emo.csv").unlink()
    assert load_dialogs("meld", meld, splits=("validation", "train")).num_rows == {"train": 2, "validation": 2}


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="spawning takes too long")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_several_processes_load_at_once(meld):
    context = multiprocessing.get_context("fork")
    start, results = context.Barrier(3), context.Queue()

    def load():
        start.wait()
        results.put(load_dialogs("meld", meld).num_rows)

    for _ in range(3):
        context.Process(target=load, daemon=True).start()
    assert [results.get(timeout=60) for _ in range(3)] == [{"train": 2, "validation": 2, "test": 2}] * 3


@pytest.fixture
def build():
    main = runpy.run_path(Path(__file__).parents[2] / "dataset_scripts" / "build.py")["main"]
    return lambda *arguments: main([str(argument) for argument in arguments])


@pytest.mark.parametrize("kind", ["dialog", "narrative"])
def test_load_dataset_opens_what_the_script_writes(kind, build, meld, write, tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    if kind == "dialog":
        build("meld", meld, tmp_path / "out")
        expected, credit = load_dialogs("meld", meld), "Poria et al."
    else:
        path = write("diary.csv", "entry,label\nSun,<b>up\nRain,down\nFog,down\nWind,\n")
        build("narrative_table", path, tmp_path / "out", "--text_column", "entry")
        expected, credit = load_narratives("table", path, text_column="entry"), "`<b>up`"
    opened = load_dataset(str(tmp_path / "out"))
    assert list(opened) == list(expected)
    for split in expected:
        assert opened[split].features == expected[split].features
        assert opened[split].to_list() == expected[split].to_list()
    assert credit in DatasetCard.load(tmp_path / "out" / "README.md").text


def test_the_script_overwrites_nothing(build, meld, write):
    readme = write("out/README.md", "Mine")
    with pytest.raises(SystemExit, match="is not empty"):
        build("meld", meld, readme.parent)
    assert readme.read_text() == "Mine"
