"""USoMS is not public, so its recipes run on transcripts written here."""

import csv

import numpy as np
import pytest
from baselines import copied_baseline, svm_predictions
from transformers import pipeline

from hf_sern.corpora.documents import Document, all_labels
from hf_sern.training.recipe import load_recipe
from hf_sern.training.run import train

TOLD = {
    "negative": "ich war traurig und alles war furchtbar weil der Hund krank war",
    "positive": "wir lachten viel aber am besten war die Sonne am See",
}


@pytest.fixture(scope="module")
def usoms(tmp_path_factory):
    path, rng = tmp_path_factory.mktemp("usoms") / "usoms.csv", np.random.default_rng(0)
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["participant", "question", "partition", "valence", "arousal", "text"])
        for person in range(18):
            for question, text in enumerate(["", *[TOLD["negative"]] * 2, *[TOLD["positive"]] * 2]):
                partition = ["train", "train", "train", "train", "devel", "test"][person // 3]
                rows.writerow([f"p{person}", question, partition, [2, 6, 9][person % 3], rng.integers(11), text])
    return path


def run(name, usoms, folder, encoder_folder, **overrides):
    encoder = {} if name.endswith("paper") else {"encoder": encoder_folder}
    settings = {"epochs": 12, "learning_rate": 0.02, "eval_steps": 12, "progress": False, **encoder, **overrides}
    return train(load_recipe(name, data_dir=usoms, output_dir=folder, **settings))["test"]


@pytest.mark.parametrize("name", ["han-usoms-sentiment-paper", "han-usoms-sentiment"])
def test_the_sentiment_recipes_learn_and_keep_their_splitting(name, usoms, tmp_path, encoder_folder):
    assert run(name, usoms, tmp_path, encoder_folder).scores["uar"] == 1
    result = pipeline("narrative-sentiment", model=tmp_path)(TOLD["negative"], explain=True)
    assert result["label"] == "negative"
    assert [sentence["text"].split()[0] for sentence in result["sentences"]] == ["ich", "und", "weil"]


@pytest.mark.parametrize("name", ["han-usoms-mind-paper", "han-usoms-mind"])
def test_the_state_of_mind_recipes_learn_from_the_baseline(name, usoms, tmp_path, encoder_folder):
    assert run(name, usoms, tmp_path, encoder_folder, epochs=36).scores["uar"] == 1
    results = pipeline("state-of-mind", model=tmp_path)({"baseline": "medium", "narratives": [TOLD["negative"]] * 2})
    assert [result["label"] for result in results] == ["medium", "medium"]


def test_a_model_that_sees_positions_cannot_be_trained_on_sentiment(usoms, tmp_path):
    with pytest.raises(ValueError, match="position gives its label away"):
        run("han-usoms-mind-paper", usoms, tmp_path, None, target="sentiment")


def test_the_svm_reads_the_text_and_on_request_the_baseline():
    labels = ["low", "high"]

    def people(texts, labels_for):
        return [Document("p", ["a", "b"], texts, {"label": labels_for(y0)}, baseline=y0) for y0 in labels * 2]

    by_text, by_y0 = people(["so sad", "so glad"], lambda _: labels), people(["so so"] * 2, lambda y0: [y0] * 2)
    assert svm_predictions(by_text, by_text, by_text, labels).tolist() == all_labels(by_text, labels).tolist()
    assert len(set(svm_predictions(by_y0, by_y0, by_y0, labels))) == 1
    with_y0 = svm_predictions(by_y0, by_y0, by_y0, labels, balanced=True, with_baseline=True)
    assert with_y0.tolist() == copied_baseline(by_y0, labels).tolist() == [0, 0, 1, 1, 0, 0, 1, 1]
