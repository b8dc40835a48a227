"""Fine-tuning on a few examples, against logistic regression on multilingual sentence vectors."""

import argparse
import csv
import hashlib
import json
import logging
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from bundled.maia import PARTS, read_maia
from experiments import conditions, mean_and_spread, seconds, table, write_tables
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from hf_sern.corpora.documents import load_documents
from hf_sern.runtime.cache import files_key
from hf_sern.runtime.loading import find_checkpoint, load_engine
from hf_sern.tasks import TASKS
from hf_sern.training.hardware import mixed_precision
from hf_sern.training.recipe import Recipe, load_recipe
from hf_sern.training.run import train

BASELINE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DRAWS = (0, 1, 2)  # settings were chosen on draws from 100 upwards, of other data or of MAIA's German part
CHATS, SIZES, INTENTS = 30, (100, 1000), 10
SETFIT_PART, SETFIT_STEPS = "Brazilian", 60  # by default it trains on every pair of turns, which takes hours
PART_NAMES = {"de_client_02": "German", "pt_br_client_04": "Brazilian", "pt_pt_client_03": "Portuguese"}

Dialog = list[tuple[str, str, str | None]]  # speaker, text and label


class Trial(NamedTuple):
    name: str
    recipe: str
    train: list[Dialog]
    test: list[Dialog]


def maia_trials(data_dir: Path, draw: int) -> Iterator[Trial]:
    for english in (True, False):
        every = (chat for split in PARTS for chat in read_maia(data_dir / "maia", split, english))
        for part in chain(*PARTS.values()):
            chats: list[Any] = list(islice(every, len(json.loads((data_dir / f"maia/{part}_a.json").read_bytes()))))
            random.Random(draw).shuffle(chats)
            size = CHATS if len(chats) > CHATS else 2 * len(chats) // 3
            name = f"MAIA, {PART_NAMES[part]} part, {size} chats, {'in English' if english else 'as typed'}"
            yield Trial(name, "sern-finetune", chats[:size], chats[size:])


@cache
def daily_dialogs(data_dir: Path, split: str) -> list[Dialog]:
    documents = load_documents("dialog-emotion", "dailydialog", data_dir / "dailydialog", [split])[0][split]
    return [list(zip(each.speakers or (), each.texts, each.targets["label"], strict=True)) for each in documents]  # type: ignore[arg-type]


def other_trials(data_dir: Path, draw: int, first_intent: int = 0, split: str = "test") -> Iterator[Trial]:
    test = daily_dialogs(data_dir, split)
    scored = {dialog[0][1] for dialog in test}  # some stand in the train split too
    dialogs = [dialog for dialog in daily_dialogs(data_dir, "train") if dialog[0][1] not in scored]
    dialogs = random.Random(draw).sample(dialogs, max(SIZES))
    for size in SIZES:
        count = sum(turns < size for turns in accumulate(map(len, dialogs))) + 1
        yield Trial(f"DailyDialog, {size:,} turns", "sern-finetune", dialogs[:count], test)
    with (data_dir / "banking77/train.csv").open(encoding="utf-8", newline="") as file:
        queries: list[Dialog] = [[("", row["text"], row["category"].lower())] for row in csv.DictReader(file)]
    intents = sorted({str(query[0][2]) for query in queries})[first_intent:][:INTENTS]
    queries = [query for query in queries if query[0][2] in intents]
    random.Random(draw).shuffle(queries)
    for size in SIZES:
        yield Trial(
            f"Banking77, {INTENTS} intents, {size:,} queries", "han-finetune", queries[:size], queries[max(SIZES) :]
        )


def labelled(dialogs: Sequence[Dialog]) -> tuple[list[str], list[str]]:
    turns = [(text, label) for dialog in dialogs for _, text, label in dialog if label]
    return [text for text, _ in turns], [label for _, label in turns]


def macro_f1(true: Sequence[str], predicted: Sequence[str]) -> float:
    return float(f1_score(true, predicted, average="macro"))


@cache
def baseline_encoder() -> tuple[Any, Any]:
    return transformers.AutoTokenizer.from_pretrained(BASELINE), transformers.AutoModel.from_pretrained(BASELINE)


def embed(texts: Sequence[str], precision: str) -> np.ndarray:
    """As sentence-transformers does it: the mean of each text's states, in batches of 32 that are sorted by length."""
    (tokenizer, model), order = baseline_encoder(), np.argsort([len(text) for text in texts])
    vectors = []
    with torch.no_grad(), mixed_precision(precision, model.device):
        for start in range(0, len(texts), 32):
            batch = [texts[index] for index in order[start : start + 32].tolist()]
            inputs = tokenizer(batch, padding=True, truncation=True, max_length=128, return_tensors="pt")
            mask = inputs.attention_mask[..., None]
            vectors.append((model(**inputs)[0].float() * mask).sum(1) / mask.sum(1))
    return torch.cat(vectors).numpy()[np.argsort(order)]


def baseline_vectors(trials: Sequence[Trial], work_dir: Path) -> dict[str, np.ndarray]:
    """By text. Each is embedded once, whatever the number of runs."""
    path, vectors = work_dir / "baseline_vectors.npz", {}
    if path.exists():
        with np.load(path) as stored:
            vectors = dict(zip(json.loads(stored["texts"].tobytes()), stored["vectors"], strict=True))
    if missing := sorted({text for trial in trials for text in labelled(trial.train + trial.test)[0]} - vectors.keys()):
        vectors |= dict(zip(missing, embed(missing, "auto"), strict=True))
        np.savez(
            path, texts=np.frombuffer(json.dumps(list(vectors)).encode(), np.uint8), vectors=list(vectors.values())
        )
    return vectors


def baseline_score(trial: Trial, vectors: dict[str, np.ndarray], **settings: Any) -> float:
    (texts, labels), (test_texts, true) = labelled(trial.train), labelled(trial.test)
    classifier = LogisticRegression(**settings).fit([vectors[text] for text in texts], labels)
    return macro_f1(true, classifier.predict([vectors[text] for text in test_texts]))


def planned(trial: Trial, folder: Path, starts: dict[str, str]) -> Recipe:
    """One table, and no flag: the run holds out its own test split, so it learns from less than the baseline."""
    is_dialog = TASKS[load_recipe(trial.recipe).task].reads_dialogs
    with (folder / "table.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [("dialog", "speaker", "text", "label")]
        rows += [(str(number), *turn) for number, dialog in enumerate(trial.train) for turn in dialog]  # type: ignore[misc]
        csv.writer(file).writerows(row if is_dialog else row[2:] for row in rows)
    fields = {"data_dir": folder / "table.csv", "output_dir": folder / "model", "init_from": starts[trial.recipe]}
    return load_recipe(trial.recipe, **fields, progress=False)


def own_score(trial: Trial, work_dir: Path, starts: dict[str, str]) -> float:
    """Through the engine that users call. It is kept until the recipe or the starting model changes."""
    recipe = load_recipe(trial.recipe)
    start = files_key(find_checkpoint(starts[trial.recipe], recipe.task)[0])
    result = work_dir / f"{hashlib.sha256(ascii((trial, recipe, start)).encode()).hexdigest()[:16]}.json"
    if not result.exists():
        with tempfile.TemporaryDirectory(dir=work_dir) as folder:
            train(recipe := planned(trial, Path(folder), starts))
            engine = load_engine(recipe.output_dir)
            if TASKS[recipe.task].reads_dialogs:
                answers = engine([[{"speaker": who, "text": text} for who, text, _ in each] for each in trial.test])
            else:
                answers = [[answer] for answer in engine([each[0][1] for each in trial.test])]
        turns = (pair for each in zip(trial.test, answers, strict=True) for pair in zip(*each, strict=True))
        predicted = [answer["label"] for turn, answer in turns if turn[2]]
        result.write_text(json.dumps(macro_f1(labelled(trial.test)[1], predicted)))
    return float(json.loads(result.read_text()))


def accuracy_table(trials: Sequence[Trial], work_dir: Path, starts: dict[str, str]) -> str:
    vectors = baseline_vectors(trials, work_dir)
    found: dict[Any, Any] = {}
    for trial in trials:
        balanced = baseline_score(trial, vectors, class_weight="balanced")
        scores = baseline_score(trial, vectors), balanced, own_score(trial, work_dir, starts)
        found.setdefault(trial.name, []).append(scores)
        print(trial.name, *(f"{score:.3f}" for score in scores), flush=True)
    found["**Mean**"] = np.mean(list(found.values()), 0).tolist()
    rows = []
    for name, draws in found.items():
        gains = np.array(draws)[:, 2] - np.array(draws)[:, 0]
        rows.append(
            [name, *(f"{each:.3f}" for each in np.mean(draws, 0)), f"{gains.mean():+.3f} ± {gains.std(ddof=1):.3f}"]
        )
    return table(["macro F1", "baseline", "with balanced classes", "hf_sern", "over the baseline"], rows)


def setfit_score(trial: Trial, work_dir: Path, python: Path) -> float:
    (texts, labels), (test_texts, true) = labelled(trial.train), labelled(trial.test)
    job = json.dumps(
        {"encoder": BASELINE, "steps": SETFIT_STEPS, "texts": texts, "labels": labels, "test_texts": test_texts}
    )
    path = work_dir / f"setfit-{hashlib.sha256(job.encode()).hexdigest()[:16]}.json"
    if not path.exists():
        path.with_suffix(".partial").write_text(job)
        subprocess.run([python, Path(__file__).with_name("setfit_peer.py"), path.with_suffix(".partial")], check=True)
        path.with_suffix(".partial").replace(path)
    return macro_f1(true, json.loads(path.read_bytes())["predicted"])


def setfit_table(trials: Sequence[Trial], work_dir: Path, starts: dict[str, str], python: Path) -> str:
    found: dict[str, list[tuple[float, float]]] = {}
    for trial in (trial for trial in trials if SETFIT_PART in trial.name):
        scores = setfit_score(trial, work_dir, python), own_score(trial, work_dir, starts)
        found.setdefault(trial.name, []).append(scores)
    rows = [[name, *map(mean_and_spread, np.transpose(draws))] for name, draws in found.items()]
    return table(["macro F1", "SetFit", "hf_sern"], rows)


def timing_table(trial: Trial, work_dir: Path, starts: dict[str, str], rounds: int = 3) -> str:
    """Each side loads its model anew. The libraries are imported already."""

    def fit_baseline() -> None:
        baseline_encoder.cache_clear()
        texts, labels = labelled(trial.train)
        LogisticRegression().fit(embed(texts, "fp32"), labels)

    times = []
    with tempfile.TemporaryDirectory(dir=work_dir) as folder:
        recipe = planned(trial, Path(folder), starts)
        for _ in range(rounds):
            times.append([seconds(fit_baseline), seconds(train, recipe)])
            shutil.rmtree(str(recipe.output_dir))
    theirs, ours = np.median(times, 0)
    row = [trial.name, f"{theirs:.1f} s", f"{ours:.1f} s", f"{ours / theirs:.1f}×"]
    return table(["training time", "baseline", "hf_sern", "ratio"], [row]) + f"\n\n{conditions(rounds)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", type=Path, required=True, help="holds maia, dailydialog and banking77")
    parser.add_argument(
        "--work_dir", type=Path, default=Path("runs/finetuning"), help="scores are kept here, and reused"
    )
    parser.add_argument("--timing", action="store_true", help="only time one run; start nothing else meanwhile")
    parser.add_argument("--setfit", type=Path, help="the Python of an environment with SetFit, to score that too")
    parser.add_argument("--dialog_model", default="bundled", help="the model to start from")
    parser.add_argument("--narrative_model", default="bundled", help="the same for narratives")
    arguments = parser.parse_args()
    arguments.work_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    logging.getLogger("hf_sern").setLevel(logging.ERROR)
    transformers.logging.disable_progress_bar()
    starts = {"sern-finetune": arguments.dialog_model, "han-finetune": arguments.narrative_model}
    if arguments.timing:
        tables = {"timing": timing_table(next(maia_trials(arguments.data_dir, 0)), arguments.work_dir, starts)}
    else:
        makers = maia_trials, other_trials
        trials = [trial for make in makers for draw in DRAWS for trial in make(arguments.data_dir, draw)]
        tables = {"accuracy": accuracy_table(trials, arguments.work_dir, starts)}
        if arguments.setfit:
            tables["setfit"] = setfit_table(trials, arguments.work_dir, starts, arguments.setfit)
    write_tables("training.md", tables)


if __name__ == "__main__":
    main()
