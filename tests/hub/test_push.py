import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
import transformers
from bundled import publish
from hub.loopback import TOKEN, Handler, Repo
from hub.stored import FIXTURES, KINDS, assert_same, expected
from huggingface_hub import ModelCard
from training.small_runs import ROOT, small_recipe, write_table
from transformers import AutoModelForTokenClassification, AutoTokenizer, Trainer, pipeline

import hf_sern
from hf_sern import TrainingArguments
from hf_sern.hub.card import PICTURE, RUN_FILES
from hf_sern.hub.checkpoints import push
from hf_sern.training.run import train
from hf_sern_cli import main

DIALOG = ["A good day.", "You zorblat awful."]
MODEL_FILES = {"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "README.md", ".gitignore"}
MODEL_FILES |= {"handler.py", "requirements.txt"}
WITHOUT_HF_SERN = """
import json, sys
sys.modules.update(dict.fromkeys(["hf_sern", "onnxruntime", "datasets", "accelerate", "sklearn", "scipy", "sentencex"]))
from transformers import pipeline
answers = []
for model, given, copy in json.loads(sys.argv[1]):
    if model == "ana/han":
        del sys.modules["sentencex"]
    pipe = pipeline(model=model, trust_remote_code=True)
    answers.append(pipe(given))
    if copy:
        pipe.save_pretrained(copy)
print(json.dumps(answers))
"""


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("push")
    recipe = small_recipe(write_table(folder / "chats.csv"), folder / "out")
    train(recipe)
    return recipe


@pytest.fixture
def run(recipe):
    return recipe.output_dir


def card_in(repo):
    return ModelCard(repo.files["README.md"].decode())


def assert_answers_as(name, folder):
    assert_same(*(pipeline("dialog-emotion", model=model)(DIALOG) for model in (name, folder)))


def assert_nothing_local(repo, tmp_path):
    for name, content in repo.files.items():
        assert str(tmp_path.parent).encode() not in content and str(ROOT).encode() + b"/src" not in content, name


def test_push_uploads_the_model_and_nothing_else(hub, recipe, tmp_path, capsys):
    folder = shutil.copytree(recipe.output_dir, tmp_path / "out")
    shutil.copy(recipe.data_dir, folder)
    for name in ("predictions.json", "optimizer.pt", "my_script.py"):
        (folder / name).write_text("private")
    assert main(["push", str(folder), "chats"]) == 0

    repo = hub.repos["ana/chats"]
    assert repo.private and repo.commits == 1
    assert "ana/chats, which is private" in capsys.readouterr().err
    code = {file.name for file in (ROOT / "src/hf_sern/models").glob("*.py")}
    assert repo.files.keys() - code == MODEL_FILES | set(RUN_FILES) - {PICTURE}
    assert_nothing_local(repo, tmp_path)
    assert not any(b"zorblat " in content for content in repo.files.values())  # a word of the data, in a sentence
    assert len(card_in(repo).data.eval_results) == 8
    assert_answers_as("ana/chats", folder)
    example = re.search(r"```python\n(.*?)```", card_in(repo).text, re.DOTALL)[1]
    exec(example, scope := {})
    assert scope["pipe"].model.name_or_path == "ana/chats"


def test_a_public_repo_takes_only_a_push_that_says_so(hub, run, capsys):
    repo = hub.repos["ana/open"] = Repo(private=False)
    pipe = pipeline("dialog-emotion", model=run)
    for part in (pipe, pipe.model, pipe.tokenizer, pipe.model.config):
        with pytest.raises(ValueError, match="is public"):
            part.push_to_hub("ana/open")
    assert main(["push", run, "ana/open"]) == 1
    assert not repo.files
    assert main(["push", run, "ana/open", "--public"]) == main(["push", run, "ana/new", "--public"]) == 0
    assert repo.files and not hub.repos["ana/new"].private


def test_a_private_repo_stays_private(hub, run):
    hub.repos["ana/chats"] = Repo(private=True)
    assert "which is private" in push(run, "ana/chats", public=True)


def test_a_damaged_model_is_not_pushed(hub, run, tmp_path, capsys):
    for name in ("model.safetensors", "tokenizer.json"):
        os.truncate(shutil.copytree(run, tmp_path / name) / name, 500)
        assert main(["push", str(tmp_path / name), "ana/chats"]) == 1
        assert "truncated" in capsys.readouterr().err
    assert not hub.repos


def test_an_unreachable_hub_is_named_as_the_cause(hub, run):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(ConnectionError, match="Cannot reach the Hub"):
        push(run, "ana/chats")


def test_training_pushes_when_it_ends(hub, recipe, tmp_path):
    train(replace(recipe, output_dir=str(tmp_path), push_to_hub="ana/chats"))
    assert hub.repos["ana/chats"].private
    assert_answers_as("ana/chats", tmp_path)


def test_a_push_that_fails_after_training_loses_nothing(hub, recipe, tmp_path, monkeypatch):
    monkeypatch.setattr(Handler, "commit", lambda self, name: self.reply({}, 403))
    with pytest.raises(OSError, match="The model is safe in"):
        train(replace(recipe, output_dir=str(tmp_path), push_to_hub="ana/chats"))
    assert_answers_as(tmp_path, recipe.output_dir)


@pytest.mark.parametrize(
    ("name", "token", "cause"),
    [
        ("ana/chats", "hf_expired", "hf auth login"),
        ("ben/readable", TOKEN, "does not let you write"),
        ("ana/open", TOKEN, "is public"),
        ("ana/two words", TOKEN, "Repo id"),
    ],
)
def test_a_push_that_cannot_work_stops_a_run_before_it_trains(name, token, cause, hub, recipe, tmp_path, monkeypatch):
    hub.repos |= {"ana/open": Repo(private=False), "ben/readable": Repo(private=True)}
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises((OSError, ValueError), match=cause):
        train(replace(recipe, output_dir=str(tmp_path), push_to_hub=name))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("parts", ["pipeline", "model", "model tokenizer", "tokenizer model", "save_pretrained"])
def test_the_standard_methods_leave_a_loadable_private_repo(parts, hub, run, tmp_path):
    pipe = pipeline("dialog-emotion", model=run)
    for part in parts.split():
        if part == "save_pretrained":
            pipe.save_pretrained(tmp_path, push_to_hub=True, repo_id="ana/chats")
        else:
            getattr(pipe, part, pipe).push_to_hub("ana/chats")
    repo = hub.repos["ana/chats"]
    assert repo.private and card_in(repo).data.eval_results
    assert_nothing_local(repo, tmp_path)
    assert_answers_as("ana/chats", run)


def test_trainer_pushes_a_loadable_repo_without_local_paths(hub, run, tmp_path):
    model, tokenizer = AutoModelForTokenClassification.from_pretrained(run), AutoTokenizer.from_pretrained(run)
    rows = [tokenizer.encode_dialog([{"text": text, "label": 0} for text in DIALOG])]
    arguments = TrainingArguments(tmp_path, max_steps=1, learning_rate=0.1, push_to_hub=True, hub_model_id="ana/chats")
    trainer = Trainer(model, arguments, hf_sern.collate, rows, processing_class=tokenizer)
    trainer.train()
    trainer.push_to_hub()

    repo = hub.repos["ana/chats"]
    assert repo.files.keys() >= MODEL_FILES and not repo.files.keys() & {"training_args.bin", *RUN_FILES}
    assert_nothing_local(repo, tmp_path)
    assert_answers_as("ana/chats", tmp_path)


def test_figures_leave_the_repo_with_the_weights_that_had_them(hub, run):
    push(run, "ana/chats")
    repo, model = hub.repos["ana/chats"], AutoModelForTokenClassification.from_pretrained("ana/chats")
    model.push_to_hub("ana/chats")
    assert card_in(repo).data.eval_results and repo.files.keys() >= set(RUN_FILES) - {PICTURE}

    with torch.no_grad():
        next(model.parameters()).add_(0.01)
    model.push_to_hub("ana/chats", tags=["further"])
    assert not card_in(repo).data.eval_results and not repo.files.keys() & set(RUN_FILES)
    assert "further" in card_in(repo).data.tags


def test_a_card_without_results_does_not_replace_a_written_one(hub):
    repo = hub.repos["ana/chats"] = Repo(private=True, files={"README.md": b"My own words"})
    push(FIXTURES / "sern", "ana/chats")
    assert repo.files["README.md"] == b"My own words"


def test_a_hub_model_can_be_copied_and_fine_tuned(hub, recipe, tmp_path):
    push(recipe.output_dir, "ana/chats")
    assert main(["push", "ana/chats", "ana/copy"]) == 0
    assert card_in(hub.repos["ana/copy"]).data.eval_results
    train(replace(recipe, output_dir=str(tmp_path), init_from="ana/copy", push_to_hub="ana/further"))
    assert card_in(hub.repos["ana/further"]).data.base_model == "ana/copy"


def test_one_command_publishes_the_bundled_models(hub, monkeypatch):
    pushes = []  # one of them is enough to send: they are large
    monkeypatch.setattr(publish, "push", lambda *arguments: pushes.append(arguments))
    publish.main([])
    names = ["ana/sern-dialog-emotion", "ana/han-narrative-sentiment", "ana/han-state-of-mind"]
    assert [name for _, name, _ in pushes] == names
    push(*pushes[0])
    repo = hub.repos[names[0]]
    assert repo.private and card_in(repo).data.eval_results and f'model="{names[0]}"' in card_in(repo).text
    assert_same(*(pipeline("dialog-emotion", model=model, backend="torch")(DIALOG) for model in (names[0], None)))


@pytest.mark.parametrize("kind", KINDS)
def test_the_auto_classes_load_a_pushed_model_without_a_trust_flag(kind, hub):
    push(FIXTURES / kind, "ana/model")
    task, given, wanted = expected(kind).values()
    auto_class = f"AutoModelFor{'Token' if task == 'dialog-emotion' else 'Sequence'}Classification"
    model = getattr(transformers, auto_class).from_pretrained("ana/model")
    tokenizer = AutoTokenizer.from_pretrained("ana/model")
    assert all(type(part).__module__.startswith("hf_sern.") for part in (model, model.config, tokenizer))
    assert_same(pipeline(task, model=model, tokenizer=tokenizer, backend="torch")(given), wanted)


def test_models_load_where_hf_sern_is_not_installed(hub, tmp_path):
    """From the Hub, and from a folder that was saved there. The dialog models, which come first, lack sentencex too."""
    jobs, wanted = [], []
    for kind in KINDS:
        push(FIXTURES / kind, f"ana/{kind}")
        _, given, output = expected(kind).values()
        copy = f"copy-of-{kind}" if "encoder" in kind else None
        jobs += [(f"ana/{kind}", given, copy), *([(copy, given, None)] if copy else [])]
        wanted += [output] * (2 if copy else 1)
    environment = {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0", "HF_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}
    python = os.environ.get("PYTHON_WITHOUT_HF_SERN", sys.executable)
    command = [python, "-c", WITHOUT_HF_SERN, json.dumps(jobs)]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    for answer, output in zip(json.loads(done.stdout), wanted, strict=True):
        assert_same(answer, output)
