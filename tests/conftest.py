import logging
import os
import shutil
import tempfile

# Before any Hugging Face import: no test may reach the network or the user's caches.
_home = tempfile.TemporaryDirectory(prefix="hf_sern-tests-")
os.environ.update(HF_HOME=_home.name, HF_HUB_OFFLINE="1", HF_HUB_DISABLE_PROGRESS_BARS="1", OMP_NUM_THREADS="1")
os.environ.update(HF_HUB_ETAG_TIMEOUT="60", HF_HUB_DOWNLOAD_TIMEOUT="60")  # for the loopback Hub, whatever the user set

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402
from tiny import tiny_han, tiny_mind, tiny_sern, write_encoder  # noqa: E402

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def default_log_level():
    """The train command raises it for its whole process."""
    logging.getLogger("hf_sern").setLevel(logging.NOTSET)


@pytest.fixture(scope="module")
def browser():
    """For one module only, since Playwright holds the thread's event loop while it is open."""
    sync_api = pytest.importorskip("playwright.sync_api")
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("needs chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def saved(tmp_path_factory, parts):
    folder = tmp_path_factory.mktemp("model")
    for part in parts:
        part.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def sern_folder(tmp_path_factory):
    return saved(tmp_path_factory, tiny_sern(window=20, speaker_aware=True))


@pytest.fixture(scope="session")
def han_folder(tmp_path_factory):
    return saved(tmp_path_factory, tiny_han())


@pytest.fixture(scope="session")
def mind_folder(tmp_path_factory):
    return saved(tmp_path_factory, tiny_mind())


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    """A tiny BERT, standing where a Hub encoder would."""
    return write_encoder(tmp_path_factory.mktemp("encoder"))
