import json
import multiprocessing
import os
import pickle
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from datasets import Dataset
from training.small_runs import (
    ROOT,
    SMALL,
    free_port,
    largest_difference,
    small_recipe,
    train_in_processes,
    write_table,
)
from transformers import pipeline

from hf_sern.corpora.documents import load_documents
from hf_sern.training.run import train


def launch(*arguments):
    """Two processes, started as the docs say, with the multi-GPU config but on the CPU."""
    command = [sys.executable, "-m", "accelerate.commands.launch", "--config_file", "configs/multi_gpu.yaml"]
    command += ["--main_process_ip", "127.0.0.1", "--main_process_port", free_port(), *arguments]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(list(map(str, command)), cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def assert_same_run(one, two):
    assert largest_difference(one, two) < 1e-4
    for split in ("validation", "test"):
        ours, theirs = (json.loads((folder / f"{split}_results.json").read_text()) for folder in (one, two))
        assert ours[f"{split}_confusion_matrix"] == theirs[f"{split}_confusion_matrix"]
        assert ours[f"{split}_loss"] == pytest.approx(theirs[f"{split}_loss"], abs=1e-4)


def test_train_py_under_accelerate_matches_one_process(tmp_path):
    # 41 dialogs to train on, in batches of 5: no batch divides by two, and the last leaves a process with nothing.
    table = write_table(tmp_path / "chats.csv", groups=51)
    fields = SMALL | {"epochs": 2, "learning_rate": 0.02, "batch_size": 5, "window": 3, "speaker_aware": True}
    outcomes = train(small_recipe(table, tmp_path / "one", **fields))
    flags = [f"--{name}={value}" for name, value in fields.items()]
    log = launch(
        "train.py", "recipes/sern-finetune.yaml", "--data_dir", table, "--output_dir", tmp_path / "two", *flags
    )

    assert "Processes: 2." in log
    assert_same_run(tmp_path / "one", tmp_path / "two")
    counted = json.loads((tmp_path / "two/test_results.json").read_text())["test_confusion_matrix"]
    assert len(outcomes["test"].documents) == 5
    assert sum(map(sum, counted)) == sum(len(document.texts) for document in outcomes["test"].documents)


@pytest.mark.parametrize(
    ("task", "groups", "fields"),
    [
        ("narrative-sentiment", 30, {"class_weights": True, "clip_value": 0.5, "calibrate": True}),
        ("state-of-mind", 12, {"positions": 7, "sharing": "none"}),  # one person to validate on; unused weights
    ],
)
def test_two_gloo_processes_match_one(task, groups, fields, tmp_path):
    one = small_recipe(write_table(tmp_path / "t.csv", task, groups), tmp_path / "one", task=task, **fields)
    two = replace(one, output_dir=str(tmp_path / "two"))
    train(one)
    assert train_in_processes(two, two) == [0, 0]
    assert_same_run(tmp_path / "one", tmp_path / "two")


def test_machines_that_share_no_folder_are_refused(tmp_path):
    first = small_recipe(write_table(tmp_path / "chats.csv"), tmp_path / "first")
    assert train_in_processes(first, replace(first, output_dir=str(tmp_path / "second"))) == [1, 1]
    assert not list(tmp_path.rglob("*.safetensors"))


def test_scoring_under_accelerate_gives_each_turn_once_and_in_order(sern_folder, tmp_path):
    table, output = write_table(tmp_path / "test.csv", groups=7), tmp_path / "scored.jsonl"
    assert "Processes: 2." in launch("scripts/score_corpus.py", sern_folder, "--data_dir", table, "--output", output)

    documents = load_documents("dialog-emotion", "table", table, ["test"])[0]["test"]
    expected = pipeline("dialog-emotion", model=sern_folder)([document.pipeline_input() for document in documents])
    lines = [json.loads(line) for line in output.read_text().splitlines()]
    assert [line["id"] for line in lines] == [name for document in documents for name in document.ids]
    assert [line["score"] for line in lines] == pytest.approx([t["score"] for d in expected for t in d], abs=1e-4)


@pytest.mark.parametrize("backend", ["torch", "auto"])
def test_a_forked_worker_does_not_wait_for_its_parents_threads(backend):
    pipe, dialogs = pipeline("dialog-emotion", backend=backend), [["We walked home and it was a good day."] * 20] * 8
    worker = multiprocessing.get_context("fork").Process(target=pipe, args=[dialogs])
    torch.set_num_threads(2)
    try:
        pipe(dialogs)
        worker.start()
    finally:
        torch.set_num_threads(1)
    worker.join(40)
    worker.kill()
    assert worker.exitcode == 0


@pytest.mark.parametrize("kind", ["sern", "sern-encoder", "han"])
def test_dataset_map_spreads_over_processes(kind):
    task = "narrative-sentiment" if kind == "han" else "dialog-emotion"
    pipe = pipeline(task, model=ROOT / "tests/fixtures" / kind)
    texts = ["I got the job!", "[PAD] [SEP]", "No way, really?", "That is awful.", "Thank you."]
    inputs = [" ".join(texts[:n]) if kind == "han" else texts[:n] for n in range(1, 6)]

    def score(rows, pipe=pipe):
        answers = pipe(rows["input"])
        scores = [[each["score"] for each in ([answer] if kind == "han" else answer)] for answer in answers]
        return {"scores": scores, "process": [os.getpid()] * len(scores)}

    expected = [pytest.approx(row, abs=1e-3) for row in score({"input": inputs})["scores"]]
    scored = Dataset.from_dict({"input": inputs}).map(score, batched=True, num_proc=2)
    assert scored["scores"][:] == expected
    assert os.getpid() not in scored["process"][:]
    assert score({"input": inputs}, pickle.loads(pickle.dumps(pipe)))["scores"] == expected
