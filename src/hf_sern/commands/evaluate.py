"""`hf-sern evaluate`: a model's scores on labelled data, through the engine that users call."""

import json
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from hf_sern.corpora.documents import Document
from hf_sern.corpora.schema import MAIN, Heads
from hf_sern.evaluation.held_out import RUN_FILES, held_out
from hf_sern.evaluation.metrics import Scores, by_head, score_heads
from hf_sern.models.engine_heads import NUMBER, ONE_LABEL, SEVERAL_LABELS, Result
from hf_sern.report.page import report
from hf_sern.runtime.loading import find_checkpoint, load_engine
from hf_sern.training.flags import parse_flags

from .output import Output, check_output, write_output, write_page
from .terminal import Progress, printable, tell

ANSWER_KEYS = {ONE_LABEL: "label", SEVERAL_LABELS: "labels", NUMBER: "value"}  # of the main head, in a result


def run(args: Namespace) -> None:
    data = Path(args.data_dir).expanduser()
    output = None if args.output is None else check_output(args.output, data.iterdir() if data.is_dir() else [data])
    folder, task = find_checkpoint(args.model, args.task, *RUN_FILES)
    engine = load_engine(str(folder), device=args.device)
    own = {MAIN: engine.main_head, **engine.heads}
    options = parse_flags(args.arguments)
    documents, found = held_out(folder, task.name, own, data, args.corpus, args.split, options, tell)
    heads = _shared_heads(own, found)
    documents = [_in_own_spelling(document, heads) for document in documents]

    keys = {name: ANSWER_KEYS[head.problem_type] if name == MAIN else name for name, head in heads.items()}
    answers = _predict(engine, documents, keys)
    rows = [row for answer in answers for row in answer]
    scores = score_heads(heads, {name: [row[key] for row in rows] for name, key in keys.items()}, documents)
    if not scores:
        raise ValueError(f"There is no labelled row to score in {data}.")
    if output and output.suffix.lower() == ".html":
        results = answers if task.reads_dialogs or task.reads_people else rows
        write_page(output, report(results, names=[document.name for document in documents], heads=engine.heads))
    elif output:
        columns = ["id", *["speaker"] * task.reads_dialogs, "text", *(f"true_{key}" for key in keys.values())]
        write_output(output, Output([*columns, *engine.result_keys], lambda: rows, {"scores": engine.labels}))
    print(json.dumps(scores) if args.json else _tables(scores))


def _shared_heads(own: Heads, found: Heads) -> Heads:
    """The model's heads that the data has targets for."""
    for name, theirs in found.items():
        if name not in own:
            tell(f"The model has no head {name!r}, so those targets are not scored.")
            continue
        if own[name].problem_type != theirs.problem_type:
            raise ValueError(
                f"For {name!r}, the model does {own[name].problem_type} and the data {theirs.problem_type}."
            )
        known = set(map(str.casefold, own[name].labels))
        if unknown := [label for label in theirs.labels if label.casefold() not in known]:
            if len(unknown) == len(theirs.labels):
                raise ValueError(f"The data's labels {unknown[:20]} are none of the model's, {list(own[name].labels)}.")
            tell(f"The model cannot give the labels {unknown}, so it gets every such row wrong.")
    return {name: own[name] for name in found if name in own}


def _in_own_spelling(document: Document, heads: Heads) -> Document:
    def spelled(target: Any, labels: Sequence[str]) -> Any:
        if isinstance(target, str):
            return next((label for label in labels if label.casefold() == target.casefold()), target)
        return [spelled(each, labels) for each in target] if isinstance(target, list) else target

    return document._replace(targets={name: spelled(document.targets[name], heads[name].labels) for name in heads})


def _predict(engine: Any, documents: list[Document], keys: dict[str, str]) -> list[list[Result]]:
    answers = []
    with Progress("Scoring", sum(len(document.ids) for document in documents)) as bar:
        for document, answer in zip(documents, engine(each.pipeline_input() for each in documents), strict=True):
            answers.append(
                [
                    {"id": document.ids[row], "text": document.texts[row]}
                    | {f"true_{key}": document.targets[name][row] for name, key in keys.items()}
                    | result
                    for row, result in enumerate(answer if isinstance(answer, list) else [answer])
                ]
            )
            bar.update(len(document.ids))
    return answers


def _tables(all_scores: Scores) -> str:
    parts = []
    for name, scores in by_head(all_scores).items():
        tables = [pd.Series({key: value for key, value in scores.items() if isinstance(value, float)})]
        if labels := list(map(printable, scores.get("per_class", ()))):
            tables.append(pd.DataFrame(list(scores["per_class"].values()), labels))
        parts += [printable(name)] * (name != MAIN) + [each.to_string(float_format="{:.3f}".format) for each in tables]
        if "confusion_matrix" in scores:
            confusion = pd.DataFrame(scores["confusion_matrix"], labels, labels)
            parts.append("Rows are true labels, columns predicted ones.\n" + confusion.to_string())
    return "\n\n".join(parts)
