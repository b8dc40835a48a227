import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from scipy.special import softmax
from tokenizers import Tokenizer
from transformers import pipeline

from hf_sern_cli import main

TEXTS = ["That is awful, I'm so sorry.", "Thank you."]


def exported(model, folder):
    """The vectors of TEXTS, the settings, and a way to run the other graph, all without PyTorch."""
    assert main(["export", str(model), str(folder)]) == 0

    def run(name, **inputs):
        return onnxruntime.InferenceSession(folder / f"{name}.onnx").run(None, inputs)

    tokens = [Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text).ids for text in TEXTS]
    vectors = [run("text_encoder", input_ids=[ids], lengths=[len(ids)])[0] for ids in tokens]
    return np.stack(vectors, 1), json.loads((folder / "settings.json").read_text()), run


def test_an_exported_dialog_model_gives_the_pipelines_scores(sern_folder, tmp_path):
    vectors, settings, run = exported(sern_folder, tmp_path / "onnx")
    hidden = np.float32([settings["initial_hidden"]])
    memory = {"memory": np.zeros((1, 0, hidden.shape[1]), np.float32), "memory_speaker_ids": np.zeros((1, 0), int)}
    logits = run("dialog", utterances=vectors, speaker_ids=[[0, 1]], hidden=hidden, **memory)[0]
    expected = pipeline("dialog-emotion", model=sern_folder, backend="torch")(TEXTS)[1]["scores"]
    assert dict(zip(settings["labels"], softmax(logits[0, 1]), strict=True)) == pytest.approx(expected, abs=1e-5)


def test_an_exported_sentiment_model_gives_the_pipelines_scores(han_folder, tmp_path):
    vectors, settings, run = exported(han_folder, tmp_path / "onnx")
    logits = run("narrative", sentences=vectors, lengths=[2])[0]
    expected = pipeline("narrative-sentiment", model=han_folder, backend="torch")(" ".join(TEXTS))["scores"]
    assert dict(zip(settings["labels"], softmax(logits[0]), strict=True)) == pytest.approx(expected, abs=1e-5)


def test_a_folder_with_files_is_not_overwritten(sern_folder, capsys):
    assert main(["export", str(sern_folder), str(sern_folder)]) == 1
    assert "not empty" in capsys.readouterr().err


def test_the_manuals_example_runs_without_pytorch(tmp_path):
    assert main(["export", "bundled", str(tmp_path / "exported")]) == 0
    page = (Path(__file__).parents[2] / "docs/speed.md").read_text(encoding="utf-8")
    example = "import sys; sys.modules['torch'] = None\n" + page.split("```py\n")[1].split("```")[0]
    done = subprocess.run([sys.executable, "-c", example], cwd=tmp_path, capture_output=True, text=True, check=True)
    expected = pipeline("dialog-emotion")(["I got the job!", "No way, really?"])
    assert done.stdout.split() == [turn["label"] for turn in expected]
