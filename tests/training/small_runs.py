"""Made-up tables that a model learns in a few steps, and runs on them, also in processes of their own."""

import csv
import multiprocessing
import os
import random
import signal
import socket
from pathlib import Path

import pandas as pd
import torch
from safetensors.torch import load_file
from transformers import pipeline

from hf_sern.models.engine_heads import Head
from hf_sern.training import trainer
from hf_sern.training.recipe import load_recipe
from hf_sern.training.run import train
from hf_sern.training.run_folder import RunFolder

ROOT = Path(__file__).parents[2]
CUES = {"calm": ["fine", "ok"], "glad": ["happy", "good"], "glum": ["awful", "sad"]}
RATINGS = {"calm": -50.5, "glad": 0, "glum": -100}
FILLERS = ["we", "walked", "home", "and", "it", "was", "a", "day", "you", "my", "friend", "zorblat"]
SMALL = {"init_from": None, "embedding_size": 8, "word_hidden_size": 8, "dropout": 0.0, "embedding_dropout": 0.0}
SMALL |= {"solve_heads": False, "rare_label_boost": 0, "select_by": "weighted_f1"}


def labelled(*labels):
    return {"label": Head(labels=labels)}


def sentence(rng, label):
    return " ".join([*rng.choices(FILLERS, k=rng.randint(0, 4)), rng.choice(CUES[label])]).capitalize() + "."


def write_table(path, task="dialog-emotion", groups=40, seed=0):
    """Dialogs, or people, of unequal length. Every text's last word gives its label."""
    rng, rows = random.Random(seed), []
    for group in range(groups):
        baseline = rng.choice(list(CUES))
        for _ in range(1 if task == "narrative-sentiment" else rng.randint(1, 7)):
            label = rng.choice(list(CUES))
            if task == "dialog-emotion":
                row = {"dialog": group, "speaker": rng.choice(["Ana", "Ben", "Cem"]), "text": sentence(rng, label)}
            else:
                text = " ".join(sentence(rng, label) for _ in range(rng.randint(1, 3)))
                row = {"person": group, "baseline": baseline, "text": text}
            rows.append(row | {"label": label})
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def rich_table(path, task, groups=80):
    """A label, a rating and several labels for each text, each of which some rows lack."""
    rng, rows = random.Random(0), []
    for group in range(groups):
        for _ in range(rng.randint(1, 5)):
            label, is_asked = rng.choice(list(CUES)), rng.random() < 0.4
            row = {"mood": label, "rating": RATINGS[label], "tags": label + "; Asked" * is_asked}
            row = {name: cell if rng.random() < 0.8 else "" for name, cell in row.items()}
            row |= {"text": sentence(rng, label)[:-1] + (" why?" if is_asked else ".")}
            rows.append(row | {"dialog" if task == "dialog-emotion" else "person": group})
    rows[0]["tags"] = rows[40]["tags"] = "none"
    pd.DataFrame(rows).to_csv(path, index=False)
    return path


def flat_results(task, folder, documents):
    answers = pipeline(task, model=folder, backend="torch")([document.pipeline_input() for document in documents])
    return [each for answer in answers for each in (answer if isinstance(answer, list) else [answer])]


def small_recipe(table, output, **overrides):
    """A small new model, without dropout."""
    fields = SMALL | {"epochs": 2, "learning_rate": 0.02, "progress": False, "precision": "fp32"} | overrides
    return load_recipe("sern-finetune", data_dir=table, output_dir=output, **fields)


def weights(folder):
    return load_file(Path(folder) / "model.safetensors")


def largest_difference(folder, other):
    ours, theirs = weights(folder), weights(other)
    assert ours.keys() == theirs.keys()
    return max((ours[name] - theirs[name]).abs().max().item() for name in ours)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def train_in_processes(*recipes, kill=None):
    """The exit codes of a gloo process for each recipe. They fork from one server, which imports torch once."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["hf_sern.training.run"])
    port = free_port()
    processes = [
        context.Process(target=_work, args=(recipe, rank, len(recipes), port, kill))
        for rank, recipe in enumerate(recipes)
    ]
    for process in processes:
        process.start()
    try:
        for process in processes:
            process.join(300)
        return [process.exitcode for process in processes]
    finally:
        for process in processes:
            process.kill()


def _work(recipe, rank, world_size, port, kill):
    os.environ["ACCELERATE_USE_CPU"] = "1"
    if world_size > 1:
        place = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": world_size, "LOCAL_WORLD_SIZE": world_size}
        os.environ.update({name: str(value) for name, value in place.items()}, MASTER_PORT=str(port))
        os.environ.update(MASTER_ADDR="127.0.0.1")
    if kill and rank == 0:
        _arrange_kill(*kill)
    train(recipe)
    if world_size > 1:
        assert (torch.distributed.get_world_size(), torch.distributed.get_backend()) == (world_size, "gloo")
        torch.distributed.destroy_process_group()


def _arrange_kill(moment, count):
    """SIGKILL this process when it has passed `moment` for the `count`th time."""
    owner, name = {
        "step": (trainer.RecipeTrainer, "training_step"),
        "weights": (trainer, "save_file"),
        "last file": (trainer.RecipeTrainer, "_save_checkpoint"),
        "cleaning": (RunFolder, "keep_checkpoints"),
        "publishing": (Path, "replace"),
    }[moment]
    original, calls = getattr(owner, name), []

    def deadly(*args, **kwargs):
        result = original(*args, **kwargs)
        if moment != "publishing" or args[0].parent.name == "finished":
            calls.append(moment)
        if len(calls) == count:
            if moment == "weights":
                os.truncate(args[1], 1000)
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    setattr(owner, name, deadly)
