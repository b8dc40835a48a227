"""Labels a table that has one row for each turn."""

from typing import Any

from hf_sern.models.engine_turns import read_turn

from .columns import RESULT_KEYS, find_columns, plain_name, result_columns


def annotate(
    engine: Any,
    table: Any,
    text_column: str | None = None,
    dialog_column: str | None = None,
    speaker_column: str | None = None,
) -> Any:
    is_frame = hasattr(table, "assign")
    if not is_frame and not hasattr(table, "add_column"):
        raise TypeError(f"annotate takes a Dataset or a DataFrame, not a {type(table).__name__}.")
    columns = list(table.columns if is_frame else table.column_names)

    def cells(name: str | None) -> list[Any]:
        if name is None:
            return [None] * len(table)
        if is_frame:
            return table[name].astype(object).where(table[name].notna(), None).tolist()
        return table.with_format(None)[name][:]

    chosen = {"text_column": text_column, "speaker_column": speaker_column, "dialog_column": dialog_column}
    found = find_columns(columns, {"text": True, "speaker": False, "dialog": False}, chosen)
    text_column, speaker_column, dialog_column = found.values()
    texts, speakers = cells(text_column), cells(speaker_column)
    speaker_key = "role" if plain_name(speaker_column) == "role" else "speaker"  # beside a name, a role is a job title
    rows_by_dialog: dict[Any, list[int]] = {}
    for row, dialog in enumerate(cells(dialog_column)):
        if dialog is None and dialog_column is not None:
            raise ValueError(f"Row {row} has nothing in the dialog column {dialog_column!r}.")
        rows_by_dialog.setdefault(dialog, []).append(row)

    def turns(rows: list[int]) -> list[dict[str, Any]]:
        dialog = []
        for row in rows:
            text = str(texts[row]) if isinstance(texts[row], int | float) else texts[row]  # a message such as 42
            speaker = None if speakers[row] == "" else speakers[row]
            dialog.append({speaker_key: speaker, "text": text})
            read_turn(dialog[-1], f"row {row}", 0)
        return dialog

    added: dict[str, list[Any]] = {key: [None] * len(table) for key in RESULT_KEYS}
    for rows, results in zip(rows_by_dialog.values(), engine(map(turns, rows_by_dialog.values())), strict=True):
        for row, result in zip(rows, results, strict=True):
            for key, values in added.items():
                values[row] = result.get(key)
    names = result_columns(columns)
    if is_frame:
        return table.assign(**{names[key]: values for key, values in added.items()})
    for key, values in added.items():
        table = table.add_column(names[key], values)
    return table
