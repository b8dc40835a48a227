"""Which column of a user's table holds what, and what to call the columns that we add."""

from collections.abc import Iterable, Mapping
from typing import Any

# For each role, groups of names from best to worst. Two columns in the best group present are a tie.
_USUAL_NAMES = {
    "text": (
        "text utterance message content narrative message_text utterance_text",
        "body msg story essay review transcript transcription sentence",
        "comment answer response value line",
    ),
    "speaker": (
        "speaker speaker_name",
        "sender sender_name author author_name from who character",
        "speaker_id sender_id author_id user user_name participant person",
        "role",
        "name user_id participant_id person_id",
    ),
    "dialog": (
        "dialog_id dialogue_id conversation_id conv_id convo_id chat_id",
        "dialog dialogue conversation conv chat",
        "thread_id session_id call_id ticket_id",
        "thread session ticket",
    ),
    "label": ("label emotion emotion_label true_label gold_label", "labels sentiment", "class target gold"),
    "split": ("split partition", "set subset"),
    "person": (
        "person person_id participant participant_id",
        "subject_id patient patient_id respondent respondent_id",
        "author author_id user user_id speaker speaker_id",
        "subject name",
    ),
    "position": (
        "position turn turn_index turn_number turn_no utterance_index",
        "turn_id utterance_id question question_number",
        "timestamp_ms",  # Messenger and Instagram export the newest message first
    ),
    "baseline": ("baseline baseline_label",),
    "id": ("id", "uid row_id message_id narrative_id"),
}
ROLES = tuple(_USUAL_NAMES)
RESULT_KEYS = ("label", "score", "scores", "warning")


def plain_name(name: object) -> str:
    """A column name without its case, spaces and punctuation: "Dialogue ID" gives "dialogueid"."""
    return "".join(filter(str.isalnum, str(name).casefold()))


_RANKS = {
    role: {plain_name(name): rank for rank, group in enumerate(groups) for name in group.split()}
    for role, groups in _USUAL_NAMES.items()
}


def is_usual_name(name: object, role: str | None = None) -> bool:
    """Whether people commonly give this name to the column of `role`, or of any role."""
    plain = plain_name(name)
    return any(plain in _RANKS[each] for each in ([role] if role else ROLES))


def find_column(columns: Iterable[str], role: str, chosen: str | None = None, required: bool = False) -> str | None:
    """The column that plays `role`: the `chosen` one, or else the one with the most usual name.

    `chosen=""` says that no column does, whatever their names.

    >>> find_column(["Utterance", "Utterance_ID", "Emotion", "Sentiment"], "label")
    'Emotion'
    """
    columns = list(columns)
    if chosen is None:
        ranks = {column: _RANKS[role][plain_name(column)] for column in columns if is_usual_name(column, role)}
        matches = [column for column, rank in ranks.items() if rank == min(ranks.values())]
    elif chosen and chosen in columns:
        return chosen
    else:
        matches = [column for column in columns if plain_name(column) == plain_name(chosen) != ""]

    remedy = f"Name the {role} column with --{role}_column ({role}_column= in Python)."
    if len(matches) > 1:
        raise ValueError(f"The columns {_listed(matches)} could each be the {role} column. {remedy}")
    if not matches and (chosen or required):
        missing = f"column {chosen!r}" if chosen else f"{role} column"
        raise ValueError(f"There is no {missing} among {_listed(columns)}. {remedy}")
    return matches[0] if matches else None


def find_columns(columns: Iterable[str], roles: Mapping[str, bool], options: Mapping[str, Any]) -> dict[str, Any]:
    """The column, or None, for each role; `roles` says which are required, and `options` holds any `ROLE_column`.

    The text's column is never guessed for another role, as one called "Dialogue" would be.
    """
    columns = list(columns)
    found = {"text": find_column(columns, "text", options.get("text_column"), roles["text"])}
    others = [column for column in columns if column != found["text"]]
    for role in (role for role in roles if role != "text"):
        chosen = options.get(f"{role}_column")
        found[role] = find_column(columns if chosen else others, role, chosen, roles[role])
    return found


def result_columns(existing: Iterable[str], keys: Iterable[str] = RESULT_KEYS) -> dict[str, str]:
    """The output column for each key of a result: its own name, or `predicted_` before all if one is taken.

    >>> result_columns(["text", "Label"])["score"]
    'predicted_score'
    """
    taken = {str(column).strip().casefold() for column in existing}
    names = {key: key for key in keys}
    while not taken.isdisjoint(names.values()):
        names = {key: f"predicted_{name}" for key, name in names.items()}
    return names


def _listed(columns: list[str], most: int = 20) -> str:
    shown = ", ".join(repr(str(column)[:40]) for column in columns[:most]) or "no columns"
    return shown + (f" and {len(columns) - most} more" if len(columns) > most else "")
