import datasets
import pytest


@pytest.fixture(autouse=True)
def empty_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path_factory.mktemp("cache"))


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def turns():
    """The given fields of a split's turns, with labels by name."""

    def turns(split, *fields):
        names = [*split.features["turns"].feature["label"].names, None]
        rows = [turn | {"label": names[turn["label"]]} for dialog in split for turn in dialog["turns"]]
        return [tuple(row[field] for field in fields) if fields[1:] else row[fields[0]] for row in rows]

    return turns


@pytest.fixture
def meld(write, tmp_path):
    for split in ("train", "dev", "test"):
        write(
            f"meld/{split}_sent_emo.csv",
            "Utterance,Speaker,Emotion,Dialogue_ID,Utterance_ID\n"
            '"Tea, then.",Ana,neutral,0,10\n'
            "NA,Ben,anger,1,0\n"
            "The kettle’s gone!,Ben,surprise,0,2\n",
        )
    return tmp_path / "meld"
