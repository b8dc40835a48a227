"""Which column of a user's table holds what, and what to call the columns that we add."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

_DIALOG_NOUNS = "case ticket call interaction incident issue meeting interview transcript room channel scene contact"
_DIALOG_NOUNS += " request complaint inquiry enquiry order booking vorgang fall gespräch anfrage caso dossier"
_ID_SUFFIXES = "id number no nr num key ref reference uuid sid"


def _ranked(names: str) -> list[str]:
    """Names of which each is better than the next."""
    return names.split()


def _ids(nouns: str) -> str:
    return " ".join(f"{noun}_{suffix}" for noun in nouns.split() for suffix in _ID_SUFFIXES.split())


# For each role, groups of names from best to worst. Two columns in the best group present are a tie.
_USUAL_NAMES = {
    "text": (
        "text utterance message content narrative message_text utterance_text",
        "body msg story essay review transcript transcription sentence",
        "comment answer response value line",
        "full_text tweet tweet_text comment_text comment_body message_body review_text entry_text contents",
        "entry journal diary post feedback",
        "note notes",
        "nachricht mensaje mensagem messaggio bericht texto texte testo tekst сообщение текст 消息 本文 メッセージ",
        "inhalt contenido conteúdo contenu kommentar comentario comentário commentaire commento eintrag 内容",
    ),
    "speaker": (
        "speaker speaker_name",
        "sender sender_name author author_name from who character",
        "speaker_id sender_id author_id user user_name participant person",
        "role",
        "name user_id participant_id person_id",
        "speaker_label screen_name from_name",
        "sender_type author_type speaker_role sender_role author_role created_by sent_by from_user",
        "sprecher absender autor auteur autore remitente remetente expéditeur mittente afzender hablante locuteur "
        "spreker автор отправитель 发送者 送信者",
    ),
    "dialog": (
        "dialog_id dialogue_id conversation_id conv_id convo_id chat_id",
        "dialog dialogue conversation conv chat",
        "thread_id session_id call_id ticket_id",
        "thread session ticket",
        _ids("dialog dialogue conversation conv convo chat"),
        *map(_ids, _ranked(f"thread session {_DIALOG_NOUNS}")),
        "case chat_name",
        "vorgang gespräch konversation unterhaltung conversación conversacion conversa conversazione gesprek caso",
    ),
    "label": ("label emotion emotion_label true_label gold_label", "labels sentiment", "class target gold"),
    "split": ("split partition", "set subset"),
    "person": _ranked(
        "person person_id participant participant_id subject_id patient patient_id respondent respondent_id "
        "author_id author user_id user user_name speaker_id speaker subject name"
    ),
    "position": (
        "position turn turn_index turn_number turn_no utterance_index",
        "turn_id utterance_id question question_number",
        "message_index message_number message_no sequence sequence_number seq",
    ),
    "time": _ranked(
        "timestamp timestamp_ms date_time message_time message_timestamp sent_at sent_time time created_at created "
        "created_utc created_time create_time created_on posted_at published_at ts start_time start uhrzeit heure hora "
        "sent_on sent received_at received date_and_time time_sent zeitstempel zeit horodatage fecha_y_hora ora 时间"
    ),
    "date": _ranked(
        "full_date date message_date entry_date sent_date date_sent created_date creation_date date_created datum "
        "fecha day дата 日期 日付"
    ),
    "baseline": ("baseline baseline_label",),
    "id": _ranked("tweet_id comment_id id message_id narrative_id status_id post_id uid row_id id_str"),
    "parent": _ranked(
        "in_response_to_tweet_id in_reply_to_tweet_id in_reply_to_status_id in_reply_to_id in_reply_to "
        "parent_tweet_id parent_comment_id parent_id in_reply_to_status_id_str"
    ),
}
# Which side of a support chat wrote. Without a dialog column, these are likelier to describe a log of whole calls.
_SIDES = "direction inbound is_inbound outbound is_outbound is_agent is_customer from_customer from_me is_from_me"
_HEADER_ROLES = [role for role in _USUAL_NAMES if role not in ("time", "date")]  # "day" and "time" are common in prose


def plain_name(name: object) -> str:
    """A column name without its case, spaces and punctuation: "Dialogue ID" gives "dialogueid"."""
    return "".join(filter(str.isalnum, str(name).casefold()))


_RANKS = {
    role: {plain_name(name): rank for rank, group in reversed(list(enumerate(groups))) for name in group.split()}
    for role, groups in _USUAL_NAMES.items()
}
# A help desk's own words may stand before a dialog's id, as in "Support Case ID", or after it, as in "ID du ticket".
_LONGER_DIALOG_ID = re.compile(
    rf".+(?:dialog|dialogue|conversation|chat|thread|session|ticket|transcript|(?<!use)(?<!test)case)"
    rf"(?:{_ID_SUFFIXES.replace(' ', '|')})|id(?:de|du|da|do|dela|del)?(?:conversa\w*|ticket|chat|caso)"
)


def is_usual_name(name: object, role: str | None = None) -> bool:
    """Whether people commonly give this name to the column of `role`, or of any that marks a header."""
    plain = plain_name(name)
    return any(plain in _RANKS[each] for each in ([role] if role else _HEADER_ROLES))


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
        if role == "dialog" and not matches:
            matches = [column for column in columns if _LONGER_DIALOG_ID.fullmatch(plain_name(column))]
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


def find_columns(columns: Iterable[str], roles: Mapping[str, bool], options: Mapping[str, Any]) -> dict[str, str]:
    """The column of each role that has one; `roles` says which are required, and `options` holds any `ROLE_column`.

    A column that is the text, or that the user gave a role, is never guessed for another, as "Dialogue" would be.
    """
    columns = list(columns)
    text = find_column(columns, "text", options.get("text_column"), roles["text"])
    found = {"text": text}
    for role in roles:
        if role != "text" and (chosen := options.get(f"{role}_column")) is not None:
            found[role] = find_column(columns, role, chosen, roles[role])
    free = [column for column in columns if column not in found.values()]
    found |= {role: find_column(free, role, None, roles[role]) for role in roles if role not in found}
    if "speaker" in roles and found["dialog"] and not found["speaker"] and options.get("speaker_column") is None:
        sides = set(map(plain_name, _SIDES.split()))
        found["speaker"] = next((column for column in free if plain_name(column) in sides), None)
    return {role: column for role, column in found.items() if column is not None}


def result_columns(existing: Iterable[str], keys: Iterable[str]) -> dict[str, str]:
    """The output column for each key of a result: its own name, with `predicted_` before it if that is taken.

    >>> result_columns(["text", "Label"], ["label", "score"])
    {'label': 'predicted_label', 'score': 'score'}
    """
    taken = {str(column).strip().casefold() for column in existing}
    taken |= {column.partition(".")[0] for column in taken if "scores." in column}  # as an earlier run's CSV has them
    names = {}
    for key in keys:
        names[key] = key
        while names[key].casefold() in taken:
            names[key] = f"predicted_{names[key]}"
        taken.add(names[key].casefold())
    return names


def _listed(columns: list[str], most: int = 20) -> str:
    shown = ", ".join(repr(str(column)[:40]) for column in columns[:most]) or "no columns"
    return shown + (f" and {len(columns) - most} more" if len(columns) > most else "")
