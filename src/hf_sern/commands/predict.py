"""`hf-sern predict`: from a user's files to results that they can read."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from hf_sern.files import open_table
from hf_sern.files.columns import RESULT_KEYS, result_columns
from hf_sern.report.page import report
from hf_sern.runtime.loading import load_engine

from .inputs import DIALOG, SENTIMENT, Item, ItemReader, input_paths, reader_options
from .labelling import label
from .live import answer_lines
from .output import Sheet, check_output, chunks, to_json, write_page, write_sheet
from .spool import Entry, Spool, open_spool
from .summary import summary_sheet
from .terminal import progress, shown_width, tell
from .views import group_name, result_line, result_printer, summary_line, summary_printer

MAX_PAGE_ROWS = 50_000
_PRINTED_AT_ONCE = 200


def run(args: Namespace) -> None:
    _check_flags(args)
    if args.live:
        return answer_lines(load_engine(args.model, args.task), args)
    paths = input_paths(args.files or ["-"])
    output = None if args.output is None else check_output(args.output, paths)
    pipe = load_engine(args.model, args.task)
    if args.summary and pipe.task_name != DIALOG:
        raise ValueError(f"--summary is for dialogs, and the task is {pipe.task_name}.")
    with open_spool() as spool:
        job = Prediction(pipe, spool, explain=args.explain or _is_page(args))
        job.read(paths, args)
        job.label()
        if output and _is_page(args):
            write_page(output, job.page())
        elif output:
            write_sheet(output, job.summary() if args.summary else job.sheet())
        elif sys.stdout.isatty():
            job.show(args.summary)
        else:
            sys.stdout.writelines(
                to_json(row) + "\n" for row in (job.summary() if args.summary else job.sheet()).rows()
            )
    return None


class Prediction:
    """Reads and checks every row, then labels them, and only then writes: a mistake in the last row costs little."""

    def __init__(self, pipe: Any, spool: Spool, explain: bool) -> None:
        self.pipe, self.spool, self.explain = pipe, spool, explain
        self.readers: list[ItemReader] = []
        self.group_width = self.speaker_width = 0

    def read(self, paths: list[Path], args: Namespace) -> None:
        task = self.pipe.task_name
        with progress("Reading") as bar:
            for file, path in enumerate(paths):
                table = open_table(path, narratives=task != DIALOG, **reader_options(args))
                self.readers.append(ItemReader(table, task, args))
                for note in table.notes:
                    tell(note)
                self.spool.add(file, self._items(self.readers[-1], bar, _is_page(args)), grouped=task != SENTIMENT)
        if not self.spool.size:
            raise ValueError(f"{self.readers[0].table.name} has no rows.")
        if reordered := self.spool.settle_order():
            column = next(reader.columns["position"] for reader in self.readers if "position" in reader.columns)
            tell(f"Rows were read in the order of {column!r}, which differs from the file's in {reordered:,} cases.")

    def label(self) -> None:
        warned = 0
        with progress("Labelling", self.spool.size) as bar:
            for results in label(self.pipe, self.spool.by_group(), self.explain):
                self.spool.answer(results)
                warned += sum("warning" in result for _, result in results)
                bar.update(len(results))
        if warned:
            tell(f"{warned:,} of {self.spool.size:,} results carry a warning: do not rely on their labels.")

    def sheet(self) -> Sheet:
        """The user's rows as they were, with the results beside them."""
        tables = [reader.table for reader in self.readers]
        theirs = list(dict.fromkeys(column for table in tables for column in table.columns))
        is_dialog = self.pipe.task_name == DIALOG
        explanation = ["attention" if is_dialog else "sentences"] if self.explain else []
        names = result_columns(theirs, [*RESULT_KEYS, *explanation])
        file = list(result_columns(theirs, ["file"]).values()) if len(tables) > 1 else []
        added = [
            result_columns(reader.table.columns, ["speaker"]) | names
            if is_dialog and "speaker" not in reader.columns
            else names
            for reader in self.readers
        ]

        def rows() -> Iterator[dict[str, Any]]:
            for entry, cells in self.spool.in_input_order():
                results = {name: entry.result[key] for key, name in added[entry.file].items() if key in entry.result}
                yield dict.fromkeys(file, tables[entry.file].name) | cells | results

        speakers = [each["speaker"] for each in added if "speaker" in each]
        columns = list(dict.fromkeys([*file, *theirs, *speakers, *names.values()]))
        types = tables[0].types if all(table.types == tables[0].types for table in tables) else {}
        return Sheet(columns, rows, {names["scores"]: self.pipe.labels}, types)

    def summary(self) -> Sheet:
        return summary_sheet(self.spool, [reader.table.name for reader in self.readers], self.pipe.labels)

    def page(self) -> object:
        entries = self.spool.by_group()
        if self.pipe.task_name == SENTIMENT:
            groups = [[entry] for entry in entries]
        else:
            groups = [list(group) for _, group in groupby(entries, lambda entry: entry.group)]
        results: list[Any] = [[{**entry.result, "text": entry.item.text} for entry in group] for group in groups]
        given = [self._name(group[0]) for group in groups]
        names = [name or Path(group[0].item.place).name for name, group in zip(given, groups, strict=True)]
        if self.pipe.task_name == SENTIMENT:
            return report([result for [result] in results], names=names)
        return report(results, names=names if any(given) else None)

    def show(self, summary: bool) -> None:
        if len(self.readers) > 1:
            self.group_width += max(shown_width(reader.table.name) for reader in self.readers) + 2 * bool(
                self.group_width
            )
        widths = self.group_width, max(self.speaker_width, self.pipe.task_name == DIALOG)
        if summary:
            printer = summary_printer(self.pipe.labels, *widths)
            lines = (summary_line(row) for row in self.summary().rows())
        else:
            printer = result_printer(self.pipe, *widths)
            lines = (
                result_line(self._name(entry), entry.item, entry.result) for entry, _ in self.spool.in_input_order()
            )
        for chunk in chunks(lines, _PRINTED_AT_ONCE):
            printer.print(chunk)

    def _items(self, reader: ItemReader, bar: Any, for_page: bool) -> Iterator[tuple[Item, dict[str, Any]]]:
        named: Counter[bool] = Counter()
        for row in reader.table:
            if for_page and self.spool.size >= MAX_PAGE_ROWS:
                raise ValueError(f"A page holds at most {MAX_PAGE_ROWS:,} rows. Write .csv, .jsonl or .parquet.")
            item = reader.read(row)
            named[bool(item.speaker)] += not item.silent
            self.group_width = max(self.group_width, shown_width(item.group))
            self.speaker_width = max(self.speaker_width, shown_width(item.speaker or ""))
            bar.update()
            yield item, row.values
        if named[True] and named[False]:
            tell(f"{reader.table.name}: {named[False]:,} turns name no speaker, and were read as strangers' turns.")

    def _name(self, entry: Entry) -> str:
        return group_name(self.readers[entry.file].table.name if len(self.readers) > 1 else None, entry.item.group)


def _is_page(args: Namespace) -> bool:
    return Path(args.output or "").suffix.lower() == ".html"


def _check_flags(args: Namespace) -> None:
    if args.live and (args.output or args.summary or args.files not in ([], ["-"])):
        raise ValueError("--live answers standard input on standard output: it takes no FILE, --output or --summary.")
    if args.summary and (args.explain or _is_page(args)):
        raise ValueError("--summary has no row for each turn, so it goes with neither --explain nor an .html output.")
    if not args.files and not args.live and sys.stdin.isatty():
        raise ValueError("Name a file to label, pipe one in, or pass --live to type the turns.")
