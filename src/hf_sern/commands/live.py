"""`predict --live`: an answer to each line of standard input, as it arrives."""

import sys
from argparse import Namespace
from collections import defaultdict
from typing import Any

from hf_sern.files import Table, live_rows
from hf_sern.files.columns import RESULT_KEYS, result_columns

from .inputs import DIALOG, MIND, ItemReader
from .labelling import finished
from .output import to_json
from .views import result_line, result_printer

_SPEAKER_WIDTH = 12


def answer_lines(pipe: Any, args: Namespace) -> None:
    task = pipe.task_name
    if task == MIND:
        raise ValueError(f"--live reads turns or narratives; {MIND} needs a file of each person's narratives.")
    printer = result_printer(pipe, 0, _SPEAKER_WIDTH if task == DIALOG else 0) if sys.stdout.isatty() else None
    chats: dict[str, Any] = defaultdict(lambda: pipe.conversation())
    for row in live_rows(args.encoding, args.format, narratives=task != DIALOG):
        reader = ItemReader(Table(row.place, list(row.values), lambda: iter(())), task, args)
        item = reader.read(row)
        if task == DIALOG:
            result = finished(item, chats[item.group].add(item.as_message(), explain=args.explain))
        else:
            result = finished(item, pipe(item.text, explain=args.explain))
        if printer:
            printer.print([result_line(item.group, item, result)])
            continue
        names = result_columns(row.values, [*RESULT_KEYS, *(result.keys() - {"speaker"})])
        if "speaker" not in reader.columns:
            names = result_columns(row.values, ["speaker"]) | names
        print(to_json(row.values | {names[key]: value for key, value in result.items() if key in names}), flush=True)
