"""`predict --live`: an answer to each line of standard input, as it arrives."""

import sys
from argparse import Namespace
from collections import defaultdict
from typing import Any

from hf_sern.files import Row, Table
from hf_sern.files.columns import result_columns
from hf_sern.files.items import ItemReader
from hf_sern.files.labelling import finished
from hf_sern.files.live import live_rows
from hf_sern.models.engine_heads import Result
from hf_sern.tasks import TASKS

from .output import to_json
from .terminal import tell

_SPEAKER_WIDTH = 12


def answer_lines(engine: Any, args: Namespace) -> None:
    """A bad line is answered with an error, and changes no conversation."""
    task = TASKS[engine.task_name]
    if task.reads_people:
        raise ValueError(f"--live reads turns or narratives; {task.name} needs a file of each person's narratives.")
    view = None
    if sys.stdout.isatty():
        from .views import ResultView

        view = ResultView(engine, {"speaker": _SPEAKER_WIDTH * task.reads_dialogs})
    chats: dict[str, Any] = defaultdict(lambda: engine.conversation())
    for row in live_rows(args.encoding, args.format, narratives=not task.reads_dialogs):
        try:
            if isinstance(row, ValueError):
                raise row
            reader = ItemReader(Table(row.place, list(row.values), lambda: iter(())), task, vars(args))
            item = reader.read(row)
            if task.reads_dialogs:
                result = finished(engine, chats[item.group].add(item.as_message(), explain=args.explain))
            else:
                result = engine(item.text, explain=args.explain)
        except ValueError as error:
            tell(f"error: {error}") if view else print(to_json({"error": str(error)}), flush=True)
            continue
        if view:
            view.print([("", item, result)])
        else:
            print(to_json(_answer(row, result, "speaker" in reader.columns)), flush=True)


def _answer(row: Row, result: Result, names_speaker: bool) -> dict[str, Any]:
    keys = [key for key in result if key != "text" and not (key == "speaker" and names_speaker)]
    return row.values | {name: result[key] for key, name in result_columns(row.values, keys).items()}
