import html
import json
import shutil

import pytest
import torch
import yaml
from huggingface_hub import ModelCard
from tiny import tiny_sern
from training.small_runs import small_recipe, write_table

from hf_sern import SernForTokenClassification
from hf_sern.hub.card import PICTURE, RUN_FILES
from hf_sern.training.cards import write_card
from hf_sern.training.origins import run_origins
from hf_sern.training.recipe import load_recipe
from hf_sern.training.run import train

ODD_LABEL = "a|b <img src=x> $\\oops$ *[x](y)* `c` 喜"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    table = write_table(folder / "chats.csv")
    table.write_text(table.read_text().replace(",glum", f",{ODD_LABEL}"), encoding="utf-8")
    train(small_recipe(table, folder / "out"))
    return folder / "out"


def card_of(folder):
    return ModelCard.load(folder / "README.md")


def figures(card):
    return {(each.dataset_split, each.metric_name): each.metric_value for each in card.data.eval_results or []}


def rows(card):
    lines = [line for line in card.text.splitlines() if line.startswith("| ")]
    return {cells[0]: cells[1:] for line in lines if (cells := html.unescape(line[2:-2]).split(" | "))}


def test_the_card_has_the_figures_and_recipe_of_the_run(run):
    card, results = card_of(run), json.loads((run / "test_results.json").read_text())
    assert len(figures(card)) == 8
    assert figures(card)["test", "Weighted F1"] == pytest.approx(results["test_weighted_f1"], abs=1e-4)
    for label, scores in results["test_per_class"].items():
        assert list(map(float, rows(card)[label])) == pytest.approx(list(scores.values()), abs=1e-3)
    assert yaml.safe_load(card.text.split("```yaml")[1].split("```")[0])["learning_rate"] == 0.02
    counts = [list(map(int, rows(card)[f"true {label}"])) for label in results["test_per_class"]]
    assert counts == results["test_confusion_matrix"]


def test_labels_stay_text(run):
    prose = card_of(run).text
    assert ODD_LABEL in html.unescape(prose)
    assert not any(mark in prose for mark in ("<img", "a|b", "[x]", "$"))


def test_a_card_is_made_again_from_the_folder_alone(run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "copy", ignore=shutil.ignore_patterns("*.md", "*.png", "*.py"))
    write_card(copy)
    assert (copy / "README.md").read_text() == (run / "README.md").read_text()


def test_figures_go_with_the_same_weights_only(run, tmp_path):
    model = SernForTokenClassification.from_pretrained(run)
    model.save_pretrained(tmp_path / "same")
    assert figures(card_of(tmp_path / "same")) == figures(card_of(run))
    assert all((tmp_path / "same" / name).exists() for name in set(RUN_FILES) - {PICTURE})

    with torch.no_grad():
        next(model.parameters()).add_(0.01)
    for folder in (tmp_path / "further", tmp_path / "same"):
        model.save_pretrained(folder)
        assert not figures(card_of(folder))
        assert not any((folder / name).exists() for name in RUN_FILES)
        assert "its author's own data" in rows(card_of(folder))


def test_saving_leaves_someone_elses_readme_alone(tmp_path):
    (tmp_path / "README.md").write_bytes(b"Caf\xe9 notes")
    tiny_sern()[0].save_pretrained(tmp_path)
    assert (tmp_path / "README.md").read_bytes() == b"Caf\xe9 notes"


def test_the_terms_include_those_of_what_the_run_started_from():
    def terms(name):
        return {each["title"]: each["licence"] for each in run_origins(load_recipe(name).settings())}

    inherited = terms("sern-finetune")
    assert inherited.items() >= {"its author's own data": "its owner's terms", "FacebookAI/roberta-base": "MIT"}.items()
    assert inherited["MELD"] == "GPL-3.0"
    assert terms("sern-meld-large") == {"MELD": "GPL-3.0", "FacebookAI/roberta-base": "MIT"}
