import pytest
from server.serving import HEADS, KEY, in_a_thread
from tiny import tiny_sern
from transformers import pipeline

from hf_sern.runtime.loading import load_engine
from hf_sern.server.app import App
from hf_sern.server.guard import Guard


@pytest.fixture(scope="package")
def dialog_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    for part in tiny_sern(window=3, speaker_aware=True, heads=HEADS):
        part.save_pretrained(folder)
    return folder


@pytest.fixture(scope="package")
def emotions(dialog_folder):
    """The independent answer: PyTorch, on whole dialogs."""
    return pipeline("dialog-emotion", model=str(dialog_folder), backend="torch")


def engine_of(folder):
    engine = load_engine(str(folder))
    engine.backend = engine.backend.current()
    return engine


@pytest.fixture(scope="package")
def client(dialog_folder, han_folder, mind_folder):
    with in_a_thread(App([*map(engine_of, (dialog_folder, han_folder, mind_folder))])) as client:
        yield client


@pytest.fixture(scope="package")
def locked(mind_folder):
    """A state-of-mind model behind a key."""
    with in_a_thread(App([engine_of(mind_folder)], Guard(key=KEY))) as client:
        yield client
