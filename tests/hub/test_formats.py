import json
import os
import shutil

import pytest
from hub.stored import FIXTURES, KINDS, assert_same, expected
from safetensors.torch import load_file, save_file
from transformers import pipeline


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / "sern-encoder", tmp_path / "model")


def edit_config(folder, **changes):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))


def assert_refused(folder, cause):
    with pytest.raises((OSError, ValueError), match=cause):
        pipeline("dialog-emotion", model=folder)


@pytest.mark.parametrize("kind", KINDS)
def test_stored_checkpoints_still_give_their_answers(kind):
    task, given, wanted = expected(kind).values()
    assert_same(pipeline(task, model=FIXTURES / kind, backend="torch")(given), wanted)
    assert_same(pipeline(task, model=FIXTURES / kind)(given), wanted, 0.05)


def test_a_stored_conversation_still_goes_on():
    task, dialog, wanted = expected("sern").values()
    saved = (FIXTURES / "sern/five_turns.conversation").read_bytes()
    chat = pipeline(task, model=FIXTURES / "sern").conversation(saved)
    assert_same([chat.add(turn) for turn in dialog[5:]], wanted[5:])


def test_a_newer_format_is_refused(folder):
    edit_config(folder, format_version=4)
    assert_refused(folder, "format version 4.*Upgrade hf_sern")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("model.safetensors", "weights file.*truncated"),
        ("config.json", "config.json.*not a valid JSON"),
        ("tokenizer.json", "tokenizer files.*truncated"),
        ("tokenizer_config.json", "line .* column"),  # transformers reads it before any code of ours runs
    ],
)
@pytest.mark.parametrize("share", [0, 0.9])
def test_a_truncated_file_is_refused(name, cause, share, folder):
    os.truncate(folder / name, int((folder / name).stat().st_size * share))
    assert_refused(folder, cause)


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "tokenizer_config.json"])
def test_a_missing_file_is_refused(name, folder):
    (folder / name).unlink()
    assert_refused(folder, "tokenizer files.*missing" if name == "tokenizer.json" else name)


@pytest.mark.parametrize("part", ["classifier", "backbone"])
def test_missing_weights_are_named(part, folder):
    weights = {name: weight.clone() for name, weight in load_file(folder / "model.safetensors").items()}
    lost = next(name for name in weights if part in name)
    del weights[lost]
    save_file(weights, folder / "model.safetensors")
    assert_refused(folder, f"lacks the weights {lost}")


def test_weights_of_another_size_are_refused(folder):
    edit_config(folder, dialog_hidden_size=9)
    assert_refused(folder, "mismatch")
