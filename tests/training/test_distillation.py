import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from tiny import SENTENCES
from training.small_runs import CUES, labelled, small_recipe, write_table
from transformers import pipeline

from hf_sern.corpora.documents import Document
from hf_sern.training.distillation import taught_documents
from hf_sern.training.run import train

LABELS = ["anger", "joy", "neutral", "sadness"]


def test_a_label_is_blended_with_the_teachers_scores_and_a_missing_one_is_replaced(sern_folder):
    recipe = small_recipe("", "", teacher=sern_folder, teacher_weight=0.25)
    targets = {"label": ["joy", None]}
    documents = [Document(f"{n}", ["a", "b"], SENTENCES[n : n + 2], targets, ["Ana", "Ben"]) for n in range(3)]
    for corpus in ("table", "meld", "meld"):  # read, cached, and taken from the cache
        for each in taught_documents(documents, labelled(*LABELS), replace(recipe, corpus=corpus), torch.device("cpu")):
            first, second = pipeline("dialog-emotion", model=sern_folder)(each.pipeline_input())
            expected = [[0.25 * first["scores"][name] + 0.75 * (name == "joy") for name in LABELS]]
            expected.append(list(second["scores"].values()))
            np.testing.assert_allclose(each.soft_targets["label"], expected, atol=1e-5)


def test_a_student_learns_what_its_teacher_says_and_names_no_path(tmp_path):
    table = write_table(tmp_path / "right.csv", groups=80)
    train(small_recipe(table, tmp_path / "teacher", epochs=10, select_by="last"))
    swapped = table.read_text().replace(",glad", ",x").replace(",glum", ",glad").replace(",x", ",glum")
    (tmp_path / "wrong.csv").write_text(swapped)
    flags = {"teacher": tmp_path / "teacher", "teacher_weight": 1, "epochs": 10, "select_by": "last"}
    train(small_recipe(tmp_path / "wrong.csv", tmp_path / "student", **flags))
    student = pipeline("dialog-emotion", model=tmp_path / "student")
    assert [turn["label"] for turn in student([f"A day {cues[0]}." for cues in CUES.values()])] == list(CUES)
    assert not any(str(tmp_path).encode() in file.read_bytes() for file in (tmp_path / "student").iterdir())
    assert json.loads((tmp_path / "student/config.json").read_text())["origins"]


def test_a_teacher_with_other_labels_is_refused(sern_folder, tmp_path):
    with pytest.raises(ValueError, match="teacher's labels"):
        train(small_recipe(write_table(tmp_path / "chats.csv"), tmp_path / "out", teacher=sern_folder))
