"""`hf_sern.read`: a user's files as a pipeline takes them."""

import logging
from pathlib import Path
from typing import Any

from hf_sern.tasks import DIALOG_EMOTION, TASKS

from .cells import speaker_identity
from .folders import open_tables
from .grouping import Group, Grouping
from .items import roles_of
from .labelling import as_person

READER_OPTIONS = ("format", "delimiter", "encoding", "sheet", "date_order")

logger = logging.getLogger(__name__)


def read(path: str | Path, task: str = DIALOG_EMOTION.name, **options: str | None) -> list[Any]:
    """Read a file, a folder or a zip as `hf-sern predict` does, without labelling it.

    Args:
        path: Anything that `hf-sern predict` reads.
        task: The task whose pipeline is to take the result.
        options: The command's flags, such as `text_column` or `encoding`.

    Returns:
        For `dialog-emotion` a list of dialogs, each a list of `{"speaker", "text"}` in the order spoken, with `"time"`
        where the file has one; an app's own notices are left out. For `narrative-sentiment` a list of texts. For
        `state-of-mind` a list of `{"narratives", "person", "times"}`, with `"baseline"` where the file has one.

    >>> read("examples/chat.txt")[0][0].keys()
    dict_keys(['speaker', 'text'])
    """
    if task not in TASKS:
        raise ValueError(f"There is no task {task!r}. Choose one of {', '.join(TASKS)}.")
    chosen = TASKS[task]
    known = [*READER_OPTIONS, *(f"{role}_column" for role in roles_of(chosen))]
    if unknown := sorted(options.keys() - set(known)):
        raise TypeError(f"read has no argument {unknown[0]} for {task}; it has {', '.join(known)}.")
    found: list[Any] = []
    for table in open_tables([Path(path).expanduser()], options, not chosen.reads_dialogs, logger.warning):
        grouping = Grouping.of(table, chosen, options)
        logger.info("Read %s as %s.", table.name, grouping.summary())
        for note in filter(None, [*grouping.notes, grouping.date_doubt()]):
            logger.warning(note)
        if chosen.reads_dialogs:
            found += filter(None, (_dialog(grouping, group) for group in grouping.groups))
        elif chosen.reads_people:
            found += (_person(grouping, group) for group in grouping.groups)
        else:
            found += (item.text for item in map(grouping.item, range(len(grouping))) if not item.silent)
    if not found:
        raise ValueError(f"{path} has no rows.")
    return found


def _dialog(grouping: Grouping, group: Group) -> list[dict[str, str | None]]:
    turns, spellings = [], dict[str, str]()
    for item in grouping.items(group):
        if not item.silent:
            speaker = item.speaker and spellings.setdefault(speaker_identity(item.speaker), item.speaker)
            time = grouping.ordering.time_of(item)
            turns.append({"speaker": speaker, "text": item.text} | ({"time": time} if time else {}))
    return turns


def _person(grouping: Grouping, group: Group) -> dict[str, Any]:
    items = list(grouping.items(group))
    times = [grouping.ordering.time_of(item) for item in items if not item.silent]
    return as_person(items) | {"person": group.name or None, "times": times}
