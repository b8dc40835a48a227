import json
import zipfile

import pytest

from hf_sern.files import read


@pytest.fixture
def save(tmp_path):
    """Text, bytes, JSON for anything else, and a zip of several files for a name that ends so."""

    def encoded(content):
        if isinstance(content, bytes):
            return content
        return (content if isinstance(content, str) else json.dumps(content)).encode()

    def save(content, name="chats.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".zip") and isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, inner in content.items():
                    archive.writestr(member, encoded(inner))
        elif name.endswith("/"):
            for member, inner in content.items():
                save(inner, name + member)
        else:
            path.write_bytes(encoded(content))
        return path

    return save


@pytest.fixture
def dialogs(save):
    """Each dialog of a file as "speaker: text" lines, or as one field of its turns."""

    def dialogs(content, name="chats.csv", key=None, **options):
        found = read(save(content, name), **options)
        return [[turn.get(key) if key else f"{turn['speaker']}: {turn['text']}" for turn in each] for each in found]

    return dialogs
