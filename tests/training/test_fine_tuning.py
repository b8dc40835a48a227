import json

import pytest
import torch
from tiny import tiny_han, tiny_sern
from training.small_runs import CUES, labelled, small_recipe, weights, write_table
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments, pipeline

import hf_sern
from hf_sern.training.origins import start_location
from hf_sern.training.recipe import load_recipe
from hf_sern.training.run import train
from hf_sern.training.starting_point import starting_point

TEXTS = ["zorblat zorblat zorblat"]


def saved(parts, folder, half=False):
    (parts[0].half() if half else parts[0]).save_pretrained(folder)
    parts[1].save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(("recipe", "task"), [("sern", "dialog-emotion"), ("han", "narrative-sentiment")])
def test_the_bundled_models_learn_new_labels(recipe, task, tmp_path):
    table = write_table(tmp_path / "table.csv", task, groups=100)
    recipe = load_recipe(f"{recipe}-finetune", data_dir=table, output_dir=tmp_path / "out", static_int8=False)
    assert train(recipe)["test"].scores["accuracy"] > 0.7
    assert pipeline(task, model=recipe.output_dir).labels == list(CUES)


@pytest.mark.parametrize("pretrained", [False, True])
@pytest.mark.parametrize(("make", "name"), [(tiny_sern, "sern-finetune"), (tiny_han, "han-finetune")])
def test_new_labels_get_a_new_head_and_the_rest_is_kept(make, name, pretrained, tmp_path):
    old, old_tokenizer = make(pretrained=pretrained)
    recipe = load_recipe(name, init_from=saved((old, old_tokenizer), tmp_path, half=True))
    labels = [f"not {label}" for label in old.config.labels]  # as many as before, so that the old head would fit
    model, tokenizer = starting_point(recipe, TEXTS, labelled(*labels))[:2]

    new = model.state_dict()
    assert {weight.dtype for weight in new.values()} == {torch.float32}
    changed = {name for name, kept in old.state_dict().items() if not torch.equal(kept.float(), new[name][: len(kept)])}
    assert changed == {name for name in new if "classifier" in name} != set()
    assert model.config.labels == labels
    assert model.config.label2id == {label: index for index, label in enumerate(labels)}
    assert old_tokenizer.get_vocab().items() <= tokenizer.get_vocab().items()
    assert ("zorblat" in tokenizer.get_vocab()) != pretrained


def test_the_same_labels_keep_their_head(sern_folder):
    recipe = load_recipe("sern-finetune", init_from=sern_folder)
    model = starting_point(recipe, ["hi"], labelled("anger", "joy", "neutral", "sadness"))[0]
    assert all(torch.equal(weight, model.state_dict()[name]) for name, weight in weights(sern_folder).items())


def test_a_sentiment_model_starts_a_state_of_mind_model(tmp_path):
    start = saved(tiny_han(pretrained=True), tmp_path / "start")
    table = write_table(tmp_path / "table.csv", "state-of-mind", groups=20)
    flags = {"task": "state-of-mind", "init_from": start, "freeze": "encoder", "epochs": 1, "progress": False}
    train(load_recipe("han-finetune", data_dir=table, output_dir=tmp_path / "out", **flags))
    encoder = {name: weight for name, weight in weights(start).items() if name.startswith("text_encoder.")}
    assert encoder and all(torch.equal(weight, weights(tmp_path / "out")[name]) for name, weight in encoder.items())
    person = {"baseline": "glad", "narratives": ["A sad day."]}
    assert pipeline("state-of-mind", model=tmp_path / "out", backend="torch")(person)[0]["label"] in CUES


def test_a_home_folder_in_a_recipe_is_expanded(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    saved(tiny_sern(window=7), tmp_path / "start")
    assert (
        starting_point(load_recipe("sern-finetune", init_from="~/start"), TEXTS, labelled("a", "b"))[0].config.window
        == 7
    )


def test_a_checkpoint_of_the_wrong_kind_is_refused(han_folder, encoder_folder):
    for start in (han_folder, encoder_folder):
        with pytest.raises(ValueError, match="cannot start dialog-emotion"):
            starting_point(load_recipe("sern-finetune", init_from=start), TEXTS, labelled("a", "b"))


@pytest.mark.parametrize("field", ["init_from", "encoder"])
def test_a_mistyped_folder_is_named(field, tmp_path):
    with pytest.raises(FileNotFoundError, match="typo: it is no folder"):
        starting_point(small_recipe("", "", **{field: tmp_path / "typo"}), TEXTS, labelled("a", "b"))


def test_a_mistyped_name_in_a_local_folder_is_not_looked_for_on_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    with pytest.raises(FileNotFoundError, match="mine/typo: it is no folder"):
        start_location("dialog-emotion", "mine/typo")
    assert start_location("dialog-emotion", "hf://mine/typo") == "mine/typo"


def test_no_local_path_is_saved(encoder_folder, tmp_path):
    table = write_table(tmp_path / "chats.csv", groups=10)
    (tmp_path / "vectors.txt").write_text("home 0.1 0.2\nday 0.3 0.1\n")
    starts = {"encoder": encoder_folder, "init_from": tmp_path / "encoder", "word_vectors": tmp_path / "vectors.txt"}
    for name, start in starts.items():
        train(small_recipe(table, tmp_path / name, epochs=1, **{name: start}))
        for file in (tmp_path / name).iterdir():
            assert str(tmp_path.parent).encode() not in file.read_bytes(), file
    origins = json.loads((tmp_path / "init_from/config.json").read_text())["origins"]
    assert [each["title"] for each in origins] == [
        "its author's own data",
        "a pretrained encoder that its author supplied",
    ]


def test_a_plain_trainer_trains_and_evaluates_han(han_folder, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(han_folder)
    model = AutoModelForSequenceClassification.from_pretrained(
        han_folder, id2label=dict(enumerate(CUES)), ignore_mismatched_sizes=True
    )
    texts = ["Fine. Ok.", "A good day.", "That is awful. We walked home. I'm so sad."]
    rows = [{**tokenizer.encode_narrative(text), "labels": label} for label, text in enumerate(texts)]
    arguments = TrainingArguments(tmp_path, learning_rate=0.1, num_train_epochs=20, save_strategy="no", use_cpu=True)
    trainer = Trainer(model, arguments, hf_sern.collate, rows)
    trainer.train()
    assert trainer.predict(rows).predictions.argmax(1).tolist() == [0, 1, 2]
    trainer.save_model()
    assert [result["label"] for result in pipeline("narrative-sentiment", model=tmp_path)(texts)] == list(CUES)
