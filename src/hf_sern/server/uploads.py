"""From a dropped file to its report, by the way that `hf-sern predict` takes."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from hf_sern.files.items import roles_of
from hf_sern.files.prediction import Prediction
from hf_sern.files.reading import READER_OPTIONS
from hf_sern.files.source import Source
from hf_sern.report.page import report
from hf_sern.tasks import TASKS

from .errors import Refusal, bad_input


def options_of(engine: Any) -> list[str]:
    """Those that the readers' messages may ask for."""
    return [*(f"{role}_column" for role in roles_of(TASKS[engine.task_name])), *READER_OPTIONS]


def report_of(engines: Sequence[Any], query: Mapping[str, str], content: bytes) -> bytes | Refusal:
    options, notes = dict(query), list[str]()
    name, task = options.pop("name", "") or "The file", options.pop("task", engines[0].task_name)
    engine = next((each for each in engines if each.task_name == task), None)
    if engine is None:
        return Refusal(422, f"This server has no {task} model; it has {', '.join(e.task_name for e in engines)}.")
    if unknown := sorted(options.keys() - set(options_of(engine))):
        return Refusal(422, f"There is no option {unknown[0]} for {task}; it has {', '.join(options_of(engine))}.")
    prediction = Prediction(engine, explain=True, for_page=True, tell=notes.append)
    try:
        with warnings.catch_warnings(record=True) as warned:  # they may quote a cell, so they are not for the log
            prediction.read([Source.of_bytes(content, name, options.get("encoding"))], options)
        prediction.label()
        results, names = prediction.for_report()
        page = report(results, title=name, names=names, heads=engine.heads)
    except ValueError as error:
        return bad_input(error)
    notes += [str(each.message) for each in warned]
    return orjson.dumps({"report": str(page), "notes": [note.encode(errors="replace").decode() for note in notes]})
