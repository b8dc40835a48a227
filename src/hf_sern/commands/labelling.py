"""Run a pipeline over items that come one group after another, a bounded batch at a time."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

from hf_sern.models.engine_batching import batches

from .inputs import DIALOG, SENTIMENT, Item
from .spool import Entry, Result

ITEMS_IN_BATCH = 2048
CHARACTERS_IN_ITEM = 500  # a longer text counts as several items
_GROUP = attrgetter("group")

Answers = Iterator[tuple[list[Entry], list[Result]]]


def label(pipe: Any, entries: Iterable[Entry], explain: bool) -> Iterator[list[tuple[int, Result]]]:
    """Batches of results, each with the id of its entry."""
    answers = {DIALOG: _dialogs, SENTIMENT: _narratives}.get(pipe.task_name, _people)
    for batch, results in answers(pipe, entries, explain):
        yield [(entry.id, finished(entry.item, result)) for entry, result in zip(batch, results, strict=True)]


def finished(item: Item, result: Result) -> Result:
    """The result with the speaker as the user wrote it, and without a second copy of the text."""
    result.pop("text", None)
    if item.speaker:
        result["speaker"] = item.speaker
    if result["label"] is not None and not item.text.strip():
        result.setdefault("warning", "There is no text here, so the label is a guess.")
    return result


def _dialogs(pipe: Any, entries: Iterable[Entry], explain: bool) -> Answers:
    chats: dict[int, Any] = {}
    for batch in batches(entries, _cost, ITEMS_IN_BATCH, None):
        turns = {group: [entry.item.as_message() for entry in part] for group, part in groupby(batch, _GROUP)}
        chats = {group: chats[group] if group in chats else pipe.conversation() for group in turns}
        results = pipe.advance([(chats[group], turns[group]) for group in turns], explain=explain)
        yield batch, [result for dialog in results for result in dialog]


def _narratives(pipe: Any, entries: Iterable[Entry], explain: bool) -> Answers:
    for batch in batches(entries, _cost, ITEMS_IN_BATCH, None):
        yield batch, pipe([entry.item.text for entry in batch], explain=explain)


def _people(pipe: Any, entries: Iterable[Entry], explain: bool) -> Answers:
    people = (list(part) for _, part in groupby(entries, _GROUP))
    for batch in batches(people, lambda person: sum(map(_cost, person)), ITEMS_IN_BATCH, None):
        results = pipe([_person(pipe, [entry.item for entry in person]) for person in batch], explain=explain)
        yield [entry for person in batch for entry in person], [result for person in results for result in person]


def _person(pipe: Any, items: list[Item]) -> dict[str, Any]:
    """The baseline may stand on one of a person's rows or on all."""
    baselines = list(dict.fromkeys(item.baseline for item in items if item.baseline))
    if len(baselines) != 1 or baselines[0] not in map(str.casefold, pipe.labels):
        raise ValueError(
            f"{items[0].place}: a person needs one baseline out of {pipe.labels}, and has {baselines[:5] or 'none'}. "
            "--person_column and --baseline_column name the columns."
        )
    if (most := pipe.settings.positions) is not None and len(items) > most:
        raise ValueError(f"{items[most].place}: this model reads at most {most} narratives of one person.")
    return {"baseline": baselines[0], "narratives": [item.text for item in items]}


def _cost(entry: Entry) -> int:
    return 1 + len(entry.item.text) // CHARACTERS_IN_ITEM
