import os
import subprocess
import sys

import pytest
import torch
from training.small_runs import ROOT, SMALL, free_port, largest_difference, small_recipe, write_table
from transformers import pipeline

from hf_sern.training.recipe import load_recipe
from hf_sern.training.run import train
from hf_sern.training.trainer import precision


def needs_gpus(count):
    return pytest.mark.skipif(torch.cuda.device_count() < count, reason=f"needs {count} CUDA GPU(s)")


@pytest.mark.parametrize(("has_bf16", "half"), [(True, "bf16"), (False, "fp16")])
def test_a_gpu_trains_a_pretrained_encoder_in_mixed_precision(has_bf16, half, monkeypatch):
    monkeypatch.setattr(torch.accelerator, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_bf16)
    starts = {kind: ROOT / "tests/fixtures" / kind for kind in ("sern", "sern-encoder")}
    assert precision(load_recipe("sern-meld")) == half
    assert precision(load_recipe("sern-finetune", init_from=starts["sern-encoder"])) == half
    assert precision(load_recipe("sern-finetune", init_from=starts["sern"])) == "fp32"
    assert precision(load_recipe("sern-meld", freeze="encoder")) == "fp32"


@needs_gpus(1)
@pytest.mark.parametrize("kind", ["fp32", "auto", "fp16"])
@pytest.mark.parametrize("task", ["dialog-emotion", "narrative-sentiment", "state-of-mind"])
def test_a_model_trained_on_a_gpu_answers_alike_on_a_cpu(task, kind, encoder_folder, tmp_path):
    table = write_table(tmp_path / "table.csv", task, groups=200)
    fields = {"task": task, "precision": kind, "encoder": encoder_folder, "encoder_learning_rate": 0.003, "epochs": 5}
    test = train(small_recipe(table, tmp_path / "out", **fields))["test"]
    assert test.scores["accuracy"] > 0.6

    scores = []
    for device in ("cuda", "cpu"):
        pipe = pipeline(task, model=tmp_path / "out", device=device, backend="torch")
        answer = pipe(test.documents[0].pipeline_input())
        scores.append((answer[-1] if isinstance(answer, list) else answer)["scores"])
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)  # cuDNN's recurrent layers use TF32


@needs_gpus(2)
def test_two_gpus_match_one(tmp_path):
    table = write_table(tmp_path / "chats.csv")
    for count in (1, 2):
        command = [sys.executable, "-m", "torch.distributed.run", f"--nproc_per_node={count}"]
        command += [f"--master_port={free_port()}", "train.py", "sern-finetune", f"--data_dir={table}", "--epochs=2"]
        command += [f"--output_dir={tmp_path / str(count)}", *(f"--{name}={value}" for name, value in SMALL.items())]
        environment = os.environ | {"NVIDIA_TF32_OVERRIDE": "0"}
        log = subprocess.run(command, cwd=ROOT, env=environment, check=True, capture_output=True, text=True).stderr
        assert f"Processes: {count}." in log
    assert largest_difference(tmp_path / "1", tmp_path / "2") < 1e-3
