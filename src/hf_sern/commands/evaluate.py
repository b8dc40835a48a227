"""`hf-sern evaluate`: a model's scores on labelled data, through the pipeline that users call."""

import json
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from hf_sern.corpora import DIALOG_CORPORA, NARRATIVE_CORPORA
from hf_sern.report.page import report
from hf_sern.runtime.loading import find_checkpoint, load_engine
from hf_sern.tasks import DIALOG_EMOTION, NARRATIVE_SENTIMENT
from hf_sern.training.cases import Case, all_texts, cases_digest, load_cases
from hf_sern.training.metrics import EmotionMetrics
from hf_sern.training.recipe import parse_flags
from hf_sern.training.seen import unseen

from .output import Output, check_output, write_output, write_page
from .terminal import Progress, printable, tell

Results = list[dict[str, Any]]


def run(args: Namespace) -> None:
    data = Path(args.data_dir).expanduser()
    output = None if args.output is None else check_output(args.output, data.iterdir() if data.is_dir() else [data])
    folder = find_checkpoint(args.model, args.task, "recipe.yaml")[0]
    pipe = load_engine(str(folder))
    pipe.folder = folder
    cases, data_labels = _load(pipe, data, args)
    known = {label.casefold(): label for label in pipe.labels}
    names = [known.get(label.casefold(), label) for label in data_labels]
    unknown = [name for name in names if name not in pipe.labels]
    if len(unknown) == len(names):
        raise ValueError(f"The data's labels {names} are none of the model's, {pipe.labels}.")
    if unknown:
        tell(f"The model cannot give the labels {unknown}, so it gets every such row wrong.")

    answers = _predict(pipe, cases, names)
    rows, labels = [row for answer in answers for row in answer], pipe.labels + unknown
    scores = EmotionMetrics().compute(
        predictions=[labels.index(row["label"]) for row in rows],
        references=[-1 if row["true_label"] is None else labels.index(row["true_label"]) for row in rows],
        labels=labels,
    )
    if output and output.suffix.lower() == ".html":
        write_page(
            output,
            report(
                rows if pipe.task_name == NARRATIVE_SENTIMENT.name else answers, names=[case.name for case in cases]
            ),
        )
    elif output:
        columns = [
            "id",
            *(["speaker"] if pipe.task_name == DIALOG_EMOTION.name else []),
            "text",
            "true_label",
            "label",
            "score",
        ]
        write_output(output, Output([*columns, "scores", "warning"], lambda: rows, {"scores": pipe.labels}))
    print(json.dumps(scores) if args.json else _tables(scores))


def _load(pipe: Any, data: Path, args: Namespace) -> tuple[list[Case], list[str]]:
    """By default, data is read as the model's own run read it, and nothing that the run learned from is scored."""
    recipe = _run_file(pipe, "recipe.yaml")
    corpora = DIALOG_CORPORA if pipe.task_name == DIALOG_EMOTION.name else NARRATIVE_CORPORA
    corpus = args.corpus or ("table" if data.is_file() and data.suffix != ".zip" else recipe.get("corpus", "table"))
    given = parse_flags(args.arguments)
    inherited = {}
    if corpus in corpora and corpus == recipe.get("corpus"):  # but not how that file was saved
        choices = corpora[corpus].choices.keys() - {"format", "delimiter", "encoding", "as_split"}
        inherited = {name: recipe[name] for name in choices if recipe.get(name) not in (None, "")}
    if corpus != "table":
        return _read(pipe, corpus, data, args.split or "test", inherited | given)
    if inherited:
        with suppress(ValueError):  # another table may have other columns
            return _table(pipe, data, args.split, inherited | given)
    return _table(pipe, data, args.split, given)


def _read(pipe: Any, corpus: str, data: Path, split: str, options: dict[str, Any]) -> tuple[list[Case], list[str]]:
    cases, labels = load_cases(pipe.task_name, corpus, data, [split], **options)
    return cases[split], labels


def _table(pipe: Any, data: Path, split: str | None, options: dict[str, Any]) -> tuple[list[Case], list[str]]:
    builder: Any = (DIALOG_CORPORA if pipe.task_name == DIALOG_EMOTION.name else NARRATIVE_CORPORA)["table"]
    if split or builder(data, splits=["test"], **options).names_its_splits():
        return _read(pipe, "table", data, split or "test", options)

    def is_the_runs(name: str) -> bool:
        digest = _run_file(pipe, f"{name}_results.json").get(f"{name}_digest")
        if digest is None:
            return name == "test"  # the run skipped it
        return digest == cases_digest(_read(pipe, "table", data, name, options)[0])

    with suppress(ValueError, OSError):  # a table that cannot be split was not trained on; a real fault shows below
        if is_the_runs("validation") and is_the_runs("test"):
            tell("The model was trained on this table, so only the test split that it held out is scored.")
            return _read(pipe, "table", data, "test", options)
    cases, labels = _read(pipe, "table", data, "test", options | {"as_split": "test"})
    fresh = unseen(pipe.folder, cases)
    if not fresh:
        raise ValueError(f"The model learned from all of {data}. To score it all the same, pass --as_split test.")
    rows, scored = len(all_texts(cases)), len(all_texts(fresh))
    tell(f"Scoring {scored:,} of {rows:,} rows." + " The model learned from the others." * (scored < rows))
    return fresh, labels


def _run_file(pipe: Any, name: str) -> dict[str, Any]:
    return yaml.safe_load(path.read_bytes()) if (path := pipe.folder / name).exists() else {}


def _predict(pipe: Any, cases: list[Case], names: list[str]) -> list[Results]:
    answers = []
    with Progress("Scoring", sum(len(case.ids) for case in cases)) as bar:
        for case, answer in zip(cases, pipe(case.pipeline_input(names) for case in cases), strict=True):
            entries = zip(
                case.ids,
                case.texts,
                case.labels,
                [answer] if pipe.task_name == NARRATIVE_SENTIMENT.name else answer,
                strict=True,
            )
            answers.append(
                [
                    {"id": name, "text": text, "true_label": names[label] if label >= 0 else None, **result}
                    for name, text, label, result in entries
                ]
            )
            bar.update(len(case.ids))
    return answers


def _tables(scores: dict[str, Any]) -> str:
    overall = pd.Series({name: value for name, value in scores.items() if isinstance(value, float)})
    labels = list(map(printable, scores["per_class"]))
    per_class = pd.DataFrame(list(scores["per_class"].values()), labels)
    confusion = pd.DataFrame(scores["confusion_matrix"], labels, labels)
    figures = [table.to_string(float_format="{:.3f}".format) for table in (overall, per_class)]
    return "\n\n".join([*figures, "Rows are true labels, columns predicted ones.\n" + confusion.to_string()])
