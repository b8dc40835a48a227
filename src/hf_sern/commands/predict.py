"""`hf-sern predict`: from a user's files to results that they can read."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from hf_sern.files.folders import list_files
from hf_sern.files.items import roles_of
from hf_sern.files.labelling import arrow_types
from hf_sern.files.prediction import Prediction
from hf_sern.runtime.loading import load_engine
from hf_sern.tasks import TASKS

from .live import answer_lines
from .output import Output, check_output, to_json, write_output, write_page
from .summary import speakers_summary, weeks_summary, worst_dialogs
from .terminal import Progress, tell


def run(args: Namespace) -> None:
    _check_flags(args)
    if args.live:
        return answer_lines(_engine(args), args)
    inputs = args.files or ["-"]
    path = None if args.output is None else check_output(args.output, input_files(inputs))
    engine = _engine(args)
    prediction = Prediction(engine, args.explain or _is_page(args), _is_page(args), tell)
    if args.worst and not prediction.task.reads_dialogs:
        raise ValueError("--worst ranks dialogs. For narratives, --summary gives each week's lowest entry.")
    with Progress("Reading") as bar:
        prediction.read(inputs, vars(args), bar.update)
    with Progress("Labelling", len(prediction)) as bar:
        prediction.label(bar.update)

    if path and _is_page(args):
        from hf_sern.report.page import report

        results, names = prediction.for_report()
        write_page(path, report(results, names=names, heads=engine.heads))
    elif path:
        write_output(path, _output(prediction, args))
    elif sys.stdout.isatty():
        from .views import show_results, show_summary

        show_summary(prediction, _output(prediction, args)) if args.summary or args.worst else show_results(prediction)
    else:
        sys.stdout.writelines(to_json(row) + "\n" for row in _output(prediction, args).rows())
    return None


def input_files(inputs: list[str]) -> list[Path]:
    """What an output must not overwrite."""
    paths = list(map(Path, inputs))
    return [file for path in paths for file in (list_files(path) if path.is_dir() else [path])]


def _engine(args: Namespace) -> Any:
    """Only the model says what the task is, and so which columns can be named."""
    engine = load_engine(args.model, args.task, args.device)
    known = [f"{role}_column" for role in roles_of(TASKS[engine.task_name])]
    for flag, column in vars(args).items():
        if flag.endswith("_column") and column and flag not in known:
            raise ValueError(
                f"{engine.task_name} reads no --{flag}; it reads --{', --'.join(known)}. --task chooses another task."
            )
    return engine


def _output(prediction: Prediction, args: Namespace) -> Output:
    if args.worst:
        return worst_dialogs(prediction, args.worst)
    if args.summary:
        return speakers_summary(prediction) if prediction.task.reads_dialogs else weeks_summary(prediction)
    engine, names, types = prediction.engine, prediction.added_columns(), {}
    if Path(args.output or "").suffix.lower() == ".parquet":
        types = {names[key]: kind for key, kind in arrow_types(engine).items()}
        if all(file.types == prediction.files[0].types for file in prediction.files):
            types |= prediction.files[0].types
    spread = {names["scores"]: engine.labels} if "scores" in names else {}
    return Output(prediction.columns(), prediction.rows, spread, types)


def _is_page(args: Namespace) -> bool:
    return Path(args.output or "").suffix.lower() == ".html"


def _check_flags(args: Namespace) -> None:
    digest = "--summary" if args.summary else "--worst" if args.worst is not None else None
    if args.worst is not None and args.worst < 1:
        raise ValueError("--worst takes the number of dialogs to list, which is at least 1.")
    if args.live and (args.output or digest or args.files not in ([], ["-"])):
        raise ValueError(
            "--live answers standard input line by line: it takes no FILE, --output, --summary or --worst."
        )
    if digest and (args.explain or _is_page(args)):
        raise ValueError(f"{digest} has no row for each text, so it goes with neither --explain nor an .html output.")
    if not args.files and not args.live and sys.stdin.isatty():
        raise ValueError("Name a file to label, pipe one in, or pass --live to type the turns.")
